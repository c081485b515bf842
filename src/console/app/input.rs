//! Keys, pastes and the mouse.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;
use strata_widgets::Motion;

use super::App;
use crate::console::content::TextField;
use crate::console::effect::{DialogOutcome, Effect, KeyPlan};
use crate::console::host::FocusMove;
use crate::console::keys::{BindingIndex, DialogVerb, KeyBinding, KeyScope, Verb};
use crate::model::activity::Severity;

const READ_ONLY: &str = "This console was started with --read-only, so it changes nothing.";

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

    fn key(&mut self, key: KeyEvent) {
        let scope = self.scope();
        let typing =
            matches!(scope, KeyScope::Editor | KeyScope::Field | KeyScope::Picker | KeyScope::Path);
        if let Some(plain) = after_escape(key, typing) {
            self.key(KeyCode::Esc.into());
            self.sync();
            return self.key(plain);
        }
        let mut bindings = self.bindings().into_iter().chain(self.ways_out_of_editor());
        match (bindings.find(|binding| binding.answers(key)), key.code) {
            (Some(binding), _) => self.perform(binding),
            (None, KeyCode::Up) if scope == KeyScope::Editor => self.content().step(Motion::Up),
            (None, KeyCode::Down) if scope == KeyScope::Editor => self.content().step(Motion::Down),
            (None, _) => self.edit(|field| field.key(key)),
        }
    }

    /// Changes the text field that has the cursor, if one does.
    fn edit(&mut self, edit: impl FnOnce(&mut TextField)) {
        if let Some(dialog) = self.dialogs.last_mut() {
            dialog.field().map(edit);
        } else if let Some(field) = &mut self.filter {
            edit(field);
            let typed = field.text();
            self.set_filter(typed);
        } else if let Some(field) = self.content().field() {
            edit(field);
        }
    }

    fn set_filter(&mut self, filter: String) {
        if let Some(arrangement) = self.content().arrangement() {
            arrangement.filter = filter;
        }
    }

    fn perform(&mut self, binding: KeyBinding) {
        match binding.verb {
            Verb::Move(motion) => match self.dialogs.last_mut() {
                Some(dialog) => dialog.step(motion),
                None => self.content().step(motion),
            },
            Verb::Dialog(_) if binding.changes && self.read_only => {
                self.notify(Severity::Warning, READ_ONLY)
            }
            Verb::Dialog(verb) => self.answer(verb),
            Verb::App(verb) => match self.obstacle(verb) {
                Some(reason) => self.notify(Severity::Warning, reason),
                None => self.operate(verb),
            },
            Verb::Screen(key) => match self.plan(key, binding.changes) {
                Err(reason) => self.notify(Severity::Warning, reason),
                Ok(Effect::Adjust) => {
                    let effect = self.screens[self.current].adjust(key, self.display.ui());
                    effect.into_iter().for_each(|effect| self.apply(effect));
                }
                Ok(effect) => self.apply(effect),
            },
        }
    }

    pub(super) fn plan(&self, key: BindingIndex, changes: bool) -> KeyPlan {
        if changes && self.read_only {
            return Err(READ_ONLY);
        }
        self.screen().plan(key, self.display.ui())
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
        match (motion, self.tabs.iter().position(|tab| tab.contains(position))) {
            (None, Some(screen)) => self.show(screen),
            (None, None) => {
                self.move_focus(FocusMove::At(position));
                if let Some(content) = self.screens[self.current].content_at(position) {
                    content.click(position);
                }
            }
            (Some(motion), _) => {
                // In an editor, a motion could replace the text with an earlier statement.
                if let Some(content) = self.screens[self.current].content_at(position)
                    && content.field().is_none()
                {
                    content.step(motion);
                }
            }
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
