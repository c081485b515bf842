//! Reads one scanned page: cleans its image, and sends it to OCR if it may hold a table.

use hayro::hayro_syntax;
use hayro::kurbo::Affine;
use itertools::Itertools;

use super::image::Image;
use super::montage::{PhraseReader, PhraseText};
use super::phrases::InkPhrase;
use super::tesseract::{Tesseract, TesseractFailure};
use super::{blobs, paper, phrases, rules, triage, upright};
use crate::extract::layout::page::{Page, Rect, Word};
use crate::extract::raster;

/// 300 dots an inch, which tesseract reads best and every length in pixels here assumes.
const PIXELS_PER_POINT: f32 = 300.0 / 72.0;

/// The long side of A3. A larger page is usually a photograph with one point to a pixel.
const LONGEST_SIDE: f32 = 5000.0;

/// Text the right way up is read with more confidence than this, and upside down with less.
const UPRIGHT_CONFIDENCE: f32 = 65.0;

/// Below this even the better way up is mostly guesswork.
const LEGIBLE_CONFIDENCE: f32 = 50.0;

/// Even a poor scan of a table gives so many words with several digits in them, and one word in so
/// many. The grain of a photograph gives a few by chance.
const FEWEST_FIGURES: usize = 6;
const FIGURE_SHARE: usize = 20;

/// More patches of ink than any page of text has: a photograph, or a map.
const MOST_BLOBS: usize = 60_000;

/// A letter or two read with less confidence than this is a smudge.
const SMUDGE_CONFIDENCE: f32 = 20.0;

/// Bold strokes are this much thicker than a page's plain ones.
const BOLD_RATIO: f32 = 1.3;

/// At least this share of a page's phrases are not bold.
const PLAIN_SHARE: f32 = 0.35;

/// Stands for a row of dots, by which a contents page is told from a table.
const LEADER: &str = "..........";

pub struct Scan {
    pub page: Page,
    pub legible: bool,
    /// It has enough numbers for a table. A photograph or a page of signatures has not.
    pub has_figures: bool,
}

/// Gives `None` for a page that cannot hold a table. The first is always read, for its title.
pub fn read(
    source: &hayro_syntax::page::Page<'_>,
    number: u32,
    tesseract: Tesseract,
) -> Result<Option<Scan>, TesseractFailure> {
    let (mut image, scale) = render(source);
    (tesseract.beat)();
    paper::whiten(&mut image);
    let mut back = upright::straighten(&mut image);
    (tesseract.beat)();
    let mut sheet = ScannedPage::of(image.clone());
    let outlines = sheet.phrases.iter().map(|phrase| phrase.rect).collect_vec();
    let has_table = triage::may_hold_table(&outlines, &sheet.rules);
    if outlines.is_empty() || !has_table && number > 1 {
        return Ok(None);
    }

    let mut readings = PhraseReader { page: &sheet.image, tesseract }.read(&sheet.phrases)?;
    if confidence(&readings) < UPRIGHT_CONFIDENCE {
        let turn = image.turn_over();
        let turned = ScannedPage::of(image);
        let second = PhraseReader { page: &turned.image, tesseract }.read(&turned.phrases)?;
        if confidence(&second) > confidence(&readings) {
            (sheet, readings, back) = (turned, second, back * turn);
        }
    }
    PhraseReader { page: &sheet.image, tesseract }.proofread(&sheet.phrases, &mut readings)?;
    let legible = !has_table || confidence(&readings) >= LEGIBLE_CONFIDENCE;
    let is_figure = |word: &&Word| word.text.matches(char::is_numeric).count() > 1;
    let words = readings.iter().flat_map(|reading| &reading.words);
    let (figures, all) = (words.clone().filter(is_figure).count(), words.count());
    let has_figures = figures >= FEWEST_FIGURES.max(all / FIGURE_SHARE);
    if !legible && !has_figures {
        // In a table of amounts a misread cell is better than a gap. Here it is a face or a logo.
        let guesses = readings.iter_mut().filter(|reading| reading.confidence < UPRIGHT_CONFIDENCE);
        guesses.for_each(|reading| reading.words.clear());
    }
    let to_pixels = Affine::scale(scale.into());
    let to_viewer = to_pixels.inverse() * back * to_pixels;
    let page = Page { to_viewer, ..sheet.into_page(readings, number, scale) };
    Ok(Some(Scan { page, legible, has_figures }))
}

/// The mean over the phrases of several letters. Smudges and lone digits tell little.
fn confidence(readings: &[PhraseText]) -> f32 {
    let telling = readings.iter().filter(|reading| !is_short(reading)).collect_vec();
    telling.iter().map(|reading| reading.confidence).sum::<f32>() / telling.len().max(1) as f32
}

fn is_short(reading: &PhraseText) -> bool {
    reading.words.iter().flat_map(|word| word.text.chars()).count() <= 2
}

/// The page in grey, and its pixels to a point.
pub fn render(page: &hayro_syntax::page::Page<'_>) -> (Image, f32) {
    let (pixmap, scale) = raster::draw(page, PIXELS_PER_POINT, LONGEST_SIDE);
    let greys =
        pixmap.data().iter().map(|p| (u16::from(p.r) + 2 * u16::from(p.g) + u16::from(p.b)) / 4);
    let pixels = greys.map(|grey| grey as u8).collect();
    (Image { width: pixmap.width().into(), height: pixmap.height().into(), pixels }, scale)
}

/// A straightened page taken apart, in pixels.
struct ScannedPage {
    image: Image,
    rules: Vec<Rect>,
    leaders: Vec<Rect>,
    phrases: Vec<InkPhrase>,
}

impl ScannedPage {
    fn of(mut image: Image) -> Self {
        let rules = rules::lift(&mut image);
        let mut blobs = blobs::find(&image);
        if blobs.len() > MOST_BLOBS {
            blobs.clear();
        }
        let leaders = phrases::take_leaders(&mut blobs);
        Self { phrases: phrases::find(blobs, &rules), image, rules, leaders }
    }

    /// The page in points, given a reading of each phrase and the pixels to a point.
    fn into_page(self, readings: Vec<PhraseText>, number: u32, scale: f32) -> Page {
        let in_points = |r: Rect| Rect {
            left: r.left / scale,
            top: r.top / scale,
            right: r.right / scale,
            bottom: r.bottom / scale,
        };
        let plain_weight = blobs::quantile(self.phrases.iter().map(InkPhrase::weight), PLAIN_SHARE);
        let read = self.phrases.iter().zip(readings);
        let read = read
            .filter(|(_, reading)| reading.confidence >= SMUDGE_CONFIDENCE || !is_short(reading));
        let words = read.flat_map(|(phrase, reading)| {
            let bold = phrase.weight() > BOLD_RATIO * plain_weight;
            reading.words.into_iter().map(move |word| Word { bold, ..word })
        });
        let leaders = self.leaders.iter().map(|&rect| Word {
            text: LEADER.to_owned(),
            rect,
            ..Word::default()
        });
        Page {
            number,
            width: self.image.width as f32 / scale,
            height: self.image.height as f32 / scale,
            words: words
                .chain(leaders)
                .map(|word| Word { rect: in_points(word.rect), ..word })
                .collect(),
            rules: self.rules.into_iter().map(in_points).collect(),
            scanned: true,
            ..Page::default()
        }
    }
}
