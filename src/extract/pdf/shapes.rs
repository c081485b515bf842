//! Sorts a page's paths into ruling lines and drawings.
//!
//! The edge of a shaded area divides cells as a line does, so every edge at which the colour
//! changes counts as a ruling line too.

use std::collections::BTreeSet;

use hayro::kurbo::{BezPath, PathEl, PathSeg, Point, Rect, Shape};

/// A filled box no thicker than this, in points, is a line.
pub(super) const THICKEST_RULE: f64 = 3.2;
/// A segment whose ends differ by less than this, in points, is level or upright.
const MOST_DRIFT: f64 = 1.0;
/// Shaded boxes this close, in points, show no seam.
const SEAM: f64 = 0.35;
/// Comparing shades is quadratic, and only a picture has more of them than this.
const MOST_SHADES: usize = 6000;
/// White that has been through a colour profile comes out no darker than this.
const WHITE: u8 = 252;
/// Light text on a dark ground is no darker than this.
const OFF_WHITE: u8 = 242;
/// Colours whose levels differ by no more than this look alike.
const SAME_SHADE: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Colour([u8; 3]);

impl Colour {
    pub const PAPER: Self = Self([u8::MAX; 3]);
    /// Stands for any gradient or hatching.
    pub const PATTERN: Self = Self([1, 2, 3]);

    pub fn on_paper([red, green, blue, alpha]: [u8; 4]) -> Self {
        let colour = [red, green, blue];
        if alpha == 0 || colour.iter().all(|&level| level >= WHITE) {
            Self::PAPER
        } else {
            Self(colour)
        }
    }

    pub fn looks_like(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(&a, b)| a.abs_diff(b) <= SAME_SHADE)
    }

    /// How it looks on white paper when it is only so opaque, from 0 to 1.
    pub fn thinned(self, opacity: f32) -> Self {
        Self(self.0.map(|level| u8::MAX - (f32::from(u8::MAX - level) * opacity) as u8))
    }

    /// Whether it is too faint to set text in, and not the white that is set on dark grounds.
    pub fn is_pale(self) -> bool {
        self.is_tint() && self.0.iter().any(|&level| level < OFF_WHITE)
    }

    fn is_tint(self) -> bool {
        self != Self::PAPER && self.0.iter().all(|&level| level > u8::MAX / 2)
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    lines: Vec<(Rect, Colour)>,
    /// In the order of painting.
    shades: Vec<(Rect, Colour)>,
    pub drawings: Vec<Rect>,
}

impl Shapes {
    pub fn stroke(&mut self, path: &BezPath, colour: Colour, clip: Rect) {
        for segment in path.segments() {
            let bounds = segment.bounding_box();
            let Some(shown) = clipped(bounds, clip) else { continue };
            if bounds.size().min_side() < MOST_DRIFT {
                self.lines.push((shown, colour));
            } else {
                self.drawings.push(shown);
            }
        }
    }

    pub fn fill(&mut self, path: &BezPath, colour: Colour, clip: Rect) {
        let figures = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
        let mut figures =
            figures.filter(|figure| matches!(figure, [PathEl::MoveTo(_), _, ..])).peekable();
        while let Some(figure) = figures.next() {
            let bounds = figure.bounding_box();
            let Some(shown) = clipped(bounds, clip) else { continue };
            if shown.size().min_side() <= THICKEST_RULE {
                self.lines.push((shown, colour));
            } else if figure.path_segments(0.0).all(is_square)
                && figures.next_if(|hole| is_border(bounds, hole.bounding_box())).is_some()
            {
                self.lines.extend(edges(shown).map(|edge| (edge, colour)));
            } else if !figure.path_segments(0.0).all(is_square) {
                self.drawings.push(shown);
            } else if self.shades.len() < MOST_SHADES {
                self.shades.push((shown, colour));
            }
        }
    }

    /// Some programs draw lines as stretched images.
    pub fn image(&mut self, bounds: Rect) {
        if bounds.area() > 0.0 && bounds.size().min_side() <= THICKEST_RULE {
            self.lines.push((bounds, Colour::PATTERN));
        }
    }

    /// The lines that are not white, each with its index.
    pub fn inked_lines(&self) -> impl Iterator<Item = (usize, Rect)> {
        let lines = self.lines.iter().enumerate();
        lines.filter(|(_, (_, colour))| *colour != Colour::PAPER).map(|(at, &(line, _))| (at, line))
    }

    pub fn drop_lines(&mut self, indices: &BTreeSet<usize>) {
        let mut all = 0..;
        self.lines.retain(|_| all.next().is_some_and(|index| !indices.contains(&index)));
    }

    /// Every line and edge that a reader would see.
    pub fn rules(mut self) -> Vec<Rect> {
        // Word processors pad a shaded cell with thin strips of its own colour.
        let is_padding = |&(line, colour): &(Rect, Colour)| {
            let reach = (0.0, line.height() / 2.0 + SEAM);
            let beside = [line.center() - reach, line.center() + reach];
            line.width() > line.height()
                && colour.is_tint()
                && beside.into_iter().any(|point| self.colour_at(point).looks_like(colour))
        };
        let (padding, mut lines): (Vec<_>, Vec<_>) =
            self.lines.iter().copied().partition(is_padding);
        self.shades.extend(padding.into_iter().take(MOST_SHADES));

        lines.retain(|&(line, colour)| colour != Colour::PAPER || self.is_on_shade(line));
        let edges = self.shades.iter().flat_map(|&(shade, _)| edges(shade));
        let visible = edges.filter(|&edge| self.parts_colours(edge));
        lines.into_iter().map(|(line, _)| line).chain(visible).collect()
    }

    fn is_on_shade(&self, line: Rect) -> bool {
        let near = line.inflate(MOST_DRIFT, MOST_DRIFT);
        self.shades.iter().any(|&(shade, colour)| colour != Colour::PAPER && shade.overlaps(near))
    }

    fn parts_colours(&self, edge: Rect) -> bool {
        let across = if edge.width() > edge.height() { (0.0, SEAM) } else { (SEAM, 0.0) };
        !self.colour_at(edge.center() - across).looks_like(self.colour_at(edge.center() + across))
    }

    fn colour_at(&self, point: Point) -> Colour {
        let top = self.shades.iter().rfind(|(shade, _)| shade.contains(point));
        top.map_or(Colour::PAPER, |&(_, colour)| colour)
    }
}

fn clipped(bounds: Rect, clip: Rect) -> Option<Rect> {
    let clip = clip.inflate(SEAM / 2.0, SEAM / 2.0);
    (bounds.is_finite() && bounds.overlaps(clip)).then(|| bounds.intersect(clip))
}

/// Whether two outlines of one path are the outside and the inside of a thin border.
fn is_border(a: Rect, b: Rect) -> bool {
    [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1]
        .iter()
        .all(|gap| gap.abs() <= THICKEST_RULE)
}

fn is_square(segment: PathSeg) -> bool {
    segment.bounding_box().size().min_side() < MOST_DRIFT
}

fn edges(Rect { x0, y0, x1, y1 }: Rect) -> [Rect; 4] {
    [
        Rect::new(x0, y0, x1, y0),
        Rect::new(x0, y1, x1, y1),
        Rect::new(x0, y0, x0, y1),
        Rect::new(x1, y0, x1, y1),
    ]
}
