//! The child's side of the pipe.

use std::io::{self, Read, Write};
use std::sync::mpsc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{PROGRESS, RESULT, header};

/// Answers requests until the parent goes away. `answer` may report progress as it works.
pub fn serve(
    memory_limit: u64,
    mut answer: impl FnMut(Vec<u8>, &(dyn Fn(&[u8]) + Sync)) -> Vec<u8>,
) {
    let inherited = getrlimit(Resource::Data);
    let limit = inherited.current.map_or(memory_limit, |current| current.min(memory_limit));
    // Lowering a soft limit cannot fail, and a crash must not leave a core file in the user's folder.
    let _ = setrlimit(Resource::Data, Rlimit { current: Some(limit), ..inherited });
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{}", panic.payload_as_str().unwrap_or("internal error"))
    }));

    // Input is read on a thread of its own, so that its end is noticed even while `answer` hangs.
    let (requests, inbox) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        while receive().is_ok_and(|request| requests.send(request).is_ok()) {}
        std::process::exit(0);
    });
    for request in inbox {
        send(RESULT, &answer(request, &|progress| send(PROGRESS, progress)));
    }
}

fn receive() -> io::Result<Vec<u8>> {
    let mut input = io::stdin().lock();
    let mut header = [0; 9];
    input.read_exact(&mut header)?;
    let [_, length @ ..] = header;
    let mut body = vec![0; u64::from_le_bytes(length) as usize];
    input.read_exact(&mut body).map(|()| body)
}

fn send(tag: u8, body: &[u8]) {
    let mut output = io::stdout().lock();
    let sent = output
        .write_all(&header(tag, body))
        .and_then(|()| output.write_all(body))
        .and_then(|()| output.flush());
    if sent.is_err() {
        std::process::exit(0);
    }
}
