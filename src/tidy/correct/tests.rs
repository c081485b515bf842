//! Each correction, made as a steward makes it: by pointing at a printout.

use itertools::Itertools;

use crate::model::address::Address;
use crate::model::context::FactOrigin;
use crate::model::correction::{
    ColumnKey, Correction, LayoutChange as Change, Notation, Offered, RowRole,
};
use crate::model::grid::{Grid, SourceKind};
use crate::model::ids::DecisionId;
use crate::model::preview::Preview;
use crate::model::printout::{Printout, Spot};
use crate::model::source::{Sought, SourceMap};
use crate::model::table::{Reading, Totals};
use crate::model::value::{DecimalMark, Order};
use crate::tidy::tests::{extraction, grid, lines, select, tidy};

const POSTS: [&str; 5] = ["Job|Posts", "Cook|12", "Clerk|61", "Guard|21", "Total|49"];

/// A document, and the corrections that have been made of it.
#[derive(Clone)]
struct Desk {
    grids: Vec<Grid>,
    made: Vec<Offered>,
}

impl Desk {
    /// Each grid has a page of its own.
    fn of(grids: &[&[&str]]) -> Self {
        let grids = grids.iter().zip(1..).map(|(rows, page)| Grid { page, ..grid(rows) });
        Self { grids: grids.collect(), made: Vec::new() }
    }

    /// Another edition, or another document, with the same corrections.
    fn with(&self, grids: &[&[&str]]) -> Self {
        Self { made: self.made.clone(), ..Self::of(grids) }
    }

    fn read(&self) -> Reading {
        tidy(extraction(SourceKind::Html, self.grids.clone()), &self.made)
    }

    fn tables(&self) -> Vec<Vec<String>> {
        self.read().tables.iter().map(lines).collect()
    }

    fn at(&self, [grid, row, col]: [u32; 3]) -> Printout {
        let (map, grids) =
            SourceMap::new(extraction(SourceKind::Html, self.grids.clone()), &self.read());
        let sought = Sought::Spot(Spot::Cell(Address { grid, row, col }));
        map.show(&sought, |grid| grids.get(grid as usize).cloned()).unwrap()
    }

    fn make(&self, correction: Correction) -> Self {
        let offered = Offered { id: DecisionId(self.made.len() as i64 + 1), correction };
        Self { made: self.made.iter().cloned().chain([offered]).collect(), ..self.clone() }
    }

    fn set(&self, at: [u32; 3], text: &str) -> Self {
        self.make(self.at(at).set_cell(text).unwrap())
    }

    fn change(&self, at: [u32; 3], change: Change) -> Self {
        self.make(self.at(at).change(change, false).unwrap())
    }

    fn column(&self, at: [u32; 3]) -> ColumnKey {
        self.at(at).column().unwrap().key.clone()
    }
}

#[test]
fn a_cell_that_is_set_cures_its_total_and_keeps_what_is_printed() {
    let before = Desk::of(&[&POSTS]);
    let (was, is) = (before.read(), before.set([0, 2, 1], "16").read());
    assert_eq!(
        [was.tables[0].totals, is.tables[0].totals],
        [Some(Totals::Differ), Some(Totals::Agree)]
    );
    assert_eq!(select(&is.tables[0], "posts"), ["12", "16", "21"]);
    assert_eq!((&is.tables[0].columns[1].printed[1], is.tables[0].corrected.len()), ("61", 1));
    let preview = Preview::between(&was, &is).unwrap();
    assert!(
        preview.effects.iter().any(|effect| effect.starts_with("Closes a finding")),
        "{preview:?}"
    );
    assert_eq!(preview.changed.len(), 1);
}

#[test]
fn a_value_that_does_not_fit_or_changes_nothing_is_refused() {
    let desk = Desk::of(&[&POSTS]);
    let refusal = |after: Desk| Preview::between(&desk.read(), &after.read()).unwrap_err();
    assert!(refusal(desk.set([0, 2, 1], "many")).contains("does not fit the column posts"));
    assert!(
        refusal(desk.change([0, 2, 0], Change::Role(RowRole::Data))).contains("change nothing")
    );
}

#[test]
fn a_correction_follows_its_row_and_lapses_when_the_row_changes() {
    let desk = Desk::of(&[&POSTS]).set([0, 2, 1], "16");
    let moved = desk
        .with(&[
            &["Site|Rent|Rates", "North|5|1"],
            &["Job|Posts", "Baker|3", "Cook|12", "Clerk|61"],
        ])
        .read();
    assert_eq!(
        (select(&moved.tables[1], "posts"), moved.lapses.len()),
        (vec!["3".into(), "12".into(), "16".into()], 0)
    );

    let changed = desk.with(&[&["Job|Posts", "Cook|12", "Clerk|17", "Guard|21"]]);
    let reading = changed.read();
    assert_eq!(select(&reading.tables[0], "posts"), ["12", "17", "21"]);
    assert_eq!(reading.lapses[0].reason, "its row now has “17” where it had “61”");
    let renewed = changed.make(reading.lapses[0].renewed.clone().unwrap());
    assert_eq!(select(&renewed.read().tables[0], "posts"), ["12", "16", "21"]);

    let gone = desk.with(&[&["Job|Posts", "Cook|12"]]).read();
    assert_eq!(
        (gone.lapses[0].reason.as_str(), &gone.lapses[0].renewed),
        ("its row is no longer printed", &None)
    );
}

