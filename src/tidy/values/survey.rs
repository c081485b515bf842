//! What a column's cells say about how to read them, and the reading itself.

use chrono::NaiveTime;

use super::date::{self, Moment, Order};
use super::habits::{Habits, Votes};
use super::is_missing;
use super::number::{self, Amount, Mark};
use crate::model::stats::Unit;
use crate::model::texts::Texts;
use crate::tidy::draft::Field;
use crate::tidy::text::{narrow, squeeze};
use crate::tidy::{Context, Style};

/// A column needs this many amounts in one format before another format counts as a slip.
const FORMAT_QUORUM: usize = 4;

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Text,
    Number,
    Date,
}

/// One pass over a column.
#[derive(Debug, Default)]
pub struct Survey {
    habits: Habits,
    numbers: usize,
    dates: usize,
    texts: usize,
    /// For money, and for percentages.
    units: Votes,
    /// Small numbers in brackets, which are clause numbers if there are no others.
    bracketed: usize,
    /// Amounts such as `1,200` and `1.200`, which either mark can read.
    open_commas: usize,
    open_points: usize,
    /// Amounts that only a decimal point can read, and that have one.
    fractions: usize,
    open_dates: usize,
    has_time: bool,
}

impl Survey {
    pub fn of(cells: &Texts) -> Self {
        let mut survey = Self::default();
        for cell in cells.iter().filter(|cell| !cell.is_empty()) {
            let cell = &*narrow(cell);
            if !cell.bytes().any(|b| b.is_ascii_digit()) {
                survey.texts += usize::from(!is_missing(cell));
            } else if let Some(amount) = Amount::parse(cell) {
                survey.bracketed +=
                    usize::from(cell.starts_with('(') && cell.len() <= "(99)".len());
                survey.count_amount(amount);
            } else if let Some(moment) = Moment::parse(cell) {
                survey.count_date(moment);
            } else if let Some(low) = number::range(cell).and_then(|(low, _)| Amount::parse(low)) {
                survey.count_amount(low);
            } else {
                survey.texts += 1;
            }
        }
        survey
    }

    fn count_amount(&mut self, amount: Amount<'_>) {
        self.numbers += 1;
        if let Some(unit) = amount.unit {
            self.units.cast(unit == Unit::Money);
        }
        let (comma, point) = (amount.figures.contains(','), amount.figures.contains('.'));
        if !comma && !point {
            return;
        }
        if !amount.fits(Mark::Comma) {
            self.habits.note_mark(Mark::Point);
            self.fractions += usize::from(point);
        } else if !amount.fits(Mark::Point) {
            self.habits.note_mark(Mark::Comma);
        } else {
            if amount.implies_point {
                self.habits.note_mark(Mark::Point);
            }
            self.open_commas += usize::from(comma);
            self.open_points += usize::from(point);
        }
    }

    fn count_date(&mut self, moment: Moment) {
        self.dates += 1;
        self.open_dates += usize::from(moment.is_ambiguous());
        self.has_time |= moment.time.is_some_and(|time| time != NaiveTime::MIN);
        if let Some(order) = moment.requires() {
            self.habits.note_order(order);
        }
    }

    fn kind(&self) -> Kind {
        if self.numbers > self.bracketed && self.numbers >= self.dates + self.texts {
            Kind::Number
        } else if self.dates > 0 && self.dates >= self.numbers + self.texts {
            Kind::Date
        } else {
            Kind::Text
        }
    }

    /// The evidence that this column offers to others. Figures that stray into text offer none.
    pub fn habits(&self) -> Habits {
        if self.kind() == Kind::Text { Habits::default() } else { self.habits }
    }

