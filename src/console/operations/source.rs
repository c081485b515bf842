//! The source: a table as it is printed, and the place where corrections start.

use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use strata_widgets::{Motion, text};

use super::corrections;
use crate::console::canvas::PaneCanvas;
use crate::console::content::{PaneContent, PrintoutViewer};
use crate::console::context::UiContext;
use crate::console::effect::{Destination, Dialog, DialogOutcome, Effect};
use crate::console::keys::{DialogVerb, KeyScope};
use crate::console::link::{ConsoleCommand, ConsoleReply, Fetch};
use crate::model::correction::RowRole;
use crate::model::printout::{Pointer, Spot, Traced};
use crate::model::words::word;

/// Room for its keys, however small its table.
const LEAST_WIDTH: u16 = 96;
/// The rows for a caption, and for the line on the selected cell.
const FRAME_ROWS: u16 = 4;

pub struct SourceDialog {
    viewer: PrintoutViewer,
    /// The cell that was left for its page's text.
    left: Option<Spot>,
}

impl SourceDialog {
    pub fn new(pointer: Pointer) -> Self {
        let mut viewer = PrintoutViewer::default();
        viewer.point(Some(pointer));
        Self { viewer, left: None }
    }

    /// Where one of its keys turns to.
    fn turn(&self, traced: &Traced, verb: DialogVerb) -> Option<Spot> {
        let printout = &traced.printout;
        match verb {
            DialogVerb::Previous => printout.neighbours[0],
            DialogVerb::Next => printout.neighbours[1],
            _ if printout.table.is_some() => Some(Spot::Text(printout.page)),
            _ => Some(self.left.unwrap_or(Spot::Page(printout.page))),
        }
    }
}

impl Dialog for SourceDialog {
    fn title(&self) -> String {
        Some(self.viewer.title())
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| "Source".to_owned())
    }

    fn scope(&self) -> KeyScope {
        KeyScope::Source
    }

    fn offers(&self, verb: DialogVerb) -> bool {
        match (verb, self.viewer.traced()) {
            (DialogVerb::Cancel, _) => true,
            (_, None) => false,
            (DialogVerb::Edit | DialogVerb::Table, Some(traced)) => traced.table.is_some(),
            (DialogVerb::Previous | DialogVerb::Next, Some(traced)) => {
                self.turn(traced, verb).is_some()
            }
            _ => true,
        }
    }

    fn act(&mut self, verb: DialogVerb, _ui: UiContext) -> DialogOutcome {
        let Some(traced) = self.viewer.traced().filter(|_| verb != DialogVerb::Cancel) else {
            return DialogOutcome::Close;
        };
        let within = |spot| Pointer::Within(traced.document.clone(), spot);
        DialogOutcome::Then(match verb {
            DialogVerb::Edit => corrections::set_cell(traced),
            DialogVerb::Layout => corrections::menu(traced),
            DialogVerb::OpenFile => {
                Effect::send(ConsoleCommand::OpenFile(within(traced.printout.spot())))
            }
            DialogVerb::Table => match &traced.table {
                Some(table) => Effect::Reveal(Destination::Table(table.clone())),
                None => return DialogOutcome::Stay,
            },
            _ => {
                let (to, printout) = (self.turn(traced, verb).map(within), &traced.printout);
                let leaves_table = verb == DialogVerb::Text && printout.table.is_some();
                self.left = leaves_table.then(|| printout.spot());
                to.into_iter().for_each(|pointer| self.viewer.turn_to(pointer));
                return DialogOutcome::Stay;
            }
        })
    }

    fn step(&mut self, motion: Motion) {
        self.viewer.step(motion);
    }

    fn click(&mut self, position: Position) {
        self.viewer.click(position);
    }

    fn position(&self) -> String {
        self.viewer.position()
    }

    fn stays(&self) -> bool {
        true
    }

    /// A correction may renumber the table and its rows, but not the printed cell.
    fn sync(&mut self, ui: UiContext) -> Vec<Fetch> {
        if let Some(cell) = self.viewer.pointer().filter(|_| self.viewer.is_outdated(ui)) {
            self.viewer.turn_to(cell);
        }
        self.viewer.sync(ui).map(Fetch::Source).into_iter().collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        if let ConsoleReply::Source(pointer, answer) = reply {
            self.viewer.receive(pointer, answer);
        }
    }

    fn width(&self) -> u16 {
        self.viewer.size().map_or(0, |(width, _)| width).max(LEAST_WIDTH)
    }

    fn height(&self, _width: u16, _ui: UiContext) -> u16 {
        self.viewer.size().map_or(0, |(_, height)| height).saturating_add(FRAME_ROWS)
    }

    fn draw(&mut self, canvas: &mut PaneCanvas) {
        if let Some(traced) = self.viewer.traced().filter(|_| canvas.area.height > 2) {
            let foot = Rect { y: canvas.area.bottom() - 1, height: 1, ..canvas.padded() };
            text::draw(&reading(traced, canvas.ui), foot, canvas.buf);
            canvas.area.height -= 2;
        }
        self.viewer.draw(canvas);
    }
}

/// What was made of the cell under the cursor.
fn reading<'a>(traced: &'a Traced, ui: UiContext) -> Line<'a> {
    let (theme, printout) = (ui.theme, &traced.printout);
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
