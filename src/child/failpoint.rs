//! Lets tests kill, stall or panic a process at an exact step. Release builds have none of it.

use rustix::process::{Signal, getpid, kill_process};

/// Acts if `STRATA_FAILPOINT` is `POINT=ACTION`, where the action is `abort`, `hang`, `panic` or `stop`.
/// The point is `step`, or `step:subject` to single out one document.
pub fn reach(step: &str, subject: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    let Ok(setting) = std::env::var("STRATA_FAILPOINT") else { return };
    match setting.split_once('=') {
        Some((point, _)) if point != step && point != format!("{step}:{subject}") => {}
        Some((_, "abort")) => std::process::abort(),
        Some((_, "panic")) => panic!("failpoint {step}"),
        Some((_, "stop")) => {
            let _ = kill_process(getpid(), Signal::STOP);
            // The signal may reach another thread first.
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        Some((_, "hang")) => loop {
            std::thread::park();
        },
        _ => {}
    }
}
