//! A real Redis server on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use tempfile::TempDir;

use super::{Kb, Running, eventually};

pub const PASSWORD: &str = "correct-horse";

pub struct Redis {
    server: Option<Running>,
    folder: TempDir,
    pub port: u16,
    options: Vec<String>,
}

impl Redis {
    pub fn start() -> Self {
        Self::with_options(|port| format!("--port {port}"))
    }

    pub fn with_options(options: impl FnOnce(u16) -> String) -> Self {
        let port = Self::free_port();
        let options = options(port).split(' ').map(str::to_owned).collect();
        let mut redis = Self { server: None, folder: tempfile::tempdir().unwrap(), port, options };
        redis.restart();
        redis
    }

    pub fn free_port() -> u16 {
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
    }

    /// It saves nothing, so it comes back empty.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = Command::new("redis-server");
        command
            .args(["--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD])
            .args(&self.options);
        self.server = Some(Running::spawn(command.current_dir(self.folder.path())));
        eventually("Redis listens", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    pub fn kb(&self) -> Kb {
        Kb::new().with("REDIS_URL", self.url())
    }

    pub fn keys(&self, pattern: &str) -> Vec<String> {
        redis::cmd("KEYS")
            .arg(pattern)
            .query(&mut redis::Client::open(self.url()).unwrap())
            .unwrap()
    }
}
