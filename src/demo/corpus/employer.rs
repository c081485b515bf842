//! An invented employer, and the figures in its tables.

use chrono::{Months, NaiveDate};
use fastrand::Rng;

use super::content::{Scale, Topic};

/// The pay points in each level of the salary scale.
const POINTS: [u32; 6] = [3, 3, 3, 3, 2, 2];
/// A typical lowest salary, and the rise to the next point and to the next level.
const LOWEST_SALARY: f64 = 54_000.0;
const POINT_RISE: f64 = 1.03;
const LEVEL_RISE: f64 = 1.06;

/// A table as it is printed.
#[derive(Debug)]
pub struct DemoTable {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug)]
pub struct Employer {
    pub name: String,
    /// When its agreement commences.
    pub start: NaiveDate,
    /// Its dollar amounts, as a multiple of the typical ones.
    generosity: f64,
    yearly_rise: f64,
}

impl Employer {
    pub fn new(name: String, rng: &mut Rng) -> Self {
        // A day past the 12th cannot be misread as a month.
        let start =
            NaiveDate::from_ymd_opt(rng.i32(2023..=2025), rng.u32(1..=12), rng.u32(13..=28));
        Self {
            name,
            start: start.expect("every month has 28 days"),
            generosity: 0.9 + rng.f64() * 0.25,
            yearly_rise: 1.02 + f64::from(rng.u32(0..=8)) * 0.0025,
        }
    }

    pub fn salaries(&self, scale: &Scale) -> DemoTable {
        let periods = scale.periods.iter().zip(0..).map(|(period, year)| {
            let date = self.start + Months::new(12 * year);
            period.replace(&format!("{{{year}}}"), &date.format(&scale.dates).to_string())
        });
        let (mut rows, mut salary) = (Vec::new(), LOWEST_SALARY * self.generosity);
        for (points, level) in POINTS.into_iter().zip(1..) {
            for point in 1..=points {
                let years = (0..).take(scale.periods.len());
                let amounts = years.map(|year| dollars(salary * self.yearly_rise.powi(year), 0));
                let label = format!("{} {level}.{point}", scale.ladder);
                rows.push([label].into_iter().chain(amounts).collect());
                salary *= POINT_RISE;
            }
            salary *= LEVEL_RISE;
        }
        let header = [scale.label.clone()].into_iter().chain(periods).collect();
        DemoTable { caption: scale.caption.clone(), header, rows }
    }

    pub fn table(&self, topic: &Topic, rng: &mut Rng) -> DemoTable {
        let rows =
            topic.rows.iter().map(|row| row.iter().map(|cell| self.cell(cell, rng)).collect());
        DemoTable {
            caption: topic.caption.clone(),
            header: topic.header.clone(),
            rows: rows.collect(),
        }
    }

    fn cell(&self, pattern: &str, rng: &mut Rng) -> String {
        match pattern.strip_prefix('$').and_then(|amount| amount.parse::<f64>().ok()) {
            Some(typical) => {
                let places = if pattern.contains('.') { 2 } else { 0 };
                dollars(typical * self.generosity * (0.97 + rng.f64() * 0.06), places)
            }
            None => {
                let choices: Vec<&str> = pattern.split('|').collect();
                choices[rng.usize(..choices.len())].to_owned()
            }
        }
    }
}

/// `$1,234.50`, for an amount below a million.
fn dollars(amount: f64, places: usize) -> String {
    let mut text = format!("{amount:.places$}");
    let whole = text.find('.').unwrap_or(text.len());
    if whole > 3 {
        text.insert(whole - 3, ',');
    }
    format!("${text}")
}

/// The number that a cell shows, if it shows one.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(['$', ',', '%'], "").parse().ok()
}
