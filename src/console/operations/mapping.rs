//! The mapping editor: which property each column of a family will feed, which columns are spread,
//! and which properties come from elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ratatui::widgets::StatefulWidget;
use strata_widgets::{Cursor, ListColumn, ListTable, Motion, text};

use super::chosen::ChosenTables;
use super::fill;
use crate::console::canvas::PaneCanvas;
use crate::console::content::TextField;
use crate::console::context::UiContext;
use crate::console::dialogs::{ChoiceList, PickerChoice, QuestionDialog};
use crate::console::effect::{Dialog, DialogOutcome, Effect};
use crate::console::keys::{DialogVerb, KeyScope};
use crate::console::link::{ConsoleReply, Fetch, MappingChoices};
use crate::model::names::{is_made, made, normalise};
use crate::model::ontology::{Mapping, Placement, Property};
use crate::model::review::SpreadChoice;
use crate::model::shaping::Shaping;

const COLUMNS: &[ListColumn] = &[
    ListColumn::text("Column").shrinks_to(16),
    ListColumn::text("Property").shrinks_to(16),
    ListColumn::text(""),
    ListColumn::text("Values").shrinks_to(10),
];
const WIDTH: u16 = 100;
const SAMPLES: usize = 6;

/// What the text being chosen is for.
enum ChoicePurpose {
    Property(String),
    Label,
    Amount { label: String },
    Filled,
    Source { property: String },
}

pub struct MappingEditor {
    /// All of one family, whose columns these are.
    targets: Vec<ChosenTables>,
    columns: Vec<String>,
    /// Those that the ObjectType has now.
    properties: Vec<Property>,
    note: String,
    /// Its mapping has only what the steward has chosen.
    chosen: MappingChoices,
    asked: bool,
    /// What comes of that, once the answer is in.
    outcome: Option<Result<(Mapping, Shaping), String>>,
    samples: BTreeMap<String, String>,
    marks: BTreeSet<String>,
    cursor: Cursor,
    chooser: Option<(ChoicePurpose, ChoiceList)>,
}

impl MappingEditor {
    pub fn new(targets: Vec<ChosenTables>, to: String, note: String, ui: UiContext) -> Self {
        let existing = ui.state.model.ontology.object_types.get(&to);
        let family = targets.first().map(|target| target.family.clone()).unwrap_or_default();
        Self {
            targets,
            columns: ui.family(&family).map(|row| row.columns.clone()).unwrap_or_default(),
            properties: existing.map(|existing| existing.properties.clone()).unwrap_or_default(),
            note,
            chosen: MappingChoices { family, to, ..MappingChoices::default() },
            asked: false,
            outcome: None,
            samples: BTreeMap::new(),
            marks: BTreeSet::new(),
            cursor: Cursor::default(),
            chooser: None,
        }
    }

    fn placed(&self) -> Option<&(Mapping, Shaping)> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    /// The printed columns, and then those that the shaping makes.
    fn rows(&self) -> Vec<&String> {
        let made = self
            .placed()
            .into_iter()
            .flat_map(|(mapping, _)| mapping.keys())
            .filter(|name| is_made(name));
        self.columns.iter().chain(made).collect()
    }

    fn column(&self) -> Option<String> {
        self.rows().get(self.cursor.selected()?).map(|column| (*column).clone())
    }

    /// Properties that no column feeds come first.
    fn choices(&self) -> Vec<PickerChoice> {
        let choices = self.properties.iter().map(|property| {
            let feeder = self.placed().and_then(|(mapping, shaping)| {
                mapping
                    .iter()
                    .find(|(_, fed)| **fed == property.name)
                    .map(|(column, _)| shaping.origin(column))
            });
            let remark = match &feeder {
                Some(column) => format!("{}, fed by {column}", property.value_type),
                None => format!("{}, free", property.value_type),
            };
            (feeder.is_some(), PickerChoice { name: property.name.clone(), remark })
        });
        choices.sorted_by_key(|(fed, _)| *fed).map(|(_, choice)| choice).collect()
    }

    fn ask(&mut self, purpose: ChoicePurpose) {
        self.chooser = Some((purpose, ChoiceList::new(self.choices(), normalise)));
    }