#[test]
fn rows_take_the_role_that_they_are_given() {
    let desk = Desk::of(&[&["Job|Posts", "Cook|12", "Clerk|16", "Everyone here|28", "Guard|21"]]);
    let jobs = |desk: Desk| select(&desk.read().tables[0], "job").join(",");
    let as_total = desk.change([0, 3, 0], Change::Role(RowRole::Total));
    assert_eq!(jobs(as_total.clone()), "Cook,Clerk,Guard");
    assert_eq!(
        jobs(as_total.change([0, 3, 0], Change::Role(RowRole::Data))),
        "Cook,Clerk,Everyone here,Guard"
    );
    assert_eq!(
        jobs(Desk::of(&[&POSTS]).change([0, 4, 0], Change::Role(RowRole::Data))),
        "Cook,Clerk,Guard,Total"
    );
}

#[test]
fn the_header_ends_and_starts_where_the_cursor_is() {
    let desk = Desk::of(&[&["Job|Grade", "name|code", "Cook|A", "Clerk|B"]]);
    let deeper = desk.change([0, 0, 0], desk.at([0, 1, 0]).header_to_here().unwrap());
    assert_eq!(deeper.tables(), [["job_name|grade_code", "Cook|A", "Clerk|B"]]);
    let lower = desk.change([0, 0, 0], desk.at([0, 1, 0]).header_from_here().unwrap());
    assert_eq!(lower.tables(), [["name|code", "Cook|A", "Clerk|B"]]);
    assert_eq!(desk.change([0, 0, 0], Change::HeaderRows(0)).read().tables[0].rows(), 4);
}

#[test]
fn a_table_is_split_and_joined() {
    let desk = Desk::of(&[&POSTS[..4]]);
    let split = desk.change([0, 2, 0], Change::SplitAt);
    assert_eq!(
        split.tables(),
        [vec!["job|posts", "Cook|12"], vec!["job|posts", "Clerk|61", "Guard|21"]]
    );
    assert_eq!(split.change([0, 2, 0], Change::JoinPrevious).tables(), desk.tables());

    let apart = Desk::of(&[&POSTS[..3], &["Role|Heads", "Guard|21"]]);
    assert_eq!(apart.tables().len(), 2);
    assert_eq!(apart.change([1, 1, 0], Change::JoinPrevious).tables(), desk.tables());
}

#[test]
fn blanks_are_filled_down_or_left() {
    let desk = Desk::of(&[&[
        "Site|Job|Pay",
        "North|Cook|$500",
        "|Clerk|$610",
        "South|Cook|$520",
        "|Clerk|$640",
    ]]);
    let sites = |fills| {
        select(
            &desk.change([0, 1, 0], Change::FillDown(desk.column([0, 1, 0]), fills)).read().tables
                [0],
            "site",
        )
    };
    assert_eq!(sites(false), ["North", "", "South", ""]);
    assert_eq!(sites(true), ["North", "North", "South", "South"]);
}

#[test]
fn a_table_is_kept_wide_or_unpivoted() {
    let dated = Desk::of(&[&["Job|1 July 2020|1 July 2021", "Cook|$500|$520"]]);
    assert_eq!(dated.read().tables[0].rows(), 2);
    assert_eq!(
        dated.change([0, 1, 0], Change::Unpivot(Vec::new())).tables()[0][1..],
        ["Cook|500|520"]
    );

    let wide = Desk::of(&[&["Job|North|South", "Cook|5|7", "Clerk|6|9"]]);
    let long = wide
        .change([0, 1, 0], Change::Unpivot(vec![wide.column([0, 1, 1]), wide.column([0, 1, 2])]));
    let rows = long.tables().remove(0).split_off(1);
    assert_eq!(rows.len(), 4);
    assert!(rows[1].starts_with("Cook|South") && rows[1].ends_with('7'), "{rows:?}");
}

#[test]
fn a_column_is_read_in_the_notation_that_is_chosen() {
    let desk = Desk::of(&[&["Job|Start|Pay", "Cook|03/04/2020|1.250", "Clerk|05/06/2020|2.500"]]);
    let read = |col, notation, name| {
        let change = Change::Notation(vec![desk.column([0, 1, col])], notation);
        select(&desk.change([0, 1, col], change).read().tables[0], name).remove(0)
    };
    assert_eq!(read(2, Notation::Mark(DecimalMark::Comma), "pay"), "1250");
    assert_eq!(read(2, Notation::Mark(DecimalMark::Point), "pay").parse(), Ok(1.25));
    assert_eq!(read(1, Notation::Order(Order::DayFirst), "start"), "2020-04-03");
    assert_eq!(read(1, Notation::Order(Order::MonthFirst), "start"), "2020-03-04");
}

