//! The corrections that a steward can make of a printed table.

use itertools::Itertools;

use crate::console::context::UiContext;
use crate::console::dialogs::{PickerChoice, PickerDialog, QuestionDialog, TextDialog};
use crate::console::effect::Effect;
use crate::model::correction::{
    self, ColumnKey, Correction, LayoutChange, Notation, RowRole, quoted,
};
use crate::model::grid::SourceKind;
use crate::model::ids::DocumentId;
use crate::model::printout::{Printout, Refusal, Traced};
use crate::model::review::Action;
use crate::model::value::{DecimalMark, Order};

/// One line of the menu.
struct MenuEntry {
    name: &'static str,
    /// What it is about.
    subject: String,
    step: MenuAction,
}

enum MenuAction {
    Change(LayoutChange),
    /// Asks for a text first, with this guidance, and makes the change of that and the cursor's columns.
    Ask(&'static str, fn(&str, Vec<ColumnKey>) -> Result<LayoutChange, String>),
    ReadPage,
}

pub fn set_cell(traced: &Traced) -> Effect {
    if let Err(refusal) = traced.printout.set_cell("") {
        return refuse(refusal);
    }
    let (text, traced) = (traced.printout.text().to_owned(), traced.clone());
    let guidance = "A number such as -1234.5, a date such as 2024-03-31, any text, or nothing. Ctrl-U clears it.";
    let on_text = move |typed: String, _: UiContext| {
        ask(&traced.document, traced.printout.set_cell(&typed), &traced.name)
    };
    Effect::open(
        TextDialog::new(format!("Read {} as", quoted(&text)), guidance, &text, on_text).optional(),
    )
}

/// All that can be corrected from where the cursor is.
pub fn menu(traced: &Traced) -> Effect {
    let (entries, traced) = (entries(&traced.printout), traced.clone());
    let choices = entries
        .iter()
        .map(|entry| PickerChoice { name: entry.name.to_owned(), remark: entry.subject.clone() });
    let choices = choices.collect_vec();
    if choices.is_empty() {
        return refuse("only a PDF's text can be read as a table");
    }
    Effect::open(PickerDialog::menu("Correct", choices, move |picked, _| {
        let Traced { document, name, printout, .. } = &traced;
        match entries.iter().find(|entry| entry.name == picked).map(|entry| &entry.step) {
            Some(MenuAction::Change(change)) => {
                ask(document, printout.change(change.clone(), false), name)
            }
            Some(&MenuAction::Ask(guidance, make)) => {
                let traced = traced.clone();
                let on_text =
                    move |typed: String, _: UiContext| match make(&typed, kin(&traced.printout)) {
                        Ok(change) => ask(
                            &traced.document,
                            traced.printout.change(change, false),
                            &traced.name,
                        ),
                        Err(cause) => refuse(&cause),
                    };
                Effect::open(TextDialog::new(picked, guidance, "", on_text))
            }
            Some(MenuAction::ReadPage) | None => {
                ask(document, Ok(Correction::ReadPage(printout.page)), name)
            }
        }
    }))
}

fn entries(printout: &Printout) -> Vec<MenuEntry> {
    use LayoutChange as Change;
    let page = (printout.kind == SourceKind::Pdf).then(|| MenuEntry {
        name: "Read the rest of the page as a table",
        subject: format!("page {}", printout.page),
        step: MenuAction::ReadPage,
    });
    let Some(table) = &printout.table else { return page.into_iter().collect() };
    let (column, role) = (printout.column().map(|column| &column.key), printout.role());
    let role_of = |other| (role != Some(other)).then_some(Change::Role(other));
    let written = |notation| {
        column
            .filter(|_| may_matter(notation, printout))
            .map(|_| Change::Notation(kin(printout), notation))
    };
    let onwards =
        column.map(|from| table.columns[from.index..].iter().map(|of| of.key.clone()).collect());
    let of_row = [
        ("This row is data", role_of(RowRole::Data)),
        ("This row is a heading", role_of(RowRole::Heading)),
        ("This row is a total", role_of(RowRole::Total)),
        ("This row is a note", role_of(RowRole::Note)),
        ("The header starts with this row", printout.header_from_here()),
        ("The header ends with this row", printout.header_to_here()),
        ("Split here, and keep the header", Some(Change::SplitAt)),
        ("Split here: this row is another header", Some(Change::StartAt)),
    ];
    let of_column = [
        ("Fill this column down", column.map(|key| Change::FillDown(key.clone(), true))),
        ("Do not fill this column down", column.map(|key| Change::FillDown(key.clone(), false))),
        ("Unpivot this column and those after it", onwards.map(Change::Unpivot)),
        ("Its decimal mark is a point", written(Notation::Mark(DecimalMark::Point))),
        ("Its decimal mark is a comma", written(Notation::Mark(DecimalMark::Comma))),
        ("Its dates have the day first", written(Notation::Order(Order::DayFirst))),
        ("Its dates have the month first", written(Notation::Order(Order::MonthFirst))),
    ];
    let of_table = [
        ("Join the table to the one before", Some(Change::JoinPrevious)),
        ("Keep the table wide", Some(Change::Unpivot(Vec::new()))),
        ("The table has no header", Some(Change::HeaderRows(0))),
    ];
    let label = printout.rows[printout.cursor.0].cells.iter().find(|cell| !cell.is_empty());
    let row = format!("row {}", quoted(label.map_or("", String::as_str)));
    let header = column.map(ColumnKey::name).unwrap_or_default();
    let listed = |changes: Vec<(&'static str, Option<Change>)>, subject: &str| {
        let possible = changes.into_iter().filter_map(|(name, change)| Some((name, change?)));
        let possible =
            possible.filter(|(_, change)| printout.change(change.clone(), false).is_ok());
        possible
            .map(|(name, change)| MenuEntry {
                name,
                subject: subject.to_owned(),
                step: MenuAction::Change(change),
            })
            .collect_vec()
    };
    let asking = |name, subject: &str, guidance, make| MenuEntry {
        name,
        subject: subject.to_owned(),
        step: MenuAction::Ask(guidance, make),
    };
    let scale = asking(
        "Its amounts have a scale",
        &header,
        "What they are to be multiplied by: 1000 for thousands, or 1 for nothing.",
        |typed, columns| Ok(Change::Notation(columns, correction::scale(typed)?)),
    );
    let encoding = asking(
        "The file has another encoding",
        "file",
        "Such as windows-1250, koi8-r or shift_jis.",
        |typed, _| correction::encoding(typed),
    );
    let separator = asking(
        "The file has another separator",
        "file",
        "One sign such as ; or |, or tab or space.",
        |typed, _| correction::separator(typed),
    );
    let asked = [
        written(Notation::Scale(1)).map(|_| scale),
        matches!(printout.kind, SourceKind::Csv | SourceKind::Html).then_some(encoding),
        (printout.kind == SourceKind::Csv).then_some(separator),
        page,
    ];
    let [scale, rest @ ..] = asked;
    let all = listed(of_row.into(), &row)
        .into_iter()
        .chain(listed(of_column.into(), &header))
        .chain(scale);
    all.chain(listed(of_table.into(), "table")).chain(rest.into_iter().flatten()).collect()
}

/// Whether anything is printed that the notation is about. A date's order also holds for the header.
fn may_matter(notation: Notation, printout: &Printout) -> bool {
    let mut cells = printout.rows.iter().map(|row| (row.role, &row.cells[printout.cursor.1]));
    cells.any(|(role, text)| {
        let figures =
            text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
        match notation {
            Notation::Order(_) => figures > 1 && text.contains(['/', '-']) || figures > 2,
            Notation::Mark(_) => role == Some(RowRole::Data) && figures > 1,
            Notation::Scale(_) => role == Some(RowRole::Data) && figures > 0,
        }
    })
}

/// The cursor's column, with those that are unpivoted into the same.
fn kin(printout: &Printout) -> Vec<ColumnKey> {
    let column = printout.column();
    let named =
        column.and_then(|column| column.name.as_ref()).map(|name| printout.columns_of(name));
    named.unwrap_or_else(|| column.map(|column| column.key.clone()).into_iter().collect())
}

/// Asks about a correction of the document called `name`, or says why it cannot be made.
pub fn ask(document: &DocumentId, correction: Result<Correction, Refusal>, name: &str) -> Effect {
    match correction {
        Ok(correction) => Effect::open(question(
            vec![Action::Correct { document: document.clone(), correction }],
            |_| name,
        )),
        Err(refusal) => refuse(refusal),
    }
}

/// Asks about corrections, each of the document that `name` names.
pub fn question<'n>(actions: Vec<Action>, name: impl Fn(&DocumentId) -> &'n str) -> QuestionDialog {
    let subjects = actions.iter().filter_map(|action| match action {
        Action::Correct { document, correction } => {
            Some(format!("{} {}", correction.describe(), name(document)))
        }
        _ => None,
    });
    let subjects = subjects.collect_vec();
    let title = match subjects.len() {
        1 => "Log this correction?".to_owned(),
        several => format!("Log {several} corrections?"),
    };
    QuestionDialog::decision(title, actions, "").about(subjects.into_iter())
}

fn refuse(cause: &str) -> Effect {
    Effect::Refuse(format!("That cannot be done: {cause}."))
}
