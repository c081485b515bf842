//! Records what a page draws, without rendering it or decoding any image.

use std::mem;

use hayro::hayro_interpret::font::{self, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};
use hayro::hayro_syntax::object::dict::keys::SUBTYPE;
use hayro::hayro_syntax::object::{Dict, Name, ObjectIdentifier};
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};

use super::bidi;
use super::coats::{Coat, Coats};
use super::glyph::{Glyph, Ink, MIDDLE, Turn};
use super::shapes::{Colour, Shapes, THICKEST_RULE};
use super::weight::Weights;
use crate::extract::symbols;

/// Glyph space has this many units to the em.
const EM: f64 = 1000.0;

/// The advance assumed for a glyph whose font gives none.
const USUAL_ADVANCE: f32 = 500.0;

/// A line of text can still be read when a clip reaches so many ems past its middle.
const CLIP_SLACK: f64 = 0.2;

/// Looking up a code's letter is the slowest step of reading, so a run remembers so many.
const KNOWN_CODES: usize = 64;

/// A path that fills this share of its bounds is a box.
const BOX_SHARE: f64 = 0.999;

pub(super) struct Canvas<'w> {
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    pub coats: Coats,
    pub pictures: Vec<Picture>,
    page: Rect,
    clips: Vec<Clip>,
    /// The opacity of each open group, with those around it. None if it is masked or blended.
    groups: Vec<Option<f32>>,
    /// Whether each open stretch of marked content is a watermark, or in one.
    watermarks: Vec<bool>,
    /// Where the last run of glyphs starts, if it was filled, and the index of its first letter.
    filled: Option<(Point, usize)>,
    weights: &'w mut Weights,
}

#[derive(Clone, Copy)]
pub(super) struct Picture {
    pub bounds: Rect,
    /// None if it is written into the page's content.
    pub id: Option<ObjectIdentifier>,
}

#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    is_box: bool,
}

impl<'w> Canvas<'w> {
    pub fn new(page: Rect, weights: &'w mut Weights) -> Self {
        let (glyphs, shapes, pictures, clips, groups, watermarks, filled) = Default::default();
        let coats = Coats::new(page);
        Self { glyphs, shapes, coats, pictures, page, clips, groups, watermarks, filled, weights }
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip { bounds: self.page, is_box: true })
    }

    fn push_clip(&mut self, bounds: Rect, is_box: bool) {
        let outer = self.clip();
        self.clips
            .push(Clip { bounds: outer.bounds.intersect(bounds), is_box: outer.is_box && is_box });
    }

    fn group_opacity(&self) -> Option<f32> {
        self.groups.last().copied().unwrap_or(Some(1.0))
    }

    fn in_watermark(&self) -> bool {
        self.watermarks.last() == Some(&true)
    }

    /// The colour and its opacity, unless the result depends on a pattern, a mask or a blend.
    fn plain_paint(&self, props: &DrawProps<'_>) -> Option<(Colour, f32)> {
        let Paint::Color(colour) = &props.paint else { return None };
        let rgba = colour.to_rgba().to_rgba8();
        let opacity = self.group_opacity()? * f32::from(rgba[3]) / f32::from(u8::MAX);
        let is_plain = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        is_plain.then_some((Colour::on_paper(rgba), opacity))
    }

    fn ink(&self, props: &DrawProps<'_>, mode: &DrawMode) -> Ink {
        match (mode, self.plain_paint(props)) {
            (DrawMode::Invisible, _) | (_, Some((_, 0.0))) => Ink::Invisible,
            (_, Some((colour, opacity))) => Ink::Plain(colour.thinned(opacity)),
            (_, None) => Ink::Mixed,
        }
    }

    fn add_coat(&mut self, coat: Coat, bounds: Rect) {
        let bounds = bounds.intersect(self.clip().bounds);
        if bounds.area() > 0.0 {
            self.coats.add(coat, bounds, self.glyphs.len());
        }
    }

    /// Text that is filled and stroked comes twice. Says whether this run is such a stroke, and if
    /// so emboldens the letters of the fill.
    fn outlines_last_run(&mut self, start: Point, mode: &DrawMode, ink: Ink) -> bool {
        let this = matches!(mode, DrawMode::Fill(_)).then_some((start, self.glyphs.len()));
        let last = mem::replace(&mut self.filled, this);
        let Some((_, first)) =
            last.filter(|last| last.0 == start && matches!(mode, DrawMode::Stroke(_)))
        else {
            return false;
        };
        for glyph in &mut self.glyphs[first..] {
            (glyph.bold, glyph.ink) = (Some(true), if glyph.ink == ink { ink } else { Ink::Mixed });
        }
        true
    }

    /// Adds the letters of one glyph, side by side in the place of `whole`.
    fn add_letters(&mut self, letters: &str, whole: Glyph) {
        let mut letters: Vec<char> = letters.chars().collect();
        if letters.iter().copied().any(bidi::is_right_to_left) {
            letters.reverse();
        }
        let width = whole.width / letters.len() as f32;
        let place =
            |(index, letter)| Glyph { letter, x: whole.x + width * index as f32, width, ..whole };
        self.glyphs.extend(letters.into_iter().enumerate().map(place));
    }
}

