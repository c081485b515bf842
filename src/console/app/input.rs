//! Keys, pastes and the mouse.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use itertools::Itertools;
use ratatui::layout::Position;
use strata_widgets::{Motion, text};

use super::{App, AppRequest, ClickTarget};
use crate::console::content::TextField;
use crate::console::dialogs::{PickerChoice, PickerDialog, ProseDialog};
use crate::console::effect::{Destination, DialogOutcome, Effect, KeyPlan};
use crate::console::keys::{self, AppVerb, DialogVerb, KeyBinding, KeyScope, ScreenVerb, Verb};
use crate::console::link::ConsoleCommand;
use crate::console::operations::source::SourceDialog;
use crate::console::phrases::count;
use crate::console::screens::{Pane, ScreenId};
use crate::model::activity::Level;
use crate::model::ids::TableId;
use crate::model::printout::Pointer;

const READ_ONLY: &str = "This console was started with --read-only, so it changes nothing.";
const NOT_PRINTED: &str = "Select a row, a table, a finding or an item to see where it is printed.";
const NO_PROVENANCE: &str =
    "To see where a row is printed, select its _table and _row too, and any _column.";

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                (self.notice, self.staged) = (None, false);
                self.key(key);
            }
            Event::Paste(pasted) => self.edit(|field| field.paste(&pasted)),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
        self.sync();
    }

    /// Where keys are looked up, the most particular first.
    pub(super) fn places(&self) -> Vec<KeyScope> {
        let mut places = match self.dialogs.last() {
            Some(dialog) => vec![dialog.place()],
            None if self.filter.is_some() => vec![KeyScope::Field],
            None if self.pane() == Pane::Editor => vec![KeyScope::Editor],
            None => {
                let demo = self.narration.as_ref().map(|_| KeyScope::Demo);
                demo.into_iter()
                    .chain([KeyScope::Screen(self.screen), KeyScope::Browsing])
                    .collect()
            }
        };
        places.push(KeyScope::Always);
        places
    }

    /// What help covers: all that can be pressed on this screen.
    fn help_places(&self) -> Vec<KeyScope> {
        let editor = (self.screen == ScreenId::Sql).then_some(KeyScope::Editor);
        let demo = self.narration.as_ref().map(|_| KeyScope::Demo);
        let shared = [KeyScope::Browsing, KeyScope::Source, KeyScope::Always];
        [KeyScope::Screen(self.screen)]
            .into_iter()
            .chain(editor)
            .chain(demo)
            .chain(shared)
            .collect()
    }

    fn key(&mut self, key: KeyEvent) {
        let places = self.places();
        let typing = matches!(
            places[0],
            KeyScope::Editor | KeyScope::Field | KeyScope::Picker | KeyScope::Path
        );
        if let Some(plain) = after_escape(key, typing) {
            self.key(KeyCode::Esc.into());
            self.sync();
            return self.key(plain);
        }
        let binding = keys::find(key, &places, self.pane());
        match binding.or_else(|| self.way_out_of_empty_editor(key, &places)) {
            Some(binding) => self.perform(binding),
            None => match key.code {
                KeyCode::Up if places[0] == KeyScope::Editor => self.content().step(Motion::Up),
                KeyCode::Down if places[0] == KeyScope::Editor => self.content().step(Motion::Down),
                _ => self.edit(|field| field.key(key)),
            },
        }
    }

    /// No statement starts with a digit, `?` or `q`, so those keep their usual meaning.
    fn way_out_of_empty_editor(
        &self,
        key: KeyEvent,
        places: &[KeyScope],
    ) -> Option<&'static KeyBinding> {
        let empty = places[0] == KeyScope::Editor && self.screens.sql.is_blank();
        keys::find(key, &[KeyScope::Browsing], Pane::Editor).filter(|binding| {
            empty
                && matches!(
                    binding.verb,
                    Verb::App(
                        AppVerb::Show(_) | AppVerb::Help | AppVerb::Quit | AppVerb::PreviousPane
                    )
                )
        })
    }

    /// Changes the text field that has the cursor, if one does.
    fn edit(&mut self, change: impl FnOnce(&mut TextField)) {
        if let Some(dialog) = self.dialogs.last_mut() {
            dialog.field().map(change);
        } else if let Some(field) = &mut self.filter {
            change(field);
            let typed = field.text();
            self.set_filter(typed);
        } else if self.pane() == Pane::Editor {
            change(self.screens.sql.field());
        }
    }

    fn set_filter(&mut self, filter: String) {
        if let Some(arrangement) = self.content().arrangement() {
            arrangement.filter = filter;
        }
    }

    fn perform(&mut self, binding: &KeyBinding) {
        match binding.verb {
            Verb::Move(motion) => match self.dialogs.last_mut() {
                Some(dialog) => dialog.step(motion),
                None => self.content().step(motion),
            },
            Verb::Dialog(_) if binding.changes && self.read_only => {
                self.notify(Level::Warning, READ_ONLY)
            }
            Verb::Dialog(verb) => self.answer(verb),
            Verb::App(verb) => match self.obstacle(verb) {
                Some(reason) => self.notify(Level::Warning, reason),
                None => self.operate(verb),
            },
            Verb::Screen(verb) => match self.plan(verb, binding.changes) {
                Err(reason) => self.notify(Level::Warning, reason),
                Ok(Effect::Adjust) => {
                    let pane = self.pane();
                    let effect = self.current().adjust(verb, pane);
                    effect.into_iter().for_each(|effect| self.apply(effect));
                }
                Ok(effect) => self.apply(effect),
            },
        }
    }

    pub(super) fn plan(&mut self, verb: ScreenVerb, changes: bool) -> KeyPlan {
        if changes && self.read_only {
            return Err(READ_ONLY);
        }
        let pane = self.pane();
        self.screens.get(self.screen).plan(verb, pane, self.display.ui())
    }

    fn answer(&mut self, verb: DialogVerb) {
        let Some(dialog) = self.dialogs.last_mut() else {
            self.filter = None;
            if verb == DialogVerb::Cancel {
                self.set_filter(String::new());
            }
            return;
        };
        if !dialog.offers(verb) {
            return;
        }
        match dialog.act(verb, self.display.ui()) {
            DialogOutcome::Stay => {}
            DialogOutcome::Close => drop(self.dialogs.pop()),
            DialogOutcome::Then(effect) => {
                match effect {
                    Effect::Open(_) | Effect::Refuse(_) => {}
                    Effect::Send(_) => self.dialogs.retain(|dialog| dialog.stays()),
                    _ => self.dialogs.clear(),
                }
                self.apply(effect);
            }
        }
    }

    /// Why a key that works on every screen does not work in this pane.
    pub(super) fn obstacle(&mut self, verb: AppVerb) -> Option<&'static str> {
        match verb {
            AppVerb::Source | AppVerb::OpenFile if self.pointer().is_none() => {
                return Some(if self.screen == ScreenId::Sql {
                    NO_PROVENANCE
                } else {
                    NOT_PRINTED
                });
            }
            AppVerb::Table if self.table().is_none() => {
                return Some("What is selected is in no one table.");
            }
            AppVerb::Switch if self.knowledgebases.is_empty() => {
                return Some("There is no other knowledgebase here.");
            }
            _ => {}
        }
        let pane = self.pane();
        let content = self.screens.get(self.screen).content(pane);
        match verb {
            AppVerb::Filter if content.arrangement().is_none() => {
                Some("Only a list can be filtered.")
            }
            AppVerb::Sort | AppVerb::Reverse
                if !content.arrangement().is_some_and(|a| a.can_sort()) =>
            {
                Some("This pane has one fixed order.")
            }
            AppVerb::Inspect | AppVerb::Copy if content.record(self.display.ui()).is_none() => {
                Some("No row is selected in this pane.")
            }
            _ => None,
        }
    }

    fn table(&mut self) -> Option<TableId> {
        match self.pointer()? {
            Pointer::Row { table, .. } | Pointer::Table { table, .. } => Some(table),
            Pointer::Family(..) | Pointer::Within(..) | Pointer::Named(..) => None,
        }
    }

    fn operate(&mut self, verb: AppVerb) {
        let (pane, ui) = (self.pane(), self.display.ui());
        let content = self.screens.get(self.screen).content(pane);
        match verb {
            AppVerb::Show(screen) => self.show(screen),
            AppVerb::NextPane => self.cycle(true),
            AppVerb::PreviousPane => self.cycle(false),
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
                self.notify(Level::Info, format!("Sent {size} to the terminal's clipboard."));
                self.requests.push(AppRequest::Copy(copied));
            }
            AppVerb::Source => self
                .pointer()
                .into_iter()
                .for_each(|at| self.apply(Effect::open(SourceDialog::new(at)))),
            AppVerb::OpenFile => {
                let pointer = self.pointer();
                self.send(pointer.map(ConsoleCommand::OpenFile));
            }
            AppVerb::Table => {
                let table = self.table().map(Destination::Table);
                self.apply(Effect::Show(ScreenId::Documents, table));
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
                self.apply(Effect::open(ProseDialog::help(
                    &self.help_places(),
                    self.read_only,
                    ui.theme,
                )));
            }
            AppVerb::Quit => self.requests.push(AppRequest::Quit),
        }
    }

    fn cycle(&mut self, forward: bool) {
        let panes = self.panes();
        let at = panes.iter().position(|pane| *pane == self.pane()).unwrap_or(0);
        let step = if forward { 1 } else { panes.len() - 1 };
        self.focus_on(panes[(at + step) % panes.len()]);
    }

    /// Undoes the innermost thing that the user has entered.
    fn back(&mut self) {
        let filter = self.content().arrangement().map(|a| std::mem::take(&mut a.filter));
        if filter.is_some_and(|filter| !filter.is_empty())
            || self.current().unmark()
            || std::mem::take(&mut self.zoomed)
        {
            return;
        }
        match self.origin {
            Some(origin) => self.show(origin),
            // Its first pane is the editor, which Esc is for leaving.
            None if self.screen == ScreenId::Sql => {}
            None => self.focus_on_first(),
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let motion = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => None,
            MouseEventKind::ScrollUp => Some(Motion::Up),
            MouseEventKind::ScrollDown => Some(Motion::Down),
            MouseEventKind::ScrollLeft => Some(Motion::Left),
            MouseEventKind::ScrollRight => Some(Motion::Right),
            _ => return,
        };
        if let Some(dialog) = self.dialogs.last_mut() {
            return match motion {
                Some(motion) => dialog.step(motion),
                None => dialog.click(position),
            };
        }
        let target = self.targets.iter().rfind(|(area, _)| area.contains(position));
        match (target.map(|(_, target)| *target), motion) {
            (Some(ClickTarget::Screen(screen)), None) => self.show(screen),
            (Some(ClickTarget::Pane(pane)), None) => {
                self.focus_on(pane);
                self.content().click(position);
            }
            (Some(ClickTarget::Pane(pane)), Some(motion)) if pane != Pane::Editor => {
                self.current().content(pane).step(motion);
            }
            _ => {}
        }
    }
}

/// Esc and a key in quick succession arrive as that key with Alt. A text field's word motions are
/// the only Alt keys with a meaning, so any other is taken apart again.
fn after_escape(key: KeyEvent, typing: bool) -> Option<KeyEvent> {
    let fused = key.modifiers.contains(KeyModifiers::ALT)
        && matches!(key.code, KeyCode::Char(c) if !(typing && "bfd".contains(c)));
    fused.then(|| KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT))
}