    fn take(&mut self, purpose: ChoicePurpose, text: String, ui: UiContext) {
        let MappingChoices { mapping, extras, .. } = &mut self.chosen;
        match purpose {
            ChoicePurpose::Label => return self.ask(ChoicePurpose::Amount { label: text }),
            ChoicePurpose::Filled => {
                let sources = ChoiceList::new(fill::sources(ui), str::to_owned);
                return self.chooser = Some((ChoicePurpose::Source { property: text }, sources));
            }
            ChoicePurpose::Amount { label } => {
                let marked = std::mem::take(&mut self.marks);
                mapping.retain(|column, fed| {
                    !marked.contains(column) && !is_made(column) && *fed != label && *fed != text
                });
                let columns = self
                    .columns
                    .iter()
                    .filter(|column| marked.contains(*column))
                    .cloned()
                    .collect();
                extras.spread = Some(SpreadChoice { columns, label, amount: text });
            }
            ChoicePurpose::Source { property } => {
                mapping.retain(|_, fed| *fed != property);
                extras.sources.insert(property, fill::source(text));
            }
            ChoicePurpose::Property(column) => self.assign(column, text),
        }
        self.asked = false;
    }

    /// No two columns may share a property, so a column that had this one takes the other's.
    fn assign(&mut self, column: String, property: String) {
        let now = self.placed().map(|(mapping, _)| mapping.clone()).unwrap_or_default();
        let holder = now.iter().find(|(other, fed)| **fed == property && **other != column);
        let swapped = holder
            .zip(now.get(&column))
            .map(|((other, _), former)| (other.clone(), former.clone()));
        let MappingChoices { mapping, extras, .. } = &mut self.chosen;
        mapping.retain(|_, fed| *fed != property);
        extras.spread.take_if(|spread| spread.columns.contains(&column));
        for (column, property) in swapped.into_iter().chain([(column, property)]) {
            let spread =
                extras.spread.iter_mut().flat_map(|spread| [&mut spread.label, &mut spread.amount]);
            let source = extras.sources.keys().find(|name| made(name) == column).cloned();
            match (spread.into_iter().find(|name| made(name) == column), source) {
                (Some(name), _) => *name = property,
                (_, Some(name)) => drop(
                    extras
                        .sources
                        .remove(&name)
                        .map(|source| extras.sources.insert(property, source)),
                ),
                _ => drop(mapping.insert(column, property)),
            }
        }
        self.cursor.step(Motion::Down);
    }

    fn question(&self) -> QuestionDialog {
        let MappingChoices { to, mapping, extras, .. } = &self.chosen;
        // What was shown is what is asked for, but for what the extras ask for themselves.
        let shown = self
            .placed()
            .into_iter()
            .flat_map(|(shown, _)| shown.clone())
            .filter(|(column, _)| !is_made(column));
        let mapping: Mapping = shown.chain(mapping.clone()).collect();
        let actions =
            self.targets.iter().map(|target| target.reassign(to, mapping.clone(), extras.clone()));
        QuestionDialog::decision(format!("Reassign to {to}?"), actions.collect(), &self.note)
            .about(self.targets.iter().map(|target| target.label.clone()))
    }
}

impl Dialog for MappingEditor {
    fn title(&self) -> String {
        match (self.chooser.as_ref().map(|(purpose, _)| purpose), &self.targets[..]) {
            (Some(ChoicePurpose::Property(column)), _) => {
                format!(
                    "Property for {}",
                    self.placed().map_or(column.clone(), |(_, shaping)| shaping.origin(column))
                )
            }
            (Some(ChoicePurpose::Label), _) => {
                "Property for the spread columns' headers".to_owned()
            }
            (Some(ChoicePurpose::Amount { .. }), _) => {
                "Property for the spread columns' amounts".to_owned()
            }
            (Some(ChoicePurpose::Filled), _) => "Property to fill".to_owned(),
            (Some(ChoicePurpose::Source { property }), _) => {
                format!("Pick a source for {property}, or type its value")
            }
            (None, [only]) => format!("{} → {}", only.label, self.chosen.to),
            (None, several) => format!("{} tables → {}", several.len(), self.chosen.to),
        }
    }

    fn scope(&self) -> KeyScope {
        if self.chooser.is_some() { KeyScope::Picker } else { KeyScope::Mapping }
    }

