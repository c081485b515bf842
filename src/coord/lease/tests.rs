//! One suite for both backends.

use super::*;
use crate::coord::PrivateRedis;

const QUICK_HEARTBEAT: Duration = Duration::from_millis(500);

fn on_both_backends(lifetimes: Lifetimes, test: impl Fn(&Arc<dyn Leases>)) {
    let folder = tempfile::tempdir().unwrap();
    let catalog = Arc::new(Catalog::open(&folder.path().join("catalog")).unwrap());
    let redis = PrivateRedis::start(folder.path()).expect("these tests need redis-server");
    for url in [None, Some(redis.url())] {
        test(&open(url, &catalog, lifetimes).unwrap());
    }
}

fn wait_for_heartbeat_to_lapse(leases: &Arc<dyn Leases>) {
    while leases.state().unwrap().holder.unwrap().heartbeat {
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn three_arrivals_during_a_round_owe_exactly_one_rerun() {
    on_both_backends(Lifetimes::default(), |leases| {
        let lease = Lease::acquire(leases, "41-a").unwrap().unwrap();
        for _ in 0..3 {
            assert!(Lease::acquire(leases, "42-b").unwrap().is_none());
        }
        let state = leases.state().unwrap();
        assert_eq!((state.holder.unwrap().pid, state.rerun), (Some(41), true));

        assert!(lease.release().unwrap());
        let state = leases.state().unwrap();
        assert!(state.holder.is_none() && !state.rerun && state.debounce.is_some());

        assert!(!Lease::acquire(leases, "41-a").unwrap().unwrap().release().unwrap());
        assert_eq!(leases.state().unwrap(), LeaseState::default());
    });
}

#[test]
fn a_stalled_holder_is_replaced_and_can_neither_renew_nor_release() {
    on_both_backends(Lifetimes { heartbeat: QUICK_HEARTBEAT, ..Lifetimes::default() }, |leases| {
        assert!(leases.acquire("strata:1-a:0").unwrap());
        wait_for_heartbeat_to_lapse(leases);
        let _successor = Lease::acquire(leases, "2-b").unwrap().unwrap();

        assert!(!leases.renew("strata:1-a:0", true).unwrap());
        assert!(!leases.release("strata:1-a:0").unwrap());
        assert_eq!(leases.state().unwrap().holder.unwrap().pid, Some(2));
    });
}

#[test]
fn a_lease_that_strata_did_not_write_needs_no_heartbeat() {
    on_both_backends(Lifetimes { heartbeat: QUICK_HEARTBEAT, ..Lifetimes::default() }, |leases| {
        assert!(leases.acquire("someone-else").unwrap());
        wait_for_heartbeat_to_lapse(leases);
        assert!(Lease::acquire(leases, "2-b").unwrap().is_none());
        assert_eq!(leases.state().unwrap().holder.unwrap().token, "someone-else");
    });
}

#[test]
fn the_heartbeat_goes_on_while_the_holder_is_busy() {
    on_both_backends(
        Lifetimes { heartbeat: 3 * QUICK_HEARTBEAT, ..Lifetimes::default() },
        |leases| {
            let lease = Lease::acquire(leases, "1-a").unwrap().unwrap();
            std::thread::sleep(4 * QUICK_HEARTBEAT);
            assert!(Lease::acquire(leases, "2-b").unwrap().is_none());
            assert!(lease.renew().unwrap());
        },
    );
}

#[test]
fn a_running_debounce_is_not_extended() {
    on_both_backends(Lifetimes::default(), |leases| {
        leases.debounce().unwrap();
        let first = leases.state().unwrap().debounce.unwrap();
        std::thread::sleep(Duration::from_millis(20));
        leases.debounce().unwrap();
        assert!(leases.state().unwrap().debounce.unwrap() < first);
    });
}