/// Symbol fonts name their signs by their codes, in the private use area.
fn meaning(letter: char, glyph: &font::Glyph<'_>) -> char {
    let ('\u{f020}'..='\u{f0ff}', font::Glyph::Outline(glyph)) = (letter, glyph) else {
        return letter;
    };
    let name = glyph.font_data().and_then(|font| font.postscript_name).unwrap_or_default();
    // The name of a font that is embedded in part starts like `ABCDEF+`.
    let name = name.rsplit('+').next().unwrap_or_default();
    let is_bullet = matches!(letter, '\u{f0a7}' | '\u{f0b7}');
    symbols::sign(name, letter as u8).unwrap_or(if is_bullet { '•' } else { letter })
}

fn is_box(path: &BezPath, bounds: Rect) -> bool {
    (path.area().abs() - bounds.area()).abs() <= (1.0 - BOX_SHARE) * bounds.area()
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first().filter(|_| !self.in_watermark()) else { return };
        let [a, b, c, d, x, y] = (props.transform * first.transform()).as_coeffs();
        let ink = self.ink(&props, mode);
        if self.outlines_last_run(Point::new(x, y), mode, ink) {
            return;
        }
        let along = Vec2::new(a, b);
        let Some(turn) = Turn::of(along) else { return };
        let size = along.cross(Vec2::new(c, d)).abs() / along.length();
        // A substitute font's glyphs are each stretched to fit, which says nothing of the advance.
        let stretch = |transform: Affine| transform.as_coeffs()[..2].iter().sum::<f64>();
        let even =
            run.glyphs().iter().all(|g| stretch(g.transform()) == stretch(first.transform()));
        let scale = if even { along.length() } else { size };
        let bold = match mode {
            DrawMode::Invisible => Some(false),
            DrawMode::Fill(_) => self.weights.is_bold(run),
            DrawMode::Stroke(_) | DrawMode::FillAndStroke(..) => Some(true),
        };
        let (size, upright) = (size * EM, turn.upright());
        let shown = upright.transform_rect_bbox(self.clip().bounds).inflate(0.0, CLIP_SLACK * size);

        let mut known = [None; KNOWN_CODES];
        for glyph in run.glyphs() {
            let origin = upright * (props.transform * (glyph.transform() * Point::ZERO));
            let advance = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let width = f64::from(advance.unwrap_or(USUAL_ADVANCE)) * scale;
            if !shown.contains(origin + Vec2::new(width / 2.0, -f64::from(MIDDLE) * size)) {
                continue;
            }
            let whole = Glyph {
                letter: char::REPLACEMENT_CHARACTER,
                x: origin.x as f32,
                baseline: origin.y as f32,
                width: width.min(shown.x1 - origin.x) as f32,
                size: size as f32,
                turn,
                bold,
                ink,
            };
            let (code, slot) = (glyph.char_code(), glyph.char_code() as usize % KNOWN_CODES);
            let letters = match known[slot] {
                Some((same, letter)) if same == code => Some(BfString::Char(letter)),
                _ => glyph.as_unicode(),
            };
            match letters {
                Some(BfString::Char(letter)) => {
                    known[slot] = Some((code, letter));
                    self.glyphs.push(Glyph { letter: meaning(letter, glyph), ..whole });
                }
                Some(BfString::String(letters)) => self.add_letters(&letters, whole),
                None => self.glyphs.push(whole),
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
            self.shapes.fill(&path, colour, clip.bounds);
            let bounds = path.control_box();
            // A thin line through the middle of a letter leaves it legible.
            let is_broad = bounds.size().min_side() > THICKEST_RULE;
            let is_solid = is_broad && clip.is_box && is_box(&path, bounds);
            match self.plain_paint(&props) {
                Some((_, 1.0)) if is_solid => self.add_coat(Coat::Solid(colour), bounds),
                _ => self.add_coat(Coat::Patchy, bounds),
            }
        }
        if let DrawMode::Stroke(pen) | DrawMode::FillAndStroke(_, pen) = mode {
            self.shapes.stroke(&path, colour, clip.bounds);
            let width = f64::from(pen.line_width) * props.transform.determinant().abs().sqrt();
            if width > THICKEST_RULE {
                self.add_coat(Coat::Patchy, path.control_box().inflate(width / 2.0, width / 2.0));
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels).intersect(self.clip().bounds);
        let id = match &image {
            Image::Stencil(image) => image.stream().dict().obj_id(),
            Image::Raster(image) => image.stream().dict().obj_id(),
        };
        self.pictures.push(Picture { bounds, id });
        self.shapes.image(bounds);
        self.add_coat(Coat::Picture, bounds);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let bounds = clip.path.bounding_box();
        self.push_clip(bounds, is_box(&clip.path, bounds));
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.push_clip(rect.abs(), true);
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
    ) {
        let outer = self.group_opacity().filter(|_| mask.is_none() && blend == BlendMode::Normal);
        self.groups.push(outer.map(|outer| outer * opacity));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        let kind =
            properties.filter(|_| tag == b"Artifact").and_then(|p| p.get::<Name<'_>>(SUBTYPE));
        self.watermarks.push(self.in_watermark() || kind.as_deref() == Some(b"Watermark"));
    }

    fn end_marked_content(&mut self) {
        self.watermarks.pop();
    }
}