    fn act(&mut self, verb: DialogVerb, ui: UiContext) -> DialogOutcome {
        if let Some((purpose, chooser)) = self.chooser.take() {
            if let Some(text) = chooser.chosen().filter(|_| verb == DialogVerb::Proceed) {
                self.take(purpose, text, ui);
            }
            return DialogOutcome::Stay;
        }
        match (verb, self.column()) {
            (DialogVerb::Cancel, _) => return DialogOutcome::Close,
            (DialogVerb::Proceed, _) if self.placed().is_some() => {
                return DialogOutcome::Then(Effect::open(self.question()));
            }
            (DialogVerb::Spread, _) if self.marks.is_empty() => {
                return DialogOutcome::Then(Effect::Refuse(
                    "Mark the columns to spread with Space first.".to_owned(),
                ));
            }
            (DialogVerb::Spread, _) => self.ask(ChoicePurpose::Label),
            (DialogVerb::Constant, _) => self.ask(ChoicePurpose::Filled),
            (DialogVerb::Edit, Some(column)) => self.ask(ChoicePurpose::Property(column)),
            (DialogVerb::Mark, Some(column)) if !is_made(&column) => {
                self.marks = &self.marks ^ &BTreeSet::from([column]);
                self.cursor.step(Motion::Down);
            }
            _ => {}
        }
        DialogOutcome::Stay
    }

    fn step(&mut self, motion: Motion) {
        match &mut self.chooser {
            Some((_, chooser)) => chooser.step(motion),
            None => self.cursor.step(motion),
        }
    }

    fn field(&mut self) -> Option<&mut TextField> {
        self.chooser.as_mut().map(|(_, chooser)| chooser.field())
    }

    fn sync(&mut self, _ui: UiContext) -> Vec<Fetch> {
        self.cursor.resize(self.rows().len());
        if std::mem::replace(&mut self.asked, true) {
            return Vec::new();
        }
        let samples = self.samples.is_empty().then(|| Fetch::Family(self.chosen.family.clone()));
        samples.into_iter().chain([Fetch::Placement(Box::new(self.chosen.clone()))]).collect()
    }

    fn receive(&mut self, reply: &ConsoleReply) {
        match reply {
            ConsoleReply::Placement(chosen, outcome) if **chosen == self.chosen => {
                self.outcome = Some(outcome.clone().map(|placement| match placement {
                    Placement::Backing { mapping, shaping, .. } => (mapping, shaping),
                    Placement::Parked | Placement::RawOnly(_) => Default::default(),
                }));
            }
            ConsoleReply::Family(detail) if detail.family.id == self.chosen.family => {
                let columns = detail.family.columns.iter();
                self.samples = columns
                    .map(|column| (column.name.clone(), column.stats.gist(SAMPLES).join("; ")))
                    .collect();
            }
            _ => {}
        }
    }

    fn width(&self) -> u16 {
        WIDTH
    }

    fn height(&self, _width: u16, _ui: UiContext) -> u16 {
        let rows = text::cells(self.rows().len() + 1);
        self.chooser.as_ref().map_or(rows, |(_, chooser)| chooser.height() + 1)
    }

    fn draw(&mut self, canvas: &mut PaneCanvas) {
        let theme = canvas.ui.theme;
        if let Some((purpose, chooser)) = &mut self.chooser {
            let row = canvas.take(1);
            if let ChoicePurpose::Property(column) = purpose
                && let Some(values) = self.samples.get(column)
            {
                text::draw(
                    &vec![theme.muted("Values  "), theme.text(values)].into(),
                    row,
                    canvas.buf,
                );
            }
            return chooser.draw(canvas);
        }
        let (mapping, shaping) = match &self.outcome {
            Some(Ok(placed)) => placed,
            Some(Err(refusal)) => return canvas.explain(refusal),
            None => return canvas.explain("Loading…"),
        };
        let (rows, mut cursor) = (self.rows(), self.cursor);
        let cells = |row: usize| {
            let (column, property) = (rows[row], mapping.get(rows[row]));
            let name = match self.marks.contains(column) {
                true => theme.key(format!("● {column}")),
                false if is_made(column) => theme.strong(shaping.origin(column)),
                false => theme.text(column),
            };
            let is_new =
                property.is_some_and(|fed| self.properties.iter().all(|known| known.name != *fed));
            let place = match property {
                Some(property) => theme.accent(format!("→ {property}")),
                None if shaping.left_out.contains(column) => theme.muted("only raw"),
                None => theme.muted("spread"),
            };
            let values = self.samples.get(column).map_or("", String::as_str);
            vec![name, place, theme.good(if is_new { "new" } else { "" }), theme.muted(values)]
        };
        ListTable::new(theme, COLUMNS, cells).render(canvas.area, canvas.buf, &mut cursor);
        self.cursor = cursor;
    }
}