    /// Fills in the field's values. Where its own cells leave a choice open, the habits of its
    /// `table` decide, then those of the document, and failing both a warning says what was
    /// assumed.
    pub fn read(&self, field: &mut Field, table: Habits, scanned: bool, context: &mut Context) {
        let kind = self.kind();
        let evidence = [self.habits, table, context.habits];
        let mark = evidence.iter().find_map(Habits::mark);
        let order = evidence.iter().find_map(Habits::order);
        // A page of amounts such as `61,200` leaves no reader in doubt.
        let open = self.open_points > 0 || self.open_commas > 0 && context.style == Style::Data;
        if kind == Kind::Number && mark.is_none() && open {
            context.assume(field, "could have either decimal mark; a decimal point was assumed");
        }
        if kind == Kind::Date && order.is_none() && self.open_dates > 0 {
            context.assume(field, &Order::DayFirst.assumption());
        }
        let grouped = self.open_commas >= FORMAT_QUORUM * self.open_points.max(1);
        let stray_points = if context.style == Style::Data || !grouped || self.fractions > 0 {
            StrayPoints::Decimal
        } else if scanned {
            StrayPoints::Comma
        } else {
            StrayPoints::Unreadable
        };
        let reader = Reader {
            kind,
            mark: mark.unwrap_or(Mark::Point),
            order: order.unwrap_or(Order::DayFirst),
            has_time: self.has_time,
            stray_points,
            money_in_text: context.style == Style::Page,
            scanned,
        };
        field.values = reader.read_all(&field.printed);
        field.kind = kind;
        field.unit = self.unit(&field.header()).filter(|_| kind == Kind::Number);
    }

    fn unit(&self, header: &str) -> Option<Unit> {
        // A header may give the size of a rise, as in `Salary (2%)`, over amounts of money.
        let percent_sign = header
            .match_indices('%')
            .any(|(at, _)| !header[..at].trim_end().ends_with(|c: char| c.is_ascii_digit()));
        self.units
            .winner(Unit::Money, Unit::Percent)
            .or_else(|| header.contains(['$', '£', '€', '¥']).then_some(Unit::Money))
            .or_else(|| percent_sign.then_some(Unit::Percent))
    }
}

/// What to make of `91.101` in a column whose mark is the point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StrayPoints {
    Decimal,
    /// Among whole amounts such as `89,315` on a scan, it is a misread comma.
    Comma,
    /// Among such amounts in print it is the author's slip, which is not ours to correct.
    Unreadable,
}

struct Reader {
    kind: Kind,
    mark: Mark,
    order: Order,
    has_time: bool,
    stray_points: StrayPoints,
    /// Whether to read sums of money even where most of the column is words.
    money_in_text: bool,
    scanned: bool,
}

impl Reader {
    /// A cell that cannot be read keeps its text as its value.
    fn read_all(&self, cells: &Texts) -> Texts {
        let (mut values, mut value) = (Texts::default(), String::new());
        for cell in cells.iter() {
            value.clear();
            match self.read(&narrow(cell), &mut value) {
                Some(()) => values.push(&value),
                None if self.kind != Kind::Text && is_missing(cell) => values.push(""),
                None => values.push(&squeeze(cell)),
            }
        }
        values
    }

    fn read(&self, cell: &str, out: &mut String) -> Option<()> {
        match self.kind {
            Kind::Number => {
                let despeckled =
                    || Amount::parse(cell.trim_matches(is_speck)).filter(|_| self.scanned);
                self.read_amount(Amount::parse(cell).or_else(despeckled)?, out)
            }
            Kind::Text if self.money_in_text => {
                self.read_amount(Amount::parse(cell).filter(|a| a.unit == Some(Unit::Money))?, out)
            }
            Kind::Text => None,
            Kind::Date => {
                let moment = Moment::parse(cell)?;
                date::write(moment.day(self.order)?, moment.time.filter(|_| self.has_time), out);
                Some(())
            }
        }
    }

    fn read_amount(&self, amount: Amount<'_>, out: &mut String) -> Option<()> {
        let stray = || self.mark == Mark::Point && amount.figures.contains('.');
        let mark = match self.stray_points {
            StrayPoints::Comma if stray() => Mark::Comma,
            StrayPoints::Unreadable if stray() => return None,
            _ => self.mark,
        };
        amount.fits(mark).then(|| amount.write(mark, out))
    }
}

/// What OCR makes of dirt and of the remains of ruling lines.
fn is_speck(c: char) -> bool {
    matches!(c, '.' | ',' | ':' | ';' | '|' | '/' | '_' | '—' | '~' | '°' | '\'' | '‘' | '’' | ' ')
}
