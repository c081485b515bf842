//! Tells a process's stages that the catalog has changed. Other processes cannot use it, so every
//! listener also looks for itself now and then.

use std::time::Duration;

use tokio::sync::watch;

/// How soon a stage notices what another process has done.
const POLL: Duration = Duration::from_millis(400);

#[derive(Clone, Debug, Default)]
pub struct Notifier(watch::Sender<()>);

#[derive(Debug)]
pub struct Listener(watch::Receiver<()>);

impl Notifier {
    pub fn notify(&self) {
        self.0.send_replace(());
    }

    pub fn listen(&self) -> Listener {
        Listener(self.0.subscribe())
    }
}

impl Listener {
    /// Returns at once if there has been a notice since the last wait.
    pub async fn wait(&mut self) {
        let _ = tokio::time::timeout(POLL, self.0.changed()).await;
    }
}
