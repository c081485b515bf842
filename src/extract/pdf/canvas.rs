//! Records what a page draws, without rendering it or decoding any image.

use hayro::hayro_interpret::font::{self, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};

use super::shapes::{Colour, Shapes};
use super::weight::Weights;
use super::words::{Glyph, Turn};

/// Glyph space has this many units to the em.
const EM: f64 = 1000.0;

/// The advance assumed for a glyph whose font gives none.
const USUAL_ADVANCE: f32 = 500.0;

pub(super) struct Canvas<'w> {
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    /// The area that images cover, in square points.
    pub pictured: f64,
    page: Rect,
    clips: Vec<Rect>,
    weights: &'w mut Weights,
}

impl<'w> Canvas<'w> {
    pub fn new(page: Rect, weights: &'w mut Weights) -> Self {
        let (glyphs, shapes, clips) = Default::default();
        Self { glyphs, shapes, pictured: 0.0, page, clips, weights }
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(self.page)
    }
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let [a, b, c, d, ..] = (props.transform * first.transform()).as_coeffs();
        let along = Vec2::new(a, b);
        let Some(turn) = Turn::of(along) else { return };
        let size = along.cross(Vec2::new(c, d)).abs() / along.length();
        // A substitute font's glyphs are each stretched to fit, which says nothing of the advance.
        let stretch = |transform: Affine| transform.as_coeffs()[..2].iter().sum::<f64>();
        let even =
            run.glyphs().iter().all(|g| stretch(g.transform()) == stretch(first.transform()));
        let scale = if even { along.length() } else { size };
        let hidden = matches!(mode, DrawMode::Invisible);
        let bold = match mode {
            DrawMode::Invisible => Some(false),
            DrawMode::Fill(_) => self.weights.is_bold(run),
            DrawMode::Stroke(_) | DrawMode::FillAndStroke(..) => Some(true),
        };
        let visible = self.clip().inflate(size * EM / 2.0, size * EM / 2.0);

        for glyph in run.glyphs() {
            let origin = props.transform * (glyph.transform() * Point::ZERO);
            if !visible.contains(origin) {
                continue;
            }
            let advance = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let width = advance.unwrap_or(USUAL_ADVANCE) * scale as f32;
            let origin = turn.upright() * origin;
            let mut push = |letter, index: usize, count: usize| {
                let width = width / count as f32;
                let (x, baseline) = (origin.x as f32 + width * index as f32, origin.y as f32);
                let size = (size * EM) as f32;
                self.glyphs.push(Glyph { letter, x, baseline, width, size, turn, bold, hidden });
            };
            match glyph.as_unicode() {
                Some(BfString::Char(letter)) => push(letter, 0, 1),
                Some(BfString::String(letters)) => {
                    let count = letters.chars().count();
                    letters.chars().enumerate().for_each(|(i, letter)| push(letter, i, count));
                }
                None => push(char::REPLACEMENT_CHARACTER, 0, 1),
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (path, clip) = (props.transform * path, self.clip());
        let colour = match &props.paint {
            Paint::Color(colour) => Colour::on_paper(colour.to_rgba().to_rgba8()),
            Paint::Pattern(_) => Colour::PATTERN,
        };
        if matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
            self.shapes.fill(&path, colour, clip);
        }
        if matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..)) {
            self.shapes.stroke(&path, colour, clip);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels).intersect(self.clip());
        self.pictured += bounds.area();
        self.shapes.image(bounds);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.push_clip_rect(&clip.path.bounding_box());
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.clips.push(self.clip().intersect(rect.abs()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}

    fn pop_transparency_group(&mut self) {}
}
