//! What an on-call engineer can do. Each action is logged under their name.

use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr, bail, eyre};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::Kb;
use crate::model::activity::{Foreigner, Mode, Severity, brief};
use crate::store::locks::LockTable;
use crate::store::presence::LiveProcesses;
use crate::store::warehouse::foreign_holders;

/// How long a holder has to let go after each signal.
const EVICTION_GRACE: Duration = Duration::from_secs(5);
const EVICTION_POLL: Duration = Duration::from_millis(20);
/// One look at the system's locks can miss a holder, so it must be absent from so many in a row.
const ABSENCES: u32 = 3;

impl Kb {
    /// Stops, or resumes, the reading of further documents by every process.
    pub fn pause_ingest(&self, paused: bool) -> Result<()> {
        let verb = if paused { "paused" } else { "resumed" };
        Ok(self.catalog.write(|tx| {
            tx.set_paused(paused)?;
            tx.log(Severity::Warning, "on-call", &format!("{} {verb} ingest", self.config.user))
        })?)
    }

    pub fn cancel_round(&self) -> Result<()> {
        if !self.catalog.write(|tx| tx.request_cancel())? {
            bail!("no round is running");
        }
        self.log(Severity::Warning, "on-call", &format!("{} cancelled the round", self.config.user))
    }

    /// Frees the lease, if `token` (or with `None`, anyone) holds it, and fences its holder out.
    pub fn release_lease(&self, token: Option<&str>) -> Result<()> {
        let Some(holder) = self.leases.state()?.holder else { bail!("nobody holds the lease") };
        if token.is_some_and(|token| token != holder.token) {
            bail!("the lease has changed hands since you looked");
        }
        self.catalog.write(|tx| tx.raise_epoch())?;
        self.leases.release(&holder.token)?;
        self.log(
            Severity::Warning,
            "on-call",
            &format!("{} released the lease of {}", self.config.user, holder.token),
        )
    }

    /// The programs other than Strata that have the warehouse open, as far as the system names them.
    pub fn foreign_holders(&self) -> Result<Vec<Foreigner>> {
        let (locks, living) = (LockTable::read(), LiveProcesses::list(&self.config.kb_folder())?);
        Ok(foreign_holders(&locks, self.gatekeeper.file(), |pid| living.has_pid(pid, &locks)))
    }

    /// Refuses any process that is not one at this moment.
    pub fn foreign_holder(&self, pid: u32) -> Result<Foreigner> {
        let found = self.foreign_holders()?.into_iter().find(|holder| holder.pid == Some(pid));
        found.ok_or_else(|| {
            eyre!("PID {pid} is not another program that holds the warehouse; `strata locks` lists those, and one that it shows as left behind is in nobody's way")
        })
    }

    /// Has the writers that wait behind foreign readers step round them now.
    pub fn step_round(&self) -> Result<()> {
        if let Some(writer) = self.foreign_holders()?.iter().find(|one| one.mode == Mode::Write) {
            bail!("{writer} is a writer, and there is no way round one; close it, or evict it");
        }
        let open = self.catalog.read(|tx| tx.open_holds())?;
        let living = LiveProcesses::list(&self.config.kb_folder())?;
        let mut live = open.iter().filter(|(process, _)| living.has(process)).map(|(_, hold)| hold);
        if !live.any(|hold| hold.mode == Mode::Write && hold.opened_at.is_none()) {
            bail!("no writer is waiting");
        }
        self.catalog.write(|tx| tx.ask_for_step())?;
        let message = format!("{} asked the writers to step round", self.config.user);
        self.log(Severity::Warning, "on-call", &message)
    }

    /// Asks a foreign holder to end, and kills it if it keeps the warehouse. Returns what was done.
    pub fn evict(&self, pid: u32) -> Result<String> {
        // Taken before the check, so that no signal can reach a later process with the same PID.
        let process = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(Errno::SRCH);
        let process = process.and_then(|pid| pidfd_open(pid, PidfdFlags::empty()));
        let holder = self.foreign_holder(pid)?;
        let send = |signal| match process.as_ref().map(|process| pidfd_send_signal(process, signal))
        {
            Ok(Ok(()) | Err(Errno::SRCH)) => Ok(()),
            Ok(Err(cause)) | Err(&cause) => {
                Err(cause).wrap_err_with(|| format!("cannot signal {holder}"))
            }
        };
        // A stopped process acts on no other signal until it goes on.
        [Signal::TERM, Signal::CONT].into_iter().try_for_each(send)?;
        let mut done = format!("evicted {holder}");
        if !self.lets_go(pid)? {
            send(Signal::KILL)?;
            done += &format!(", killing it after {}", brief(EVICTION_GRACE));
        }
        self.log(Severity::Warning, "on-call", &format!("{} {done}", self.config.user))?;
        if !self.lets_go(pid)? {
            bail!("{holder} was killed, and still has the warehouse; its disk may have hung");
        }
        Ok(done)
    }

    fn lets_go(&self, pid: u32) -> Result<bool> {
        let (deadline, mut absences) = (Instant::now() + EVICTION_GRACE, 0);
        while absences < ABSENCES {
            let holds = self.foreign_holders()?.iter().any(|holder| holder.pid == Some(pid));
            if holds && Instant::now() >= deadline {
                return Ok(false);
            }
            absences = if holds { 0 } else { absences + 1 };
            tokio::task::block_in_place(|| std::thread::sleep(EVICTION_POLL));
        }
        Ok(true)
    }
}
