//! A grey image of a page, and the ways of turning it.

use std::ops::Range;

use hayro::kurbo::Affine;

pub const WHITE: u8 = 255;

/// Once the paper has been made white, anything darker than this is ink.
const INK_BELOW: u8 = 160;
const TRACE_BELOW: u8 = 215;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Row by row, from black at 0.
    pub pixels: Vec<u8>,
}

impl Image {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![WHITE; width * height] }
    }

    pub fn from_fn(width: usize, height: usize, shade: impl Fn(usize, usize) -> u8) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        (0..height).for_each(|y| pixels.extend((0..width).map(|x| shade(x, y))));
        Self { width, height, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> u8 {
        self.pixels[y * self.width + x]
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.pixels[y * self.width..][..self.width]
    }

    /// Whitens a stretch of a row and the grey fringe around it.
    pub fn erase(&mut self, xs: Range<usize>, y: usize) {
        let xs = xs.start.saturating_sub(1)..self.width.min(xs.end + 1);
        for y in y.saturating_sub(1)..self.height.min(y + 2) {
            self.row_mut(y)[xs.clone()].fill(WHITE);
        }
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.height, self.width, |x, y| self.at(y, x))
    }

    /// Returns what takes a point back to where it was.
    pub fn turn_clockwise(&mut self) -> Affine {
        *self = Self::from_fn(self.height, self.width, |x, y| self.at(y, self.height - 1 - x));
        Affine::new([0.0, -1.0, 1.0, 0.0, 0.0, self.width as f64])
    }

    /// Returns what takes a point back to where it was.
    pub fn turn_over(&mut self) -> Affine {
        self.pixels.reverse();
        Affine::new([-1.0, 0.0, 0.0, -1.0, self.width as f64, self.height as f64])
    }

    /// Rotates about the centre so that lines which fall by `slope` become level.
    pub fn levelled(&self, slope: f32) -> Self {
        let (sin, cos) = slope.atan().sin_cos();
        let (mid_x, mid_y) = (self.width as f32 / 2.0, self.height as f32 / 2.0);
        Self::from_fn(self.width, self.height, |x, y| {
            let (x, y) = (x as f32 - mid_x, y as f32 - mid_y);
            self.between(mid_x + x * cos - y * sin, mid_y + x * sin + y * cos)
        })
    }

    pub fn scaled(&self, scale: f32) -> Self {
        let length = |pixels: usize| (pixels as f32 * scale) as usize;
        Self::from_fn(length(self.width), length(self.height), |x, y| {
            self.between(x as f32 / scale, y as f32 / scale)
        })
    }

    /// The shade at a point between pixels.
    fn between(&self, x: f32, y: f32) -> u8 {
        let (left, top) = (x as usize, y as usize);
        if x < 0.0 || y < 0.0 || left + 1 >= self.width || top + 1 >= self.height {
            return WHITE;
        }
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let along = |y| mix(self.at(left, y).into(), self.at(left + 1, y).into(), x - left as f32);
        (mix(along(top), along(top + 1), y - top as f32) + 0.5) as u8
    }

    /// The image as a binary PGM file.
    pub fn to_pgm(&self) -> Vec<u8> {
        [format!("P5 {} {} 255\n", self.width, self.height).as_bytes(), &self.pixels].concat()
    }
}

/// Whether a shade is at least as dark as a hairline after scanning.
pub fn is_trace(shade: u8) -> bool {
    shade < TRACE_BELOW
}

pub fn is_ink(shade: u8) -> bool {
    shade < INK_BELOW
}

/// The stretches of `row` whose shades pass `test`.
pub fn runs(row: &[u8], test: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + row[end..].iter().position(|&shade| test(shade))?;
        end = start + row[start..].iter().take_while(|&&shade| test(shade)).count();
        Some(start..end)
    })
}
