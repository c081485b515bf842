//! Reads one scanned page: cleans its image, and sends it to OCR if it may hold a table.

use hayro::hayro_interpret::InterpreterSettings;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings, hayro_syntax};
use itertools::Itertools;

use super::galley::Galley;
use super::image::Image;
use super::phrases::Phrase;
use super::tesseract::{Failure, Tesseract};
use super::{blobs, paper, phrases, rules, triage, upright};
use crate::extract::layout::page::{Page, Rect, Word};

/// 300 dots an inch, which tesseract reads best and every length in pixels here assumes.
const PIXELS_PER_POINT: f32 = 300.0 / 72.0;

/// The long side of A3. A larger page is usually a photograph with one point to a pixel.
const LONGEST_SIDE: f32 = 5000.0;

/// Text the right way up is read with more confidence than this, and upside down with less.
const UPRIGHT_CONFIDENCE: f32 = 70.0;

/// Below this even the better way up is mostly guesswork.
const LEGIBLE_CONFIDENCE: f32 = 55.0;

/// More patches of ink than any page of text has: a photograph, or a map.
const MOST_BLOBS: usize = 60_000;

pub struct Scan {
    pub page: Page,
    pub legible: bool,
}

/// Gives `None` for a page that cannot hold a table. The first is always read, for its title.
pub fn read(
    source: &hayro_syntax::page::Page<'_>,
    number: u32,
    tesseract: Tesseract,
    beat: &dyn Fn(),
) -> Result<Option<Scan>, Failure> {
    let (mut image, scale) = render(source);
    beat();
    paper::whiten(&mut image);
    upright::straighten(&mut image);
    beat();
    let mut sheet = Sheet::of(image.clone());
    let outlines = sheet.phrases.iter().map(|phrase| phrase.rect).collect_vec();
    let has_table = triage::may_hold_table(&outlines, &sheet.rules);
    if outlines.is_empty() || !has_table && number > 1 {
        return Ok(None);
    }

    let (mut words, mut confidence) = sheet.recognise(tesseract, beat)?;
    if confidence < UPRIGHT_CONFIDENCE {
        image.turn_over();
        let turned = Sheet::of(image);
        let second = turned.recognise(tesseract, beat)?;
        if second.1 > confidence {
            (sheet, (words, confidence)) = (turned, second);
        }
    }
    let in_points = |r: Rect| Rect {
        left: r.left / scale,
        top: r.top / scale,
        right: r.right / scale,
        bottom: r.bottom / scale,
    };
    let page = Page {
        number,
        width: sheet.image.width as f32 / scale,
        height: sheet.image.height as f32 / scale,
        words: words.into_iter().map(|word| Word { rect: in_points(word.rect), ..word }).collect(),
        rules: sheet.rules.into_iter().map(in_points).collect(),
        scanned: true,
        ..Page::default()
    };
    Ok(Some(Scan { page, legible: confidence >= LEGIBLE_CONFIDENCE || !has_table }))
}

/// The page in grey, and its pixels to a point.
fn render(page: &hayro_syntax::page::Page<'_>) -> (Image, f32) {
    let (width, height) = page.render_dimensions();
    let scale = PIXELS_PER_POINT.min(LONGEST_SIDE / width.max(height));
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings { force_image_interpolation: true, ..RenderSettings::default() },
        &PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE },
    );
    let greys =
        pixmap.data().iter().map(|p| (u16::from(p.r) + 2 * u16::from(p.g) + u16::from(p.b)) / 4);
    let pixels = greys.map(|grey| grey as u8).collect();
    (Image { width: pixmap.width().into(), height: pixmap.height().into(), pixels }, scale)
}

/// A straightened page taken apart, in pixels.
struct Sheet {
    image: Image,
    rules: Vec<Rect>,
    phrases: Vec<Phrase>,
}

impl Sheet {
    fn of(mut image: Image) -> Self {
        let rules = rules::lift(&mut image);
        let blobs = blobs::find(&image);
        let phrases =
            if blobs.len() > MOST_BLOBS { Vec::new() } else { phrases::find(blobs, &rules) };
        Self { image, rules, phrases }
    }

    /// The words, and the mean confidence in their letters.
    fn recognise(
        &self,
        tesseract: Tesseract,
        beat: &dyn Fn(),
    ) -> Result<(Vec<Word>, f32), Failure> {
        let galley = Galley::set(&self.image, &self.phrases);
        let found = tesseract.read(&galley.image, beat)?;
        let letters: usize = found.iter().map(|word| word.text.len()).sum();
        let sure: f32 = found.iter().map(|word| word.confidence * word.text.len() as f32).sum();
        let words = found.into_iter().filter_map(|word| galley.place(word)).collect();
        Ok((words, sure / letters.max(1) as f32))
    }
}
