//! The source: a table as it is printed, and the place where corrections start.

use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use strata_widgets::{Motion, text};

use super::{Dialog, Step};
use crate::console::corrections;
use crate::console::effect::{Effect, Subject};
use crate::console::keys::{DialogVerb, Place};
use crate::console::link::{Command, Fetch, Reply};
use crate::console::look::{Canvas, Look};
use crate::console::parts::{Page, Part};
use crate::console::screens::ScreenId;
use crate::model::correction::RowRole;
use crate::model::printout::{Pointer, Spot, Traced};
use crate::model::words::word;

/// Room for its keys, however small its table.
const LEAST_WIDTH: u16 = 96;
/// The rows for a caption, and for the line on the selected cell.
const FRAME_ROWS: u16 = 4;

pub struct Source {
    page: Page,
}

impl Source {
    pub fn new(pointer: Pointer) -> Self {
        let mut page = Page::default();
        page.point(Some(pointer));
        Self { page }
    }

    /// Where one of its keys turns to.
    fn turn(traced: &Traced, verb: DialogVerb) -> Option<Spot> {
        let printout = &traced.printout;
        match verb {
            DialogVerb::Previous => printout.neighbours[0],
            DialogVerb::Next => printout.neighbours[1],
            _ if printout.table.is_some() => Some(Spot::Text(printout.page)),
            _ => Some(Spot::Page(printout.page)),
        }
    }
}

impl Dialog for Source {
    fn title(&self) -> String {
        Some(self.page.title())
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| "Source".to_owned())
    }

    fn place(&self) -> Place {
        Place::Source
    }

    fn offers(&self, verb: DialogVerb) -> bool {
        match (verb, self.page.traced()) {
            (DialogVerb::Cancel, _) => true,
            (_, None) => false,
            (DialogVerb::Edit | DialogVerb::Table, Some(traced)) => traced.table.is_some(),
            (DialogVerb::Previous | DialogVerb::Next, Some(traced)) => {
                Self::turn(traced, verb).is_some()
            }
            _ => true,
        }
    }

    fn act(&mut self, verb: DialogVerb, _look: Look) -> Step {
        let Some(traced) = self.page.traced().filter(|_| verb != DialogVerb::Cancel) else {
            return Step::Close;
        };
        let within = |spot| Pointer::Within(traced.document.clone(), spot);
        Step::Then(match verb {
            DialogVerb::Edit => corrections::set_cell(traced),
            DialogVerb::Layout => corrections::menu(traced),
            DialogVerb::OpenFile => Effect::send(Command::OpenFile(within(traced.printout.spot()))),
            DialogVerb::Table => {
                Effect::Show(ScreenId::Documents, traced.table.clone().map(Subject::Table))
            }
            _ => {
                Self::turn(traced, verb)
                    .map(within)
                    .into_iter()
                    .for_each(|pointer| self.page.turn_to(pointer));
                return Step::Stay;
            }
        })
    }

    fn step(&mut self, motion: Motion) {
        self.page.step(motion);
    }

    fn click(&mut self, position: Position) {
        self.page.click(position);
    }

    fn position(&self) -> String {
        self.page.position()
    }

    fn stays(&self) -> bool {
        true
    }

    /// A correction may renumber the table and its rows, but not the printed cell.
    fn sync(&mut self, look: Look) -> Vec<Fetch> {
        if let Some(cell) = self.page.pointer().filter(|_| self.page.is_outdated(look)) {
            self.page.turn_to(cell);
        }
        self.page.sync(look).map(Fetch::Source).into_iter().collect()
    }

    fn receive(&mut self, reply: &Reply) {
        if let Reply::Source(pointer, answer) = reply {
            self.page.receive(pointer, answer);
        }
    }

    fn width(&self) -> u16 {
        self.page.size().map_or(0, |(width, _)| width).max(LEAST_WIDTH)
    }

    fn height(&self, _width: u16, _look: Look) -> u16 {
        self.page.size().map_or(0, |(_, height)| height).saturating_add(FRAME_ROWS)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        if let Some(traced) = self.page.traced().filter(|_| canvas.area.height > 2) {
            let foot = Rect { y: canvas.area.bottom() - 1, height: 1, ..canvas.padded() };
            text::draw(&reading(traced, canvas.look), foot, canvas.buf);
            canvas.area.height -= 2;
        }
        self.page.draw(canvas);
    }
}

/// What was made of the cell under the cursor.
fn reading<'a>(traced: &'a Traced, look: Look) -> Line<'a> {
    let (theme, printout) = (look.theme, &traced.printout);
    let Some(table) = &traced.table else {
        return vec![theme.muted("This is the page's text that is in no table.")].into();
    };
    let of = theme.muted(format!(" of table {table}"));
    match (printout.role(), printout.column().and_then(|column| column.name.as_ref())) {
        (Some(RowRole::Data), Some(name)) => {
            vec![theme.muted("Data in the column "), theme.accent(name), of]
        }
        (Some(RowRole::Data), None) => vec![theme.muted("A row of data"), of],
        (Some(role), _) => vec![
            theme.muted(format!("A {}", word(&role))),
            of,
            theme.muted(", and no row of its view"),
        ],
        (None, _) => vec![theme.muted("No row"), of],
    }
    .into()
}
