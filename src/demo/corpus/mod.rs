//! The demo's documents: PDF agreements of invented employers, the same for the same seed.
//!
//! Each has a salary scale in one of five wordings, and seven of eighteen other tables.

mod content;
mod employer;
mod font;
mod typeset;

use chrono::Datelike;
use fastrand::Rng;
use heck::ToKebabCase;
use itertools::Itertools;

use self::content::{Clause, Content, Scale, Topic};
use self::employer::{Employer, Table};
use self::typeset::{Colour, Cover, Section};

const AGREEMENTS: usize = 40;
/// The first this many bring every shape, so that the rest attach with no advisor call.
pub const NOVEL_AGREEMENTS: usize = 28;
/// An agreement's tables besides its salary scale.
const TOPICS: usize = 7;
const ACCENTS: [Colour; 5] = [
    [0.09, 0.25, 0.45],
    [0.05, 0.38, 0.36],
    [0.47, 0.13, 0.18],
    [0.29, 0.2, 0.48],
    [0.2, 0.35, 0.16],
];

#[derive(Debug)]
pub struct Agreement {
    pub file_name: String,
    pub pdf: Vec<u8>,
    /// The number in each cell that has one. `12.5%` is 12.5.
    pub numbers: Vec<f64>,
}

/// Forty agreements with 320 tables in 23 shapes, all of which are in the first 28.
pub fn first_wave(seed: u64) -> Vec<Agreement> {
    let content = Content::load();
    let mut author = Author::new(&content, seed);
    let agreement = |(index, scale)| {
        let known = &content.topics[..known_topics(index, content.topics.len())];
        author.write(index, scale, known.last(), known)
    };
    // The first wording is the commonest, so that the model takes its names.
    let scales = content.scales.iter().take(1).chain(&content.scales).cycle();
    scales.take(AGREEMENTS).enumerate().map(agreement).collect()
}

/// Four more agreements, each with one table that has drifted from the first wave's shapes: by a
/// renamed, a missing, a retyped and an added column, in that order.
pub fn second_wave(seed: u64) -> Vec<Agreement> {
    let content = Content::load();
    let mut author = Author::new(&content, seed);
    let drifted = content.scales.iter().zip(content.drifted_topics.iter().map(Some));
    let plans = [(&content.drifted_scale, None)].into_iter().chain(drifted).zip(AGREEMENTS..);
    plans
        .map(|((scale, topic), index)| author.write(index, scale, topic, &content.topics))
        .collect()
}

/// How many topics have appeared by the agreement at `index`. They arrive one at a time.
fn known_topics(index: usize, all: usize) -> usize {
    all.min(TOPICS + index * (all - TOPICS) / (NOVEL_AGREEMENTS - 1))
}

struct Author<'a> {
    content: &'a Content,
    employers: Vec<Employer>,
    rng: Rng,
}

impl<'a> Author<'a> {
    fn new(content: &'a Content, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut places = content.places.iter().collect_vec();
        rng.shuffle(&mut places);
        let names = places.into_iter().zip(content.trades.iter().cycle());
        let employers =
            names.map(|(place, trade)| Employer::new(format!("{place} {trade}"), &mut rng));
        Self { content, employers: employers.collect(), rng }
    }

    /// The agreement of the employer at `index`, with the `required` topic and others of `topics`.
    fn write(
        &mut self,
        index: usize,
        scale: &Scale,
        required: Option<&Topic>,
        topics: &[Topic],
    ) -> Agreement {
        let Self { content, employers, rng } = self;
        let employer = &employers[index];
        let mut others = topics.iter().collect_vec();
        rng.shuffle(&mut others);
        let topics = required.into_iter().chain(others).unique_by(|topic| &topic.clause.heading);
        let topics = topics.take(TOPICS).sorted_by_key(|topic| &topic.clause.heading);

        let section = |clause, table| section(clause, table, employer);
        let mut sections = content.opening.iter().map(|clause| section(clause, None)).collect_vec();
        sections.push(section(&content.salaries, Some(employer.salaries(scale))));
        sections
            .extend(topics.map(|topic| section(&topic.clause, Some(employer.table(topic, rng)))));
        sections.extend(content.closing.iter().map(|clause| section(clause, None)));
        Agreement {
            file_name: format!("{}.pdf", employer.name.to_kebab_case()),
            pdf: typeset::typeset(&cover(employer), &sections, ACCENTS[rng.usize(..ACCENTS.len())]),
            numbers: (sections.iter().flat_map(|section| &section.table))
                .flat_map(|table| table.rows.iter().flatten())
                .filter_map(|cell| employer::number(cell))
                .collect(),
        }
    }
}

fn section(clause: &Clause, table: Option<Table>, employer: &Employer) -> Section {
    let start = employer.start.format("%-d %B %Y").to_string();
    let fill =
        |text: &String| text.replace("{employer}", &employer.name).replace("{start}", &start);
    Section {
        heading: clause.heading.clone(),
        paragraphs: clause.text.iter().map(fill).collect(),
        table,
    }
}