#[test]
fn a_correction_of_like_tables_holds_in_other_documents_and_for_no_other_table() {
    let desk = Desk::of(&[&["Job|Posts in 2020", "Cook|12", "Everyone here|13"]]);
    let like = desk.make(desk.at([0, 2, 0]).change(Change::Role(RowRole::Note), true).unwrap());
    let later = like.with(&[
        &["Job|Posts in 2021", "Baker|4", "Cook|9", "Everyone here|15"],
        &["Site|Rent", "North|4", "Everyone here|15"],
    ]);
    assert_eq!(later.read().tables.iter().map(|table| table.rows()).collect_vec(), [2, 2]);
    assert_eq!(later.read().lapses, []);
}

#[test]
fn a_fact_is_set_and_taken_away() {
    let fact =
        |value: &str| Correction::Fact { name: "party".into(), value: value.into(), stated: None };
    let set = Desk::of(&[&POSTS]).make(fact("Harbour Board"));
    let facts = set.read().facts;
    assert_eq!(
        facts.iter().map(|of| (of.value.as_str(), of.origin)).collect_vec(),
        [("Harbour Board", FactOrigin::Steward)]
    );
    assert_eq!(set.make(fact("")).read().facts, []);
}

#[test]
fn a_correction_never_goes_to_the_same_row_of_another_table() {
    let (north, south): (&[&str], &[&str]) =
        (&["Job|Rate", "Clerk|100", "Cook|90"], &["Site|Rate", "Clerk|100"]);
    let desk = Desk::of(&[north, south]).set([0, 1, 1], "150");
    for changed in [&["Job|Rate", "Cook|90", "Clerk|175"][..], &["Job|Rate", "Cook|90"]] {
        let reading = desk.with(&[changed, south]).read();
        assert_eq!((reading.corrected.len(), reading.lapses.len()), (0, 1), "{changed:?}");
    }
}

#[test]
fn a_cell_is_known_by_its_header() {
    let desk =
        Desk::of(&[&["Job|North|South", "Cook|10|10"]]).set([0, 1, 1], "98").set([0, 1, 1], "99");
    let [lapse] = &desk.with(&[&["Job|South|West", "Cook|10|10"]]).read().lapses[..] else {
        panic!()
    };
    assert_eq!(
        (lapse.reason.as_str(), &lapse.renewed),
        ("its column is no longer headed “North”", &None)
    );

    let swapped = desk.with(&[&["Job|South|West|North", "Cook|10|4|11"]]);
    let renewed = swapped.make(swapped.read().lapses[0].renewed.clone().unwrap());
    assert_eq!(renewed.tables()[0][1], "Cook|10|4|99");
}

#[test]
fn a_bare_number_keeps_its_cells_currency() {
    for printed in ["£10,00", "10,00 GBP"] {
        let desk =
            Desk::of(&[&["Item|Price", &format!("Bolt|{printed}"), "Nut|€20,00", "Pin|€30,00"]]);
        let table = desk.set([0, 1, 1], "-11.5").read().tables.remove(0);
        assert_eq!(select(&table, "price")[0], "-11.5");
        assert_eq!(
            select(&table, "price_currency"),
            select(&desk.read().tables[0], "price_currency")
        );
        assert_eq!(&table.columns[1].printed[0], printed);
    }
}

#[test]
fn a_value_that_would_change_how_its_column_is_read_is_refused() {
    let desk = Desk::of(&[&["Job|Start", "Cook|03/04/2020", "Clerk|05/06/2020"]]);
    let set = |text| Preview::between(&desk.read(), &desk.set([0, 1, 1], text).read());
    assert!(set("12/25/2024").unwrap_err().contains("“05/06/2020” read as 2020-05-06"));
    assert!(set("2024-12-25").is_ok());
}

#[test]
fn like_rows_have_all_the_same_words() {
    let desk =
        Desk::of(&[&["Region|City|Sales", "North|Leeds|10", "North|Hull|20", "North|Both|31"]]);
    let like = desk.make(desk.at([0, 3, 0]).change(Change::Role(RowRole::Note), true).unwrap());
    let later =
        like.with(&[&["Region|City|Sales", "North|Leeds|10", "North|Hull|20", "North|Both|28B"]]);
    for desk in [like, later] {
        assert_eq!(select(&desk.read().tables[0], "city"), ["Leeds", "Hull"]);
    }
}

#[test]
fn a_table_whose_rows_are_all_taken_for_notes_is_no_table() {
    let desk = Desk::of(&[&POSTS[..2]]).change([0, 1, 0], Change::Role(RowRole::Note));
    assert_eq!(desk.tables().len(), 0);
}

#[test]
fn an_unmarked_total_stays_one_when_a_term_of_it_is_set() {
    let desk = Desk::of(&[&["Site|Loads", "Hull|41,207", "Rye|18,332", "Deal|20,916", "|80,455"]]);
    let table = desk.set([0, 1, 1], "51207").read().tables.remove(0);
    assert_eq!((table.rows(), table.totals), (3, Some(Totals::Differ)));
}
