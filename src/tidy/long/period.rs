//! Periods as headers and captions word them.

use chrono::NaiveDate;
use itertools::Itertools;

use crate::tidy::text::{is_one_of, mentions, words};
use crate::tidy::values::date::{self, Moment, Order};
use crate::tidy::values::{Habits, YEARS};

const COMMENCEMENT: &[&str] =
    &["commencement", "commencing", "commence", "commences", "commenced", "commencment"];
/// Pairs of words that name the day on which an agreement takes effect.
const START_PHRASES: &[[&str; 2]] = &[
    ["start", "of"],
    ["start", "date"],
    ["agreement", "start"],
    ["of", "effect"],
    ["takes", "effect"],
    ["into", "effect"],
    ["into", "operation"],
    ["effective", "date"],
    ["of", "operation"],
    ["operative", "date"],
];
/// Events that stand for commencement unless another column names it outright.
const FIRST_EVENTS: &[&str] = &[
    "lodgement",
    "lodgment",
    "approval",
    "certification",
    "ratification",
    "signing",
    "initial",
    "new",
];
const PRIOR: &[&str] = &["prior", "before", "pre", "preceding"];
const STANDING: &[&str] = &["current", "existing", "old", "previous", "former", "present"];
const PAY: &[&str] = &["salary", "salaries", "pay", "rates", "wage", "wages"];
/// Beside these words, `12 months` is a length of time and not a point in it.
const LENGTH_WORDS: &[&str] = &[
    "service",
    "experience",
    "age",
    "aged",
    "over",
    "under",
    "than",
    "less",
    "more",
    "every",
    "last",
    "past",
    "notice",
    "leave",
    "ended",
    "ending",
];
const CARDINALS: &[&str] = &[
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
const ORDINALS: &[&str] = &["first", "second", "third", "fourth", "fifth"];

/// How a period is placed relative to commencement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offset {
    /// `Prior to commencement`, `Current`.
    Before,
    /// `On commencement` is 0.
    Months(i32),
    /// `On approval`, `Initial increase`.
    FirstEvent,
    /// `Year 2`.
    Year(i32),
}

/// What a text says about time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Period {
    pub date: Option<NaiveDate>,
    pub offset: Option<Offset>,
    /// The wording can mean nothing but a period. `2019` and a bare `Current` might.
    pub firm: bool,
    /// The date would be another with the day and month the other way round.
    pub ambiguous: bool,
}

impl Period {
    pub fn parse(text: &str, order: Order) -> Option<Self> {
        let moment = moments(text).next().map(|(moment, _)| moment);
        let day =
            moment.and_then(|m| m.day(m.requires().unwrap_or(order))).or_else(|| month_in(text));
        let date = day.or_else(|| year_in(text));
        let words = words(text).collect_vec();
        let anchored = mentions(text, COMMENCEMENT)
            || words.array_windows().any(|[a, b]| {
                START_PHRASES
                    .iter()
                    .any(|[x, y]| a.eq_ignore_ascii_case(x) && b.eq_ignore_ascii_case(y))
            });
        let offset = offset(text, &words, anchored);
        let event = anchored
            || numbered(&words, "increase").is_some()
            || mentions(text, &["anniversary", "lodgement", "lodgment"]);
        (date.is_some() || offset.is_some() || event).then(|| Self {
            date,
            offset,
            firm: day.is_some() || event || mentions(text, STANDING) && mentions(text, PAY),
            ambiguous: moment.is_some_and(|moment| moment.is_ambiguous()),
        })
    }

    /// Whether it names a time of its own, as `Current` and `New` do not.
    pub fn is_definite(&self) -> bool {
        self.date.is_some()
            || self.firm
            || matches!(self.offset, Some(Offset::Months(_) | Offset::Year(_)))
    }

    pub fn same_time(&self, other: &Self) -> bool {
        // All that is known of `2nd increase` is that it is a period.
        let placed = self.date.is_some() || self.offset.is_some();
        placed && (self.date, self.offset) == (other.date, other.offset)
    }
}

fn offset(text: &str, words: &[&str], anchored: bool) -> Option<Offset> {
    let prior = mentions(text, PRIOR);
    if let Some(months) = months_in(text, words, anchored) {
        Some(Offset::Months(if prior { -months } else { months }))
    } else if prior && (anchored || mentions(text, FIRST_EVENTS) || mentions(text, &["agreement"]))
        || mentions(text, STANDING)
    {
        Some(Offset::Before)
    } else if anchored {
        Some(Offset::Months(0))
    } else if let Some(year) = numbered(words, "year").filter(|_| !mentions(text, LENGTH_WORDS)) {
        Some(Offset::Year(year))
    } else {
        let first_rise = numbered(words, "increase") == Some(1);
        (first_rise || mentions(text, FIRST_EVENTS)).then_some(Offset::FirstEvent)
    }
}