fn cover(employer: &Employer) -> Cover {
    let year = employer.start.year();
    Cover {
        employer: employer.name.clone(),
        title: format!("Enterprise Agreement {year}-{}", year + 3),
        notes: vec![
            format!("The pay and conditions agreed between {} and its employees.", employer.name),
            "Generated by Strata for its demo. The employer and every figure are invented."
                .to_owned(),
        ],
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::advisor::{Advisor, Rules, match_columns};
    use crate::config::MatchSettings;
    use crate::model::family::Family;
    use crate::model::grid::SourceKind;
    use crate::model::ids::FamilyId;
    use crate::model::ontology::Ontology;
    use crate::model::proposal::Brief;
    use crate::model::table::Reading;
    use crate::{extract, tidy};

    fn read(agreements: &[Agreement]) -> Vec<Reading> {
        let extract =
            |one: &Agreement| extract::read(&one.file_name, one.pdf.clone(), true, &|_| {});
        agreements.iter().map(|one| tidy::tidy(extract(one).unwrap())).collect()
    }

    fn families(readings: &[Reading]) -> BTreeMap<FamilyId, Family> {
        let mut all = BTreeMap::<FamilyId, Family>::new();
        for one in readings
            .iter()
            .flat_map(|r| Family::of_document(&Default::default(), &r.tables, SourceKind::Pdf))
        {
            all.entry(one.id.clone()).and_modify(|known| known.merge(&one)).or_insert(one);
        }
        all
    }

    fn assert_every_number_is_read(agreements: &[Agreement], readings: &[Reading]) {
        for (agreement, reading) in agreements.iter().zip(readings) {
            let columns = reading.tables.iter().flat_map(|table| &table.columns);
            let values = columns.flat_map(|column| column.values.iter());
            let found = values.filter_map(|value| value.parse().ok()).counts_by(f64::to_bits);
            assert!(agreement.numbers.len() > 60 && reading.diagnostics.is_empty());
            for (number, times) in agreement.numbers.iter().copied().counts_by(f64::to_bits) {
                let (name, shown) = (&agreement.file_name, f64::from_bits(number));
                assert!(found.get(&number) >= Some(&times), "{shown} is lost from {name}");
            }
        }
    }

    #[test]
    fn the_first_wave_reads_as_320_tables_in_23_families_with_every_number() {
        for seed in [0, 42] {
            let agreements = first_wave(seed);
            let readings = read(&agreements);
            assert_eq!(readings.iter().map(|reading| reading.tables.len()).collect_vec(), [8; 40]);
            assert_eq!((families(&readings[..28]).len(), families(&readings).len()), (23, 23));
            assert_every_number_is_read(&agreements, &readings);
        }
    }

    #[test]
    fn each_agreement_of_the_second_wave_brings_one_new_family() {
        let (known, agreements) = (families(&read(&first_wave(1))), second_wave(1));
        let readings = read(&agreements);
        let new = |reading: &Reading| {
            reading.tables.iter().filter(|table| !known.contains_key(&table.family())).count()
        };
        assert_eq!(readings.iter().map(new).collect_vec(), [1; 4]);
        assert_every_number_is_read(&agreements, &readings);
    }

    #[tokio::test]
    async fn rules_model_every_family_and_gather_the_salary_scales() {
        let (rules, families) = (Rules::default(), families(&read(&first_wave(2))));
        let matching = match_columns(&rules, &families, None, &[], MatchSettings::default());
        let verdicts = matching.await.unwrap().verdicts;
        let matches = verdicts.into_iter().flat_map(|verdict| verdict.matches).collect_vec();
        let (novel, ontology) = (&families.values().collect_vec(), &Ontology::default());
        let brief = Brief { novel, families: &families, matches: &matches, ontology };
        let proposal = rules.propose(brief).await.unwrap().proposal;
        assert_eq!(proposal.raw_only, []);
        let salary = proposal.object_types.iter().find(|one| one.name == "Salary").unwrap();
        assert_eq!(salary.backing_families.len(), 5);
        for name in ["classification_key", "period_months", "salary"] {
            let property = salary.properties.iter().find(|property| property.name == name);
            assert_eq!(property.map(|property| property.columns.len()), Some(5), "{name}");
        }
    }

    #[test]
    fn a_seed_decides_every_byte() {
        let bytes = |seed| second_wave(seed).into_iter().map(|one| one.pdf).collect_vec();
        assert!(bytes(1) == bytes(1) && bytes(1) != bytes(2));
    }

    #[test]
    fn every_agreement_has_a_name_of_its_own() {
        let all = first_wave(1).into_iter().chain(second_wave(1));
        assert_eq!(all.map(|agreement| agreement.file_name).unique().count(), 44);
    }
}
