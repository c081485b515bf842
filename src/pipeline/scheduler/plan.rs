//! When a round starts, decided with no I/O and no clock. One is wanted when the catalog has
//! unmodelled input, or this process owes a trailing round. While documents are still landing it
//! waits out the debounce first, and an LLM's descriptions it always waits for.

use std::time::{Duration, Instant};

use crate::store::catalog::{Counters, InputCount};

/// A failed or cancelled round is tried again after this long, or sooner on new input.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Several processes see the same round fall due. The one that owes it, or started its debounce,
/// gets this long to start it; if they raced, each loser would flag a needless rerun.
const HEAD_START: Duration = Duration::from_secs(1);

/// Each round models a draft afresh. With so many families that is slow, so while documents are
/// still landing it waits this long, which is short of an alert.
const LARGE_DRAFT: usize = 500;
const LARGE_DRAFT_DELAY: Duration = Duration::from_secs(90);

/// What one look at the catalog and the lease shows.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub counters: Counters,
    /// The input that the running round will cover.
    pub running: Option<InputCount>,
    /// Documents are on their way into the warehouse, or out of it.
    pub landing: bool,
    /// Some family has yet to be described.
    pub describing: bool,
    /// The advisor models families by their descriptions.
    pub needs_descriptions: bool,
    pub families: usize,
    /// How long input has waited.
    pub behind_for: Option<Duration>,
    /// It counts only if a round is wanted.
    pub lease: LeaseView,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LeaseView {
    /// It has a holder that a new round would not replace.
    pub held: bool,
    pub debouncing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextMove {
    Wait,
    /// Start the debounce, unless another process has.
    Debounce,
    /// Forget the last round's failure.
    Resume,
    Start,
}

/// What one process remembers between looks.
#[derive(Debug, Default)]
pub struct Scheduler {
    trailing: bool,
    failed_at: Option<Instant>,
    since_due: SinceDue,
}

/// What has happened since a round fell due.
#[derive(Debug, Default)]
struct SinceDue {
    debounced: bool,
    /// This process started the debounce.
    leads: bool,
    /// Its own try was skipped, so the holder owes the round.
    skipped: bool,
    ready_at: Option<Instant>,
}

impl Scheduler {
    pub fn owes_trailing(&self) -> bool {
        self.trailing
    }

    pub fn wants_round(&self, counters: &Counters) -> bool {
        self.trailing || counters.round_is_due()
    }

    /// `rerun` says that another round was skipped while this one ran.
    pub fn round_ended(&mut self, skipped: bool, rerun: bool) {
        self.trailing = rerun;
        self.since_due = SinceDue { skipped, ..SinceDue::default() };
    }

    pub fn decide(&mut self, seen: &Situation, now: Instant) -> NextMove {
        self.failed_at = seen.counters.has_failed().then(|| self.failed_at.unwrap_or(now));
        if self.failed_at.take_if(|since| now - *since >= RETRY_AFTER).is_some() {
            return NextMove::Resume;
        }
        if !self.wants_round(&seen.counters) {
            self.since_due = SinceDue::default();
            return NextMove::Wait;
        }

        let (lease, due) = (seen.lease, &mut self.since_due);
        let is_busy = seen.landing || seen.describing;
        if is_busy && !due.debounced {
            (due.debounced, due.leads) = (true, !lease.debouncing);
            return NextMove::Debounce;
        }
        let is_in_hand = lease.held && (due.skipped || seen.running >= Some(seen.counters.input));
        if is_in_hand
            || seen.describing && seen.needs_descriptions
            || is_busy && (lease.debouncing || seen.is_early_for_large_draft())
        {
            due.ready_at = None;
            return NextMove::Wait;
        }
        let follows = !self.trailing && (due.skipped || !due.leads && lease.debouncing);
        match follows && now - *due.ready_at.get_or_insert(now) < HEAD_START {
            true => NextMove::Wait,
            false => NextMove::Start,
        }
    }
}

impl Situation {
    fn is_early_for_large_draft(&self) -> bool {
        self.counters.draft
            && self.families >= LARGE_DRAFT
            && self.behind_for.is_some_and(|waited| waited < LARGE_DRAFT_DELAY)
    }
}

#[cfg(test)]
mod tests {
    use super::NextMove::{Debounce, Resume, Start, Wait};
    use super::*;

    const HELD: LeaseView = LeaseView { held: true, debouncing: false };
    const DEBOUNCING: LeaseView = LeaseView { held: false, debouncing: true };

    fn due() -> Situation {
        let counters = Counters { input: InputCount(2), ..Counters::default() };
        Situation { counters, ..Situation::default() }
    }

    fn after_round(skipped: bool, rerun: bool) -> Scheduler {
        let mut plan = Scheduler::default();
        plan.round_ended(skipped, rerun);
        plan
    }

    /// The moves for looks that are taken at these seconds.
    fn moves<const N: usize>(mut plan: Scheduler, looks: [(u64, &Situation); N]) -> [NextMove; N] {
        let start = Instant::now();
        looks.map(|(second, seen)| plan.decide(seen, start + Duration::from_secs(second)))
    }

    #[test]
    fn input_starts_a_round_at_once_when_nothing_is_landing() {
        assert_eq!(
            moves(Scheduler::default(), [(0, &Situation::default()), (0, &due())]),
            [Wait, Start]
        );
    }

    #[test]
    fn while_documents_land_a_round_waits_for_the_debounce_or_for_the_last_of_them() {
        let landing = Situation { landing: true, ..due() };
        let debouncing = Situation { lease: DEBOUNCING, ..landing.clone() };
        for end in [&landing, &Situation { lease: DEBOUNCING, ..due() }] {
            let looks = [(0, &landing), (1, &debouncing), (2, end)];
            assert_eq!(moves(Scheduler::default(), looks), [Debounce, Wait, Start]);
        }
    }

    #[test]
    fn the_process_that_started_the_debounce_has_a_head_start() {
        let landed = Situation { lease: DEBOUNCING, ..due() };
        assert_eq!(moves(Scheduler::default(), [(0, &landed), (1, &landed)]), [Wait, Start]);
    }

    #[test]
    fn only_an_advisor_that_needs_descriptions_is_kept_waiting_for_them() {
        for (needs_descriptions, then) in [(false, Start), (true, Wait)] {
            let seen = Situation { describing: true, needs_descriptions, ..due() };
            assert_eq!(moves(Scheduler::default(), [(0, &seen), (600, &seen)]), [Debounce, then]);
        }
    }

    #[test]
    fn a_running_round_is_disturbed_only_by_input_that_it_will_not_cover() {
        let running = |input| Situation { running: Some(InputCount(input)), lease: HELD, ..due() };
        assert_eq!(
            moves(Scheduler::default(), [(0, &running(2)), (0, &running(1))]),
            [Wait, Start]
        );
    }

    #[test]
    fn a_dead_holders_round_is_taken_over() {
        let orphaned = Situation { running: Some(InputCount(2)), ..due() };
        assert_eq!(moves(Scheduler::default(), [(0, &orphaned)]), [Start]);
    }

    #[test]
    fn a_skipped_round_is_left_to_the_holder_unless_that_does_not_run_it() {
        let held = Situation { lease: HELD, ..due() };
        let looks = [(0, &held), (9, &due()), (10, &due())];
        assert_eq!(moves(after_round(true, false), looks), [Wait, Wait, Start]);
    }

    #[test]
    fn a_trailing_round_is_run_even_with_no_input() {
        assert_eq!(moves(after_round(false, true), [(0, &Situation::default())]), [Start]);
    }

    #[test]
    fn a_failed_round_waits_for_a_minute_or_for_more_input() {
        let (mut failed, mut more) = (due(), due());
        failed.counters.failed_input = Some(InputCount(2));
        more.counters.failed_input = Some(InputCount(1));
        let looks = [(0, &failed), (59, &failed), (60, &failed), (60, &failed), (61, &more)];
        assert_eq!(moves(Scheduler::default(), looks), [Wait, Wait, Resume, Wait, Start]);
    }

    #[test]
    fn a_large_draft_is_modelled_less_often_while_documents_land() {
        let behind = |seconds| {
            let mut seen = Situation { landing: true, families: LARGE_DRAFT, ..due() };
            (seen.counters.draft, seen.behind_for) = (true, Some(Duration::from_secs(seconds)));
            seen
        };
        let looks = [(0, &behind(0)), (89, &behind(89)), (90, &behind(90))];
        assert_eq!(moves(Scheduler::default(), looks), [Debounce, Wait, Start]);
    }
}
