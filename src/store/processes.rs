//! What the system says of a process.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use sysinfo::{
    Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, Uid, UpdateKind, Users,
};

use crate::model::activity::{Process, ProcessState};

/// None if it has ended, or is hidden from this user.
pub fn look_up(pid: u32) -> Option<Process> {
    let (pid, mut system) = (Pid::from_u32(pid), System::new().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    let wanted = wanted.with_cmd(UpdateKind::Always).with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    let process = system.process(pid)?;
    let program = process.cmd().first().and_then(|path| Path::new(path).file_name());
    let words = program.into_iter().chain(process.cmd().iter().skip(1).map(AsRef::as_ref));
    Some(Process {
        command: redact(&words.map(|word| word.display()).join(" ")),
        user: process.user_id().map(name_of).unwrap_or_default(),
        state: match process.status() {
            ProcessStatus::Run => ProcessState::Running,
            ProcessStatus::Stop | ProcessStatus::Tracing => ProcessState::Stopped,
            ProcessStatus::UninterruptibleDiskSleep => ProcessState::Disk,
            _ => ProcessState::Sleeping,
        },
        started: process.start_time(),
    })
}

fn name_of(id: &Uid) -> String {
    static USERS: LazyLock<Option<Users>> = LazyLock::new(|| Users::new_with_refreshed_list().ok());
    let user = USERS.as_ref().and_then(|users| users.get_user_by_id(id));
    user.map_or_else(|| id.to_string(), |user| user.name().to_owned())
}

fn redact(command: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(://[[:word:].%-]*:|(?:password|secret|token|key)=|--[[:word:]-]*(?:password|secret|token|key) )[!-?A-~]+")
            .expect("the pattern is valid")
    });
    SECRET.replace_all(command, "${1}***").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_in_a_command_line_are_hidden() {
        let shown = redact("etl --to pg://bob:pw1@db/x --api-key pw2 PASSWORD=pw3 --fast");
        assert_eq!(shown, "etl --to pg://bob:***@db/x --api-key *** PASSWORD=*** --fast");
    }
}
