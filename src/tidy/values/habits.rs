//! How a column, a table or a document writes numbers and dates, by the cells that leave no doubt.

use super::date::{Moment, Order};
use super::number::DecimalMark;

#[derive(Clone, Copy, Debug, Default)]
pub struct Habits {
    /// For the point, and for the comma.
    marks: Votes,
    /// For the day first, and for the month first.
    orders: Votes,
    /// For the order that makes a period begin on the first of a month, as most do.
    firsts: Votes,
}

impl Habits {
    pub fn add(&mut self, other: Self) {
        self.marks.add(other.marks);
        self.orders.add(other.orders);
        self.firsts.add(other.firsts);
    }

    pub fn note_mark(&mut self, mark: DecimalMark) {
        self.marks.cast(mark == DecimalMark::Point);
    }

    pub fn note_order(&mut self, order: Order) {
        self.orders.cast(order == Order::DayFirst);
    }

    /// These habits, but for dates, which are in this order whatever others show.
    pub fn with_order(self, order: Order) -> Self {
        let mut settled = Self { orders: Votes::default(), ..self };
        settled.note_order(order);
        settled
    }

    /// Notes a date in a header or caption, and the `order` that its spelling shows, if any.
    pub fn note_period(&mut self, moment: Moment, order: Option<Order>) {
        if let Some(order) = order {
            self.note_order(order);
        } else if let Some(order) = moment.first_of_month() {
            self.firsts.cast(order == Order::DayFirst);
        }
    }

    pub fn mark(&self) -> Option<DecimalMark> {
        self.marks.winner(DecimalMark::Point, DecimalMark::Comma)
    }

    /// The order that the dates themselves show.
    pub fn shown_order(&self) -> Option<Order> {
        self.orders.winner(Order::DayFirst, Order::MonthFirst)
    }

    /// Failing such dates, those who write a decimal comma put the day first.
    pub fn order(&self) -> Option<Order> {
        let implied = (self.mark() == Some(DecimalMark::Comma)).then_some(Order::DayFirst);
        self.shown_order().or(implied)
    }

    /// The order in which to read a date that does not show its own, unless that would be a guess.
    pub fn sure_order(&self, moment: Moment) -> Option<Order> {
        self.order().or((!moment.is_ambiguous()).then(|| self.period_order()))
    }

    /// The order in which to read periods, be it known or only likely.
    pub fn period_order(&self) -> Order {
        let likely = || self.firsts.winner(Order::DayFirst, Order::MonthFirst);
        self.order().or_else(likely).unwrap_or(Order::DayFirst)
    }
}

/// Votes for each of two choices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Votes(usize, usize);

impl Votes {
    pub fn cast(&mut self, for_first: bool) {
        *(if for_first { &mut self.0 } else { &mut self.1 }) += 1;
    }

    fn add(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }

    /// The choice with more votes, or the first on a tie. Without votes there is none.
    pub fn winner<T>(self, first: T, second: T) -> Option<T> {
        (self.0 + self.1 > 0).then_some(if self.0 >= self.1 { first } else { second })
    }
}

/// A guess that changes values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    DecimalPoint,
    Order(Order),
    Century,
    Serial,
    Negative,
}
