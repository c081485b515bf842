//! Invented knowledgebases at a fixed moment: empty, busy, failing and very large.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use crate::model::activity::*;
use crate::model::budget::{BudgetReport, PromptSize};
use crate::model::diagnostic::FindingKind;
use crate::model::drift::*;
use crate::model::finding::Finding;
use crate::model::ids::*;
use crate::model::listing::*;
use crate::model::matches::MatchTally;
use crate::model::names::view_name;
use crate::model::ontology::{Link, ObjectType, Ontology, Placement, Property};
use crate::model::printout::Pointer;
use crate::model::recipe::{Ocr, Recipe};
use crate::model::review::*;
use crate::model::value::ValueType;
use crate::monitor::state::*;

pub fn ago(seconds: f64) -> DateTime<Utc> {
    let now: DateTime<Utc> = "2024-05-06T14:30:00Z".parse().unwrap();
    now - TimeDelta::milliseconds((seconds * 1000.0) as i64)
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub fn family(
    id: &str,
    label: &str,
    columns: &[&str],
    tables: u64,
    state: FamilyState,
) -> FamilyRow {
    let modelled = matches!(state, FamilyState::Assigned | FamilyState::Retained);
    let object_type = if columns.contains(&"salary") { "Salary" } else { "Allowance" };
    FamilyRow {
        id: FamilyId(id.into()),
        label: label.into(),
        columns: strings(columns),
        relation: format!("raw.family_{id}"),
        tables,
        documents: tables.div_ceil(2),
        rows: tables * 48,
        headerless: columns[0] == "column_1",
        state,
        object_type: modelled.then(|| object_type.into()),
        reason: (state == FamilyState::RawOnly).then(|| "its tables have no header".into()),
        found_in: "harbour-board.pdf".into(),
    }
}

pub fn item(id: i64, family: &str, document: &str) -> Item {
    let proposed = Placement::unshaped("Salary", Default::default());
    let reason = "joins Salary with renamed columns: band → grade, annual_pay → salary".into();
    let drift =
        Drift { family: FamilyId(family.into()), kind: DriftKind::Renamed, reason, proposed };
    Item {
        id: ItemId(id),
        drift,
        document: document.into(),
        opened_at: ago(95.0),
        about: ItemSubject::Placement,
    }
}

fn decision(id: i64, summary: &str, note: &str) -> Decision {
    Decision {
        id: DecisionId(id),
        action: Action::Retire { family: FamilyId("f6".into()), selection: None },
        family: None,
        item: None,
        summary: summary.into(),
        who: "steward".into(),
        at: ago(400.0 - 60.0 * id as f64),
        note: note.into(),
        version: Version(id + 2),
        undone: false,
    }
}

fn finding(id: &str, kind: FindingKind, document: &str, message: &str) -> Finding {
    let table = TableId("d-0".into());
    Finding {
        id: FindingId(id.into()),
        kind,
        document: document.into(),
        page: Some(41),
        table: Some(table.clone()),
        message: message.into(),
        source: Pointer::Table { table, page: None },
        placed: None,
        remedy: None,
    }
}

fn version(number: i64, cause: &str) -> VersionRow {
    VersionRow {
        version: Version(number),
        created_at: ago(520.0 - 60.0 * number as f64),
        cause: cause.into(),
        author: if cause == "review" { "steward" } else { "rules" }.into(),
        summary: "1 family placed".into(),
        watermark: LoadSeq(number),
    }
}

fn object_type(description: &str, properties: &[&str]) -> ObjectType {
    let property = |name: &&str| Property {
        name: name.to_string(),
        value_type: match *name {
            "salary" | "amount" => ValueType::Integer,
            "period_date" => ValueType::Date,
            _ => ValueType::Text,
        },
        ..Property::default()
    };
    ObjectType {
        description: description.into(),
        properties: properties.iter().map(property).collect(),
    }
}

fn type_row(name: &str, families: usize, tables: u64) -> TypeRow {
    TypeRow { name: name.into(), view: view_name(name), families, tables, rows: tables * 48 }
}

fn model() -> Model {
    use FamilyState::{Assigned, Parked, Pending, RawOnly, Retained};
    let salary =
        object_type("Yearly pay by grade and period.", &["grade", "step", "period_date", "salary"]);
    let allowance = object_type("Payments beside salary.", &["allowance", "grade", "amount"]);
    let [from_type, from_property, to_type, to_property] =
        ["Allowance", "grade", "Salary", "grade"].map(String::from);
    Model {
        ontology: Ontology {
            object_types: [("Allowance".into(), allowance), ("Salary".into(), salary)].into(),
            links: vec![Link { from_type, from_property, to_type, to_property }],
            placements: [
                ("f1", "Salary", "period_date"),
                ("f2", "Allowance", "grade"),
                ("f5", "Salary", "salary"),
            ]
            .map(|(id, name, column)| {
                (
                    FamilyId(id.into()),
                    Placement::unshaped(name, [(column.into(), column.into())].into()),
                )
            })
            .into_iter()
            .chain([(FamilyId("f3".into()), Placement::Parked)])
            .collect(),
            ..Ontology::default()
        },
        watermark: LoadSeq(4),
        findings: vec![
            finding(
                "a1",
                FindingKind::TotalDiffers,
                "harbour-board.pdf",
                "page 41: the total of “Posts” is 49, but its rows add up to 94",
            ),
            finding(
                "b2",
                FindingKind::Misfit,
                "city-library.pdf",
                "2 values of salary do not fit, and are NULL in the view",
            ),
        ],
        facts: vec![("party".into(), 3), ("term_start".into(), 2)],
        types: vec![type_row("Allowance", 1, 9), type_row("Salary", 2, 38)],
        families: vec![
            family(
                "f1",
                "Salary by grade",
                &["grade", "step", "period_date", "salary"],
                31,
                Retained,
            ),
            family("f2", "Allowances", &["allowance", "grade", "amount"], 9, Retained),
            family(
                "f3",
                "Annual pay by band",
                &["band", "period_date", "annual_pay", "zone"],
                2,
                Parked,
            ),
            family("f4", "Trainee pay", &["level", "period_date", "pay"], 1, Parked),
            family("f5", "Salary by role", &["role", "salary"], 7, Assigned),
            family("f6", "Two unnamed columns", &["column_1", "column_2"], 1, RawOnly),
            family("f7", "Casual rates", &["class", "rate"], 3, Parked),
            family("f8", "Leave by service", &["years", "days"], 1, Pending),
        ],
        tables: 55,
        rows: 2640,
        versions: vec![
            version(4, "review"),
            version(3, "review"),
            version(2, "attach"),
            version(1, "synthesis"),
        ],
        review: vec![
            item(11, "f3", "harbour-board.pdf"),
            item(12, "f4", "harbour-board.pdf"),
            item(13, "f7", "river-trust.pdf"),
        ],
        decisions: vec![
            decision(2, "accepted Salary by role into Salary", "checked against page 41"),
            decision(1, "retired Two unnamed columns", ""),
        ],
        silent_documents: strings(&["cover-letter.docx"]),
    }
}

pub fn document(name: &str, stage: Stage) -> DocumentRow {
    let tables = if stage.is_pending() || stage > Stage::Done { 0 } else { 11 };
    DocumentRow {
        id: DocumentId(name.into()),
        waiting: None,
        recipe: (tables > 0).then(|| Recipe::new(Ocr::Unneeded)),
        name: name.into(),
        path: format!("/data/agreements/{name}"),
        title: (tables > 0).then(|| "Staff Agreement 2024".into()),
        stage,
        pages: if matches!(stage, Stage::Queued | Stage::Failed) { 0 } else { 64 },
        percent: None,
        pages_done: 20,
        tables,
        rows: tables * 48,
        warnings: Vec::new(),
        error: (stage == Stage::Failed).then(|| "the PDF ends before its page tree".into()),
        added_at: ago(130.0),
    }
}

fn hold(id: i64, asked: f64) -> Hold {
    let (mode, stage) = if id % 3 == 0 { (Mode::Read, "snapshot") } else { (Mode::Write, "load") };
    Hold {
        id,
        pid: 4100,
        mode,
        stage: stage.into(),
        subject: "city-library.pdf".into(),
        asked_at: ago(asked),
        opened_at: Some(ago(asked - 0.004)),
        closed_at: Some(ago(asked - 0.045)),
        blocker: None,
    }
}

fn process(command: &str) -> Process {
    Process {
        command: command.into(),
        user: "etl".into(),
        state: ProcessState::Sleeping,
        started: 1,
    }
}

fn party(pid: u32, stage: &str, seconds: f64) -> Party {
    Party {
        pid: Some(pid),
        mode: Mode::Write,
        since: ago(seconds),
        foreign: false,
        process: process("strata ingest"),
        stage: stage.into(),
        subject: "river-trust.pdf".into(),
    }
}

fn round(
    id: i64,
    started: f64,
    outcome: Option<RoundOutcome>,
    budget: Option<BudgetReport>,
) -> Round {
    Round {
        id: RoundId(id),
        pid: 4100,
        advisor: "rules".into(),
        trailing: false,
        started_at: ago(started),
        ended_at: outcome.map(|_| ago(started - 1.5)),
        phase: Phase::Propose,
        outcome,
        version: Some(Version(4)),
        error: None,
        matching: outcome.map(|_| MatchTally { groups: 40, cached: 34, asked: 6, calls: 1 }),
        budget,
    }
}

fn report(sent: bool, families: &[u64]) -> BudgetReport {
    let prompt = |families: &u64| PromptSize {
        subject: Default::default(),
        items: (families / 150) as usize,
        instructions: 900,
        ontology: families / 4,
        families: *families,
        matches: 1329,
        reported: sent.then_some(families + families / 5),
    };
    let prompts = families.iter().map(prompt).collect();
    BudgetReport {
        budget: 100_000,
        ceiling: 131_071,
        sent,
        prompts,
        per_table_tokens: families[0] * 14,
    }
}

fn event(id: i64, level: Severity, kind: &str, message: &str) -> Event {
    Event {
        id,
        at: ago(60.0 - id as f64),
        pid: 4100,
        level,
        kind: kind.into(),
        message: message.into(),
    }
}

pub fn empty() -> State {
    let kb = KbStatus {
        name: "default".into(),
        advisor: "rules".into(),
        token_budget: 100_000,
        token_ceiling: 131_071,
        ..KbStatus::default()
    };
    State { now: ago(0.0), kb, ..State::default() }
}

pub fn busy() -> State {
    let millis = Duration::from_millis;
    let holder = LeaseHolder {
        token: "t1".into(),
        pid: Some(4100),
        ttl: Some(millis(7_190_000)),
        heartbeat: true,
    };
    let rounds = vec![
        round(3, 2.4, None, None),
        round(2, 41.0, Some(RoundOutcome::Minted), Some(report(false, &[3200]))),
        round(1, 460.0, Some(RoundOutcome::Unchanged), None),
    ];
    let documents = [
        ("city-library.pdf", Stage::Done),
        ("harbour-board.pdf", Stage::Done),
        ("library-copy.pdf", Stage::Duplicate),
        ("river-trust.pdf", Stage::Model),
        ("parks-service.pdf", Stage::Load),
        ("transit-office.pdf", Stage::Extract),
        ("water-board.pdf", Stage::Queued),
    ];
    let (total, done, queued, reading, loading, modelling) = (7, 3, 1, 1, 1, 1);
    State {
        kb: KbStatus { version: Version(4), published: Version(4), ..empty().kb },
        ingest: Ingest {
            total,
            queued,
            reading,
            loading,
            modelling,
            done,
            pages: 340,
            rate: Some(1.8),
            time_left: Some(millis(12_000)),
            attended: true,
            ..Ingest::default()
        },
        locks: Locks {
            holders: vec![party(4100, "load", 0.03)],
            waiters: Vec::new(),
            history: Arc::new((1..=12).rev().map(|id| hold(id, 56.0 - 4.5 * id as f64)).collect()),
            holds: Percentiles {
                count: 12,
                median: millis(41),
                p99: millis(90),
                worst: millis(112),
            },
            waits: Percentiles { count: 12, median: millis(4), p99: millis(9), worst: millis(9) },
            ..Locks::default()
        },
        rounds: Rounds {
            lease: LeaseState { holder: Some(holder), rerun: true, debounce: Some(millis(21_000)) },
            recent: Arc::new(rounds),
            workers: 2,
            jobs_waiting: 1,
            jobs_active: 2,
            ..Rounds::default()
        },
        documents: Arc::new(documents.map(|(name, stage)| document(name, stage)).into()),
        model: Arc::new(model()),
        events: Arc::new(vec![
            event(2, Severity::Info, "round", "minted v4 and parked 3 families"),
            event(1, Severity::Info, "document", "river-trust.pdf: 11 tables loaded"),
        ]),
        ..empty()
    }
}

/// Another program pins the warehouse, Redis is down, and a prompt overflowed.
pub fn failing() -> State {
    let mut state = busy();
    let command = "python3 report.py --all".to_owned();
    let blocker = Some(Foreigner { pid: Some(9321), mode: Mode::Read, command: command.clone() });
    let stuck = Hold { opened_at: None, closed_at: None, blocker, ..hold(13, 18.0) };
    let failed = Round {
        advisor: "large-model".into(),
        error: Some("the prompt exceeds the model's context".into()),
        ..round(4, 30.0, Some(RoundOutcome::Failed), Some(report(true, &[118_000, 40_000])))
    };
    let alert = |name, level, message: &str, action| Alert {
        name,
        level,
        message: message.into(),
        since: Some(ago(18.0)),
        action,
    };
    let scanned = DocumentRow {
        warnings: strings(&["page 3 is a scan; install tesseract to read it"]),
        ..document("old-award.pdf", Stage::Done)
    };
    state.kb = KbStatus {
        published: Version(3),
        behind_since: Some(ago(310.0)),
        advisor: "large-model".into(),
        ..state.kb
    };
    state.ingest = Ingest { total: 8, failed: 1, paused_at: Some(ago(40.0)), ..state.ingest };
    state.locks.holders = vec![Party {
        mode: Mode::Read,
        foreign: true,
        process: process(&command),
        subject: String::new(),
        ..party(9321, "", 24.0)
    }];
    state.locks.waiters = vec![party(4100, "load", 18.0), party(4188, "publish", 6.5)];
    state.locks.history =
        Arc::new([stuck].into_iter().chain(state.locks.history[4..].to_vec()).collect());
    state.rounds = Rounds {
        redis: Some("127.0.0.1:6379".into()),
        unreachable: Some("connection refused".into()),
        recent: Arc::new(vec![failed, state.rounds.recent[1].clone()]),
        ..Rounds::default()
    };
    Arc::make_mut(&mut state.documents)
        .splice(0..0, [document("torn.pdf", Stage::Failed), scanned]);
    Arc::make_mut(&mut state.events)
        .insert(0, event(3, Severity::Error, "document", "torn.pdf failed"));
    state.alerts = vec![
        alert(
            "writer_starved",
            Severity::Error,
            "A writer has waited 18s for PID 9321",
            "Close that program.",
        ),
        alert(
            "redis_unreachable",
            Severity::Warning,
            "Redis does not answer",
            "Start it, or check the URL.",
        ),
    ];
    state
}

/// 2,000 families and 10,000 tables, with as much of everything else as would come with them.
pub fn large() -> State {
    let mut state = busy();
    let model = Arc::make_mut(&mut state.model);
    let id = |n: i64| format!("g{n:04}");
    let columns = ["grade", "step", "period", "period_date", "salary"];
    model.families = (0..2000)
        .map(|n| family(&id(n), &format!("Pay table {n}"), &columns, 5, FamilyState::Retained))
        .collect();
    model.tables = 10_000;
    model.review = (0..500).map(|n| item(n, &id(n), &format!("agreement-{}.pdf", n / 2))).collect();
    model.versions = (1..=1000).rev().map(|n| version(n, "attach")).collect();
    model.ontology.object_types =
        (0..400).map(|n| (format!("Type{n:03}"), object_type("", &columns))).collect();
    model.types = model.ontology.object_types.keys().map(|name| type_row(name, 5, 25)).collect();
    state.documents =
        Arc::new((0..1250).map(|n| document(&format!("agreement-{n}.pdf"), Stage::Done)).collect());
    state.locks.history = Arc::new((0..2000).map(|n| hold(2000 - n, n as f64 / 10.0)).collect());
    state.events =
        Arc::new((0..1000).map(|n| event(n, Severity::Info, "document", "loaded")).collect());
    state
}
