//! The verbs that work alike on every screen.

use itertools::Itertools;
use strata_widgets::text;

use super::{App, AppRequest};
use crate::console::content::TextField;
use crate::console::dialogs::{PickerChoice, PickerDialog, ProseDialog};
use crate::console::effect::{Destination, Effect};
use crate::console::host::FocusMove;
use crate::console::keys::AppVerb;
use crate::console::link::ConsoleCommand;
use crate::console::operations::source::SourceDialog;
use crate::console::phrases::count;
use crate::model::activity::Severity;
use crate::model::ids::TableId;
use crate::model::printout::Pointer;

impl App {
    /// Why a verb does not work in this pane.
    pub(super) fn obstacle(&mut self, verb: AppVerb) -> Option<&'static str> {
        match verb {
            AppVerb::Source | AppVerb::OpenFile => {
                self.screen().pointer().is_none().then(|| self.screen().info().no_source)
            }
            AppVerb::Table => {
                self.table().is_none().then_some("What is selected is in no one table.")
            }
            AppVerb::Switch => {
                self.knowledgebases.is_empty().then_some("There is no other knowledgebase here.")
            }
            AppVerb::Filter => {
                self.content().arrangement().is_none().then_some("Only a list can be filtered.")
            }
            AppVerb::Sort | AppVerb::Reverse => {
                let can_sort = self.content().arrangement().is_some_and(|a| a.can_sort());
                (!can_sort).then_some("This pane has one fixed order.")
            }
            AppVerb::Inspect | AppVerb::Copy => {
                let row = self.screens[self.current].content().record(self.display.ui());
                row.is_none().then_some("No row is selected in this pane.")
            }
            _ => None,
        }
    }

    pub(super) fn operate(&mut self, verb: AppVerb) {
        let (ui, content) = (self.display.ui(), self.screens[self.current].content());
        match verb {
            AppVerb::Show(screen) => self.show(screen),
            AppVerb::NextPane => self.move_focus(FocusMove::Next),
            AppVerb::PreviousPane => self.move_focus(FocusMove::Previous),
            AppVerb::Back => self.back(),
            AppVerb::Filter => {
                self.filter = content.arrangement().map(|a| TextField::line(&a.filter))
            }
            AppVerb::Sort => content.arrangement().into_iter().for_each(|a| a.sort_by_next()),
            AppVerb::Reverse => content.arrangement().into_iter().for_each(|a| a.reverse()),
            AppVerb::Freeze => self.frozen = !self.frozen,
            AppVerb::Zoom => self.zoomed = !self.zoomed,
            AppVerb::Inspect => {
                let record = content.record(ui).unwrap_or_default();
                self.apply(Effect::open(ProseDialog::record(record, ui.theme)));
            }
            AppVerb::Copy => {
                let cells = content.copied(ui).unwrap_or_default();
                let copied = cells.iter().map(|cell| text::clean(cell)).join("\t");
                let size = count(copied.chars().count(), "character");
                self.notify(Severity::Info, format!("Sent {size} to the terminal's clipboard."));
                self.requests.push(AppRequest::Copy(copied));
            }
            AppVerb::Source => {
                let dialog = self.screen().pointer().map(SourceDialog::new);
                dialog.into_iter().for_each(|dialog| self.apply(Effect::open(dialog)));
            }
            AppVerb::OpenFile => self.send(self.screen().pointer().map(ConsoleCommand::OpenFile)),
            AppVerb::Table => {
                let table = self.table().map(Destination::Table);
                table.iter().for_each(|table| self.reveal(table));
            }
            AppVerb::Switch => {
                let choices = self
                    .knowledgebases
                    .iter()
                    .map(|name| PickerChoice { name: name.clone(), remark: String::new() });
                let picker =
                    PickerDialog::menu("Go to a knowledgebase", choices.collect(), |name, _| {
                        Effect::Switch(name)
                    });
                self.apply(Effect::open(picker));
            }
            AppVerb::PauseDemo => {
                let paused = self.narration.as_ref().is_some_and(|narration| narration.paused);
                self.send([ConsoleCommand::PauseDemo(!paused)]);
            }
            AppVerb::Help => {
                self.apply(Effect::open(ProseDialog::help(&self.help(), self.read_only, ui.theme)));
            }
            AppVerb::Quit => self.requests.push(AppRequest::Quit),
        }
    }

    /// The one table that the selection is in.
    fn table(&self) -> Option<TableId> {
        match self.screen().pointer()? {
            Pointer::Row { table, .. } | Pointer::Table { table, .. } => Some(table),
            Pointer::Family(..) | Pointer::Within(..) | Pointer::Named(..) => None,
        }
    }

    /// Undoes the innermost thing that the user has entered.
    fn back(&mut self) {
        let filter = self.content().arrangement().map(|a| std::mem::take(&mut a.filter));
        if filter.is_some_and(|filter| !filter.is_empty())
            || self.screens[self.current].unmark()
            || std::mem::take(&mut self.zoomed)
        {
            return;
        }
        match self.origin {
            Some(origin) => self.show(origin),
            None => self.move_focus(FocusMove::Back),
        }
    }
}
