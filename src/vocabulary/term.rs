//! The kinds of word that a pack can list, and the questions that readers ask of them.

use serde::{Deserialize, Serialize};

use super::{fold, with_current, words};

/// A key of a pack's `[words]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    // Rows that are worked out from others.
    Total,
    /// `grand` and `all`, which leave a total's label a total's.
    TotalQualifier,
    Average,
    Carried,
    /// Opens the label of a row that is a part of the one above.
    OfWhich,
    /// Heads a column that compares its neighbours.
    Change,

    // Cells.
    Missing,
    Ditto,
    /// A letter after a statistic: `p` for provisional.
    Flag,
    Credit,
    Debit,
    Thousand,
    Million,
    Billion,
    Per,
    /// Short for `per annum`.
    Yearly,
    /// The ending of `1st`.
    OrdinalEnding,

    // Headers.
    /// Heads identifiers, whose digits count nothing.
    Code,
    Date,
    /// Heads remarks, which hold for one row only.
    Remark,
    /// The `Column` of `Column 2`.
    Column,

    // Time.
    Year,
    FiscalYear,
    Quarter,
    Month,
    Week,
    /// Beside it, `12 months` is a length of time and not a point in it.
    Length,
    /// Words a period, and so names no measure.
    PeriodWording,
    /// How firm the figures of a period are: `actual`, `forecast`.
    Status,
    /// May stand in the name of one band of an ordered series: `Over 2`, `2 or less`.
    Bound,

    // The text around tables.
    /// Opens a numbered title: `Table 3`.
    Caption,
    Figure,
    Continued,
    /// Points from a sentence to the table after it.
    Below,
    /// Opens a footnote or a source line.
    Note,
    /// The title of a contents page or an index.
    Contents,
    /// Heads the references on such a page.
    Reference,
    /// What a spreadsheet program calls a new sheet.
    Sheet,
    /// What a program calls a document that has no title.
    Untitled,

    // Running text.
    /// A small word with which no phrase ends.
    Link,
    /// No word by itself, so a line that starts with it finishes the line before.
    Ending,
    /// Keeps a hyphen after it.
    Prefix,
    /// Keeps a hyphen before it.
    Suffix,

    // What a title says of its amounts, and a document of itself.
    /// Leads to the date for which a table holds: `effective`, `as at`.
    AsOf,
    /// Leads to a date that is not the table's: `printed`, `hired before`.
    OtherDate,
    /// Names a year that need not start in January: `fiscal`.
    Fiscal,
    /// What is paid for a span of time. After it, `Monthly` in a title is a basis.
    Rate,
    /// Takes some amounts out of a stated scale.
    Except,
    /// A kind of document that has parties and a term.
    Contract,
    Between,
    And,
    /// Joins the two ends of a span of dates.
    Until,
    /// A document's way to speak of itself: `this agreement`.
    Itself,
    InForce,
    Expires,
    /// Marks the name of a body that speaks for employees.
    Union,
    /// Employees, as the unnamed side of a contract.
    Staff,
    /// Marks the name of any other organisation.
    Organisation,
    /// Ends a company's name.
    LegalForm,

    // Modelling.
    /// Only joins the other words of a header.
    Filler,
    /// Says what sort of value a column holds, and not what it is about.
    Generic,
    /// A value that columns of any meaning have.
    Commonplace,
    /// Could stand in the title of any table.
    Boilerplate,
    /// Titles amounts that are added to others, and so are of another kind.
    Addition,
    /// Heads identifiers or counts, as its values show.
    Number,
    /// Ends the name of an identifier.
    Identifier,
    /// A thing that is known by a number: `invoice`.
    Numbered,
    /// Small numbers under it rank or locate a row, and adding them up would mean nothing.
    Position,
    /// Ends the name of a column that says when.
    Time,
    /// Ends the name of a column of free text.
    Prose,
    /// A measure of any subject may be called by it.
    Vague,
    /// Says what a measure is counted in.
    Unit,
    /// Numbers a part of a document, and says nothing of what is in it.
    Division,
    /// Ends a heading's subject, as in `Fees for night work`.
    Qualifier,
    /// Makes a sentence a rule, and no account of its table.
    Obligation,
    /// Makes a heading a sentence.
    Verb,
    /// A long name is cut before it.
    ClauseOpener,

    // Pay. The rules that use these run only on tables that show a `PaySign`.
    PaySign,
    /// Says that amounts are pay.
    Pay,
    /// Names amounts only if no other noun does, since it often belongs to another: `pay point`.
    WeakMeasure,
    /// The rank that a key leaves out: `Officer Level 2` is `Officer 2`.
    Level,
    /// A place on a scale.
    Rank,
    /// A rank that can name a scale by itself: `Level 2`.
    BareRank,
    /// A rank that adds nothing after an abbreviation: `TO Level 2` is `TO 2`.
    SilentRank,
    /// Heads the column that classifies.
    Classification,
    /// A rank that as often heads something else.
    LooseRank,
    /// A place within a grade.
    Step,
    Age,
    /// May stand beside a step's word without making it a name.
    StepFiller,
    /// Heads the classification that is shared with other employers.
    Standard,
    /// Heads a column that groups classifications, or gives them local names.
    Local,
    /// Marks a condition on moving up a scale.
    Barrier,
    /// The day on which an agreement takes effect.
    Commencement,
    /// Stands for commencement unless another column names it outright.
    FirstEvent,
    /// An event that can mean nothing but a period.
    Milestone,
    Anniversary,
    Increase,
    Agreement,
    Prior,
    /// `current` and `existing`.
    Standing,
    After,
    /// Offers another day: `on commencement, or 12 weeks after`.
    Alternative,
}

impl Term {
    pub(super) fn bit(self) -> u128 {
        1 << self as u32
    }

    /// Whether the whole of `text` is listed, whatever its case and accents.
    pub fn is(self, text: &str) -> bool {
        with_current(|known| {
            text.len() <= known.longest
                && known.wholes.get(&*fold(text)).is_some_and(|terms| terms & self.bit() != 0)
        })
    }

    /// Whether a listed word or phrase stands anywhere in `text`.
    pub fn is_in(self, text: &str) -> bool {
        let mut rest = words(text);
        std::iter::from_fn(|| Some((rest.next()?, rest.clone())))
            .any(|(first, rest)| self.starts_at(first, rest))
    }

    /// Whether `text` starts with a listed word or phrase.
    pub fn opens(self, text: &str) -> bool {
        let mut rest = words(text);
        rest.next().is_some_and(|first| self.starts_at(first, rest))
    }

    fn starts_at<'t>(self, first: &str, rest: impl Iterator<Item = &'t str> + Clone) -> bool {
        let goes_on = |tail: &[String]| {
            let mut rest = rest.clone();
            tail.iter().all(|word| rest.next().is_some_and(|next| fold(next) == **word))
        };
        with_current(|known| {
            let mut phrases = known.phrases.get(&*fold(first)).into_iter().flatten();
            phrases.any(|(term, tail)| *term == self && goes_on(tail))
        })
    }
}
