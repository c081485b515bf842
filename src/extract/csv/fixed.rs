//! Reads text whose columns are lined up with spaces.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

/// One space parts words, and this many part columns.
const GAP: usize = 2;

/// A header and two rows. Fewer show no pattern.
const MIN_ROWS: usize = 3;

/// Enough to outweigh any titles above the header.
const SAMPLE_LINES: usize = 500;

/// Where the columns of such a text stand.
pub struct FixedColumns {
    /// The position on a line at which each but the first begins.
    cuts: Vec<usize>,
}

impl FixedColumns {
    /// None unless most lines have gaps, and those gaps line up all the way down.
    pub fn find(text: &str) -> Option<Self> {
        let lines = || text.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric));
        let sample = lines().take(SAMPLE_LINES).map(|line| gaps(line).count()).collect_vec();
        let counts = sample.iter().filter(|&&gaps| gaps > 0).counts();
        let (_, &usual) = counts.iter().map(|(&gaps, &count)| (count, gaps)).max()?;
        let rows: usize = counts.values().sum();
        if rows < MIN_ROWS || rows * 2 <= sample.len() || text.contains('\t') {
            return None;
        }
        // A title may have a gap or two, so only lines with about as many as usual have a say.
        let (mut inked, mut open, mut rows) = (Vec::new(), Vec::new(), 0);
        for line in lines().filter(|line| gaps(line).count() * 2 > usual) {
            rows += 1;
            words(line).for_each(|word| tally(&mut inked, word.at));
            gaps(line).for_each(|gap| tally(&mut open, gap));
        }
        // Each run of empty positions is a gutter if it is in a gap on most lines.
        let runs = (0..open.len()).chunk_by(|&at| inked[at] == 0);
        let empty = runs.into_iter().filter(|(empty, _)| *empty);
        let cuts = empty.filter_map(|(_, run)| run.filter(|&at| open[at] * 2 > rows).last());
        Some(Self { cuts: cuts.collect() }).filter(|found| !found.cuts.is_empty())
    }

    pub fn count(&self) -> usize {
        self.cuts.len() + 1
    }

    /// The cells of a line, the first with its indent. One that runs across a gutter, as a title
    /// does, stays whole.
    pub fn split<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let column = |at| self.cuts.partition_point(|&cut| cut <= at);
        let mut cells = vec![0..0; self.count()];
        for word in words(line) {
            let col = column(word.at.start);
            if col != column(word.at.end) && gaps(line).next().is_none() {
                return vec![line];
            }
            let start =
                if col > 0 && cells[col].is_empty() { word.bytes.start } else { cells[col].start };
            cells[col] = start..word.bytes.end;
        }
        cells.into_iter().map(|bytes| &line[bytes]).collect()
    }
}

struct FixedWord {
    bytes: Range<usize>,
    /// The positions that it takes up on the screen.
    at: Range<usize>,
}

fn words(line: &str) -> impl Iterator<Item = FixedWord> {
    let all = line.split(' ').scan((0, 0), |(byte, at), text| {
        let word = FixedWord { bytes: *byte..*byte + text.len(), at: *at..*at + text.width() };
        (*byte, *at) = (word.bytes.end + 1, word.at.end + 1);
        Some(word)
    });
    all.filter(|word| !word.at.is_empty())
}

fn gaps(line: &str) -> impl Iterator<Item = Range<usize>> {
    let between = words(line).map(|word| word.at).tuple_windows().map(|(a, b)| a.end..b.start);
    between.filter(|gap| gap.len() >= GAP)
}

fn tally(counts: &mut Vec<usize>, positions: Range<usize>) {
    counts.resize(counts.len().max(positions.end), 0);
    counts[positions].iter_mut().for_each(|count| *count += 1);
}