/// The months in `12 months after`, `two years from commencement` or `first anniversary`.
fn months_in(text: &str, words: &[&str], anchored: bool) -> Option<i32> {
    if mentions(text, &["anniversary"]) {
        return Some(12 * numbered(words, "anniversary").unwrap_or(1));
    }
    if !anchored && mentions(text, LENGTH_WORDS) {
        return None;
    }
    let relative = anchored || text.contains('+') || mentions(text, &["after", "post", "later"]);
    words.iter().enumerate().find_map(|(index, word)| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = match &word[..word.len() - unit.len()] {
            "" => count_before(&words[..index])?,
            glued => cardinal(glued)?,
        };
        match unit.to_lowercase().as_str() {
            "month" | "months" | "mth" | "mths" | "mnths" => Some(count),
            "year" | "years" | "yr" | "yrs" if relative => Some(count * 12),
            "weeks" if anchored => Some((count * 12 + 26) / 52),
            _ => None,
        }
    })
}

fn count_before(words: &[&str]) -> Option<i32> {
    let tens = |word: &str| {
        (2..).zip(["twenty", "thirty", "forty"]).find(|(_, t)| t.eq_ignore_ascii_case(word))
    };
    match words {
        [.., ten, unit] if let Some((ten, _)) = tens(ten) => Some(ten * 10 + cardinal(unit)?),
        [.., word] if word.eq_ignore_ascii_case("eighteen") => Some(18),
        [.., word] => cardinal(word),
        [] => None,
    }
}

fn cardinal(word: &str) -> Option<i32> {
    word.parse::<u8>().ok().map(i32::from).or_else(|| place(word, CARDINALS))
}

fn place(word: &str, names: &[&str]) -> Option<i32> {
    (1..).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(word)).map(|(number, _)| number)
}

/// The 2 of `year 2`, `2nd year` or `second year`.
fn numbered(words: &[&str], noun: &str) -> Option<i32> {
    let at = words.iter().position(|word| word.eq_ignore_ascii_case(noun))?;
    let ordinal = words[..at].iter().rev().take(2).find_map(|word| {
        let digits = word.trim_end_matches(char::is_alphabetic);
        let suffixed = is_one_of(&word[digits.len()..], &["st", "nd", "rd", "th"]);
        cardinal(digits).filter(|_| suffixed).or_else(|| place(word, ORDINALS))
    });
    ordinal.or_else(|| cardinal(words.get(at + 1)?).filter(|_| noun == "year"))
}

/// The full dates in `text`, each with the order in which it spells out day and month, if it does.
fn moments(text: &str) -> impl Iterator<Item = (Moment, Option<Order>)> {
    let tokens = text.split(|c: char| c.is_whitespace() || "_()—–:;".contains(c));
    let tokens = tokens
        .map(|t| t.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|t| !t.is_empty())
        .collect_vec();
    (0..tokens.len()).filter_map(move |start| {
        let spelled = || tokens.get(start..start + 3).filter(|three| three[2].len() == 4);
        let moment =
            Moment::parse(tokens[start]).or_else(|| Moment::parse(&spelled()?.join(" ")))?;
        let month_first = date::month(tokens[start]).map(|_| Order::MonthFirst);
        let day_first = || date::month(tokens.get(start + 1)?).map(|_| Order::DayFirst);
        Some((moment, moment.requires().or(month_first).or_else(day_first)))
    })
}

/// What the dates in a header or caption show of the order of day and month.
pub fn habits(text: &str) -> Habits {
    let mut habits = Habits::default();
    for (moment, order) in moments(text) {
        habits.note_period(moment, order);
    }
    habits
}

/// The first day of the month in `November - 2015` or `Nov-15`.
fn month_in(text: &str) -> Option<NaiveDate> {
    words(text).tuple_windows().find_map(|(name, year)| {
        let month = date::month(name)?;
        let meant = year.len() == 4 || text.contains(&format!("{name}-{year}"));
        NaiveDate::from_ymd_opt(date::year(year).filter(|y| meant && YEARS.contains(y))?, month, 1)
    })
}

/// The first day of the first year in `2011`, `2009-10` or `FY2008`.
fn year_in(text: &str) -> Option<NaiveDate> {
    let year = |word: &str| match word.strip_prefix("FY") {
        Some(digits) => date::year(digits),
        None => word.parse().ok(),
    };
    let year = words(text).filter_map(year).find(|year| YEARS.contains(year))?;
    NaiveDate::from_ymd_opt(year, 1, 1)
}
