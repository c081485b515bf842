//! Jobs on a real Redis.

use std::process::Command;
use std::time::Duration;

use crate::support::documents::{ROWS_PER_TABLE, reports};
use crate::support::llm::Llm;
use crate::support::redis::{PASSWORD, Redis};
use crate::support::{Kb, eventually, stderr_of};

#[test]
fn the_jobs_of_a_worker_that_is_killed_go_to_another() {
    let (redis, llm) = (Redis::start(), Llm::start(Duration::from_secs(2)));
    let [kb, elsewhere] = [(); 2].map(|()| llm.advise(redis.kb()));
    let ingest = kb.start(&["ingest", "--workers", "0", &reports(&kb, 0..4, 2, 2)]);
    eventually("the lack of workers is noticed", || kb.alerts() == ["no_workers"]);

    let doomed = elsewhere.start(&["worker"]);
    eventually("it is in a describe job", || !llm.take_calls().is_empty());
    drop(doomed);
    let _successor = elsewhere.start(&["worker"]);
    ingest.succeeds();
    assert_eq!(
        (kb.raw_rows(), kb.each(&["families"], "label")),
        (8 * ROWS_PER_TABLE, vec!["Depot".to_owned(); 2])
    );
    assert!(
        !std::path::Path::new(&elsewhere.path("home")).exists(),
        "a worker needs no knowledgebase"
    );
    assert_eq!(redis.keys("strata_match_*"), [""; 0]);
}

#[test]
fn redis_may_stop_and_come_back_empty_in_mid_run() {
    let mut redis = Redis::start();
    let kb = redis.kb();
    let worker = kb.start(&["worker"]);
    kb.run(&["ingest", "--workers", "0", &reports(&kb, 0..1, 2, 2)]);
    worker.signal(rustix::process::Signal::STOP);
    let ingest = kb.start(&["ingest", "--workers", "0", &reports(&kb, 1..6, 2, 2)]);
    eventually("jobs are queued", || !redis.keys("bull:strata-extract:j*").is_empty());

    redis.stop();
    worker.signal(rustix::process::Signal::CONT);
    assert_eq!(kb.alerts(), ["redis_unreachable"]);
    eventually("the outage is logged", || kb.run(&["events"]).contains("cannot use Redis"));
    redis.restart();
    ingest.succeeds();
    kb.assert_whole(12 * ROWS_PER_TABLE);
}

#[test]
fn a_worker_that_is_stopped_while_it_starts_goes_on() {
    let redis = Redis::start();
    let kb = redis.kb();
    let worker = kb.start(&["worker"]);
    for _ in 0..400 {
        for signal in [rustix::process::Signal::STOP, rustix::process::Signal::CONT] {
            worker.signal(signal);
            std::thread::sleep(Duration::from_micros(200));
        }
    }
    kb.start(&["ingest", "--workers", "0", &reports(&kb, 0..1, 1, 1)]).succeeds();
}

#[test]
fn a_worker_with_another_advisor_refuses_visibly() {
    let (redis, llm) = (Redis::start(), Llm::start(Duration::ZERO));
    let (kb, stranger) = (redis.kb(), llm.advise(redis.kb()));
    let _stranger = stranger.start(&["worker"]);
    let ingest = kb.start(&["ingest", "--workers", "0", &reports(&kb, 0..1, 1, 1)]);
    eventually("it refuses", || {
        kb.run(&["status"]).contains("for rules, and the worker has format")
    });
    let _worker = kb.start(&["worker"]);
    ingest.succeeds();
    assert_eq!((kb.alerts(), llm.take_calls()), (vec![], vec![]));
}

#[test]
fn calls_that_are_fanned_out_describe_every_family() {
    let (redis, llm) = (Redis::start(), Llm::start(Duration::from_millis(200)));
    for kb in [Kb::new(), redis.kb()] {
        let kb = llm.advise(kb).with("PROFILE_FANOUT", 4);
        kb.run(&["ingest", "--workers", "8", &reports(&kb, 0..21, 3, 63)]);
        assert_eq!(
            (kb.raw_rows(), kb.each(&["families"], "label")),
            (63 * ROWS_PER_TABLE, vec!["Depot".to_owned(); 63])
        );
    }
}

#[test]
fn a_wrong_password_is_reported_and_never_printed() {
    let redis = Redis::start();
    let kb = Kb::new()
        .with("REDIS_URL", redis.url().replace(PASSWORD, "wrong-horse"))
        .with("LOG", "trace");
    let folder = reports(&kb, 0..1, 1, 1);
    for args in
        [&["ingest", &folder][..], &["model"], &["worker"], &["doctor"], &["status", "--check"]]
    {
        let output = kb.command(args).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(1), "{said}");
        assert!(
            said.contains(&format!("Redis at 127.0.0.1:{}", redis.port)) && !said.contains("horse"),
            "{said}"
        );
    }
    assert!(
        !std::fs::read_to_string(kb.path("home/default/strata.log")).unwrap().contains("horse")
    );
}

#[test]
fn a_tls_url_works_with_a_trusted_certificate_and_only_then() {
    let kb = Kb::new();
    let (key, certificate) = (kb.path("key.pem"), kb.path("certificate.pem"));
    let request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    stderr_of(
        0,
        Command::new("openssl").args(request.split_whitespace()).args([
            "-keyout",
            &key,
            "-out",
            &certificate,
        ]),
    );
    let redis = Redis::with_options(|port| {
        format!(
            "--port 0 --tls-port {port} --tls-cert-file {certificate} --tls-key-file {key} --tls-auth-clients no"
        )
    });
    let kb = kb.with("REDIS_URL", redis.url().replace("redis:", "rediss:"));
    let folder = reports(&kb, 0..1, 1, 1);

    assert!(kb.fail(1, &["ingest", &folder]).contains("certificate"));
    stderr_of(0, kb.command(&["ingest", &folder]).env("SSL_CERT_FILE", &certificate));
    kb.assert_whole(ROWS_PER_TABLE);
}
