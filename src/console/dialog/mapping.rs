//! The mapping editor: which property each column of a family will feed.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::widgets::StatefulWidget;
use strata_widgets::{Column, Cursor, Motion, Table, text};

use super::picker::{Choice, Chooser};
use super::{Dialog, Question, Step};
use crate::console::effect::Effect;
use crate::console::keys::{DialogVerb, Place};
use crate::console::link::{Fetch, Reply};
use crate::console::look::{Canvas, Look};
use crate::console::parts::Field;
use crate::model::listing::FamilyRow;
use crate::model::names::normalise;
use crate::model::ontology::{Mapping, Property};
use crate::model::review::{Action, Extras};

const COLUMNS: &[Column] = &[
    Column::text("Column").shrinks_to(16),
    Column::text("Property").shrinks_to(16),
    Column::text(""),
    Column::text("Values").shrinks_to(10),
];
const WIDTH: u16 = 100;
const SAMPLES: usize = 6;

pub struct MappingEditor {
    family: FamilyRow,
    to: String,
    /// Those that the ObjectType has now.
    properties: Vec<Property>,
    note: String,
    /// None until the suggested mapping arrives.
    mapping: Option<Mapping>,
    samples: BTreeMap<String, String>,
    cursor: Cursor,
    /// Open while one column's property is being chosen.
    chooser: Option<Chooser>,
}

impl MappingEditor {
    pub fn new(family: FamilyRow, to: String, note: String, look: Look) -> Self {
        let existing = look.state.model.ontology.object_types.get(&to);
        let properties = existing.map(|existing| existing.properties.clone()).unwrap_or_default();
        let mut cursor = Cursor::default();
        cursor.resize(family.columns.len());
        let samples = BTreeMap::new();
        Self { family, to, properties, note, mapping: None, samples, cursor, chooser: None }
    }

    fn column(&self) -> Option<&String> {
        self.family.columns.get(self.cursor.selected()?)
    }

    /// Properties that no column feeds come first.
    fn choices(&self, mapping: &Mapping) -> Vec<Choice> {
        let choices = self.properties.iter().map(|property| {
            let feeder = mapping.iter().find(|(_, fed)| **fed == property.name);
            let remark = match feeder {
                Some((column, _)) => format!("{}, fed by {column}", property.value_type),
                None => format!("{}, free", property.value_type),
            };
            (feeder.is_some(), Choice { name: property.name.clone(), remark })
        });
        choices.sorted_by_key(|(fed, _)| *fed).map(|(_, choice)| choice).collect()
    }

    /// No two columns may share a property, so a column that had this one takes the other's.
    fn assign(&mut self, property: String) -> Option<()> {
        let column = self.column()?.clone();
        let mapping = self.mapping.as_mut()?;
        let former = mapping.get(&column).unwrap_or(&column).clone();
        if let Some(taken) = mapping.values_mut().find(|fed| **fed == property) {
            *taken = former;
        }
        mapping.insert(column, property);
        self.cursor.step(Motion::Down);
        Some(())
    }

    fn question(&self, mapping: &Mapping) -> Question {
        let (family, to) = (self.family.id.clone(), self.to.clone());
        let action =
            Action::Reassign { family, to, mapping: mapping.clone(), extras: Extras::default() };
        let renamed = mapping.iter().filter(|(column, property)| column != property);
        let renamed =
            renamed.map(|(column, property)| format!("{column} → {property}")).collect_vec();
        Question::decision(format!("Reassign to {}?", self.to), vec![action], &self.note)
            .about(renamed.into_iter())
            .means(format!("The rows of {} will show in {}.", self.family.label, self.to))
    }
}

impl Dialog for MappingEditor {
    fn title(&self) -> String {
        match self.column().filter(|_| self.chooser.is_some()) {
            Some(column) => format!("Property for {column}"),
            None => format!("{} → {}", self.family.label, self.to),
        }
    }

    fn place(&self) -> Place {
        if self.chooser.is_some() { Place::Picker } else { Place::Mapping }
    }

    fn act(&mut self, verb: DialogVerb, _look: Look) -> Step {
        if let Some(chooser) = self.chooser.take() {
            if let Some(property) = chooser.chosen().filter(|_| verb == DialogVerb::Proceed) {
                self.assign(property);
            }
            return Step::Stay;
        }
        match (verb, &self.mapping) {
            (DialogVerb::Cancel, _) => Step::Close,
            (_, None) => Step::Stay,
            (DialogVerb::Proceed, Some(mapping)) => {
                Step::Then(Effect::open(self.question(mapping)))
            }
            (DialogVerb::Edit, Some(mapping)) => {
                self.chooser = Some(Chooser::new(self.choices(mapping), normalise));
                Step::Stay
            }
        }
    }

    fn step(&mut self, motion: Motion) {
        match &mut self.chooser {
            Some(chooser) => chooser.step(motion),
            None => self.cursor.step(motion),
        }
    }

    fn field(&mut self) -> Option<&mut Field> {
        self.chooser.as_mut().map(Chooser::field)
    }

    fn needs(&self) -> Vec<Fetch> {
        let family = self.family.id.clone();
        vec![Fetch::Family(family.clone()), Fetch::Mapping { family, to: self.to.clone() }]
    }

    fn receive(&mut self, reply: &Reply) {
        match reply {
            Reply::Mapping { family, to, mapping }
                if *family == self.family.id && *to == self.to =>
            {
                self.mapping.get_or_insert_with(|| mapping.clone());
            }
            Reply::Family(detail) if detail.family.id == self.family.id => {
                for column in &detail.family.columns {
                    let values = column.stats.sample.values().take(SAMPLES).join("; ");
                    self.samples.insert(column.name.clone(), values);
                }
            }
            _ => {}
        }
    }

    fn width(&self) -> u16 {
        WIDTH
    }

    fn height(&self, _width: u16, _look: Look) -> u16 {
        let rows = text::cells(self.family.columns.len() + 1);
        self.chooser.as_ref().map_or(rows, |chooser| chooser.height() + 1)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let theme = canvas.look.theme;
        let samples = |column: &String| self.samples.get(column).map_or("", String::as_str);
        let values = self.column().map_or("", samples);
        if let Some(chooser) = &mut self.chooser {
            let row = canvas.take(1);
            text::draw(&vec![theme.muted("Values  "), theme.text(values)].into(), row, canvas.buf);
            return chooser.draw(canvas);
        }
        let Some(mapping) = &self.mapping else { return canvas.explain("Loading…") };
        let cells = |row: usize| {
            let column = &self.family.columns[row];
            let property = mapping.get(column).unwrap_or(column);
            let exists = self.properties.iter().any(|existing| existing.name == *property);
            let novelty = theme.good(if exists { "" } else { "new" });
            let property = theme.accent(format!("→ {property}"));
            vec![theme.text(column), property, novelty, theme.muted(samples(column))]
        };
        Table::new(theme, COLUMNS, cells).render(canvas.area, canvas.buf, &mut self.cursor);
    }
}
