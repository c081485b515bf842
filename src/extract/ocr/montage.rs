//! Pastes phrases one under another in a montage, and maps what OCR reads there back to the page.
//!
//! Tesseract's own layout analysis drops lone digits and mangles cells that stand between two
//! lines. On a montage it has no layout to analyse.

use super::image::Image;
use super::phrases::InkPhrase;
use super::tesseract::{Recognised, Tesseract, TesseractFailure};
use crate::extract::layout::page::{Rect, Word};

/// In pixels, around each phrase.
const MARGIN: f32 = 20.0;

/// In pixels. Tesseract refuses an image of 32,768.
const TALLEST: f32 = 30_000.0;

/// How far a line of type reaches above and below its baseline, in heights of its capitals.
const ASCENT: f32 = 1.15;
const DESCENT: f32 = 0.3;

/// A cell read with less confidence than this is read again. Misread digits score up to the 80s.
const DOUBTFUL_BELOW: f32 = 90.0;

/// A phrase of more words is prose, where a slip costs little.
const CELL_WORDS: usize = 4;

/// At another size tesseract makes other mistakes, and is surer where it makes none.
const SECOND_SCALE: f32 = 0.7;

/// What was read in one phrase, in the page's pixels.
#[derive(Clone, Debug, Default)]
pub struct PhraseText {
    pub words: Vec<Word>,
    /// In its least certain word, from 0 to 100.
    pub confidence: f32,
}

pub struct PhraseReader<'a> {
    pub page: &'a Image,
    pub tesseract: Tesseract<'a>,
}

impl PhraseReader<'_> {
    /// A reading for each phrase.
    pub fn read(&self, phrases: &[InkPhrase]) -> Result<Vec<PhraseText>, TesseractFailure> {
        self.read_at(1.0, phrases.iter())
    }

    /// Reads the doubtful cells again, and keeps the surer of each two readings.
    pub fn proofread(
        &self,
        phrases: &[InkPhrase],
        readings: &mut [PhraseText],
    ) -> Result<(), TesseractFailure> {
        let doubtful = phrases.iter().zip(readings).filter(|(_, reading)| {
            reading.confidence < DOUBTFUL_BELOW && reading.words.len() <= CELL_WORDS
        });
        let (phrases, readings): (Vec<_>, Vec<_>) = doubtful.unzip();
        for (first, second) in
            readings.into_iter().zip(self.read_at(SECOND_SCALE, phrases.into_iter())?)
        {
            if second.confidence > first.confidence {
                *first = second;
            }
        }
        Ok(())
    }

    fn read_at<'p>(
        &self,
        scale: f32,
        phrases: impl Iterator<Item = &'p InkPhrase>,
    ) -> Result<Vec<PhraseText>, TesseractFailure> {
        let mut readings = Vec::new();
        for montage in Montage::set(phrases) {
            let words = self.tesseract.read(&montage.print(self.page).scaled(scale))?;
            readings.extend(montage.readings(words, scale));
        }
        Ok(readings)
    }
}

/// Each phrase, with its place on the montage.
#[derive(Default)]
struct Montage<'a>(Vec<(&'a InkPhrase, Rect)>);

impl<'a> Montage<'a> {
    /// As many montages as the phrases need.
    fn set(phrases: impl Iterator<Item = &'a InkPhrase>) -> Vec<Self> {
        let (mut montages, mut montage, mut top) = (Vec::new(), Self::default(), MARGIN);
        for phrase in phrases {
            if top > TALLEST {
                montages.push(std::mem::take(&mut montage));
                top = MARGIN;
            }
            let (right, bottom) = (MARGIN + phrase.rect.width(), top + phrase.rect.height());
            montage.0.push((phrase, Rect { left: MARGIN, top, right, bottom }));
            top = bottom + MARGIN;
        }
        montages.extend((!montage.0.is_empty()).then_some(montage));
        montages
    }

    /// Copies each phrase's own ink with its grey fringe, leaving behind whatever was around it.
    fn print(&self, page: &Image) -> Image {
        let bounds = Rect::around(self.0.iter().map(|&(_, place)| place));
        let mut image =
            Image::blank((bounds.right + MARGIN) as usize, (bounds.bottom + MARGIN) as usize);
        for (phrase, place) in &self.0 {
            let moved_x = |x: usize| x + place.left as usize - phrase.rect.left as usize;
            let moved_y = |y: usize| y + place.top as usize - phrase.rect.top as usize;
            for (xs, y) in phrase.blobs.iter().flat_map(|blob| &blob.runs) {
                let xs = xs.start.saturating_sub(1)..page.width.min(xs.end + 1);
                for y in y.saturating_sub(1)..page.height.min(y + 2) {
                    image.row_mut(moved_y(y))[moved_x(xs.start)..moved_x(xs.end)]
                        .copy_from_slice(&page.row(y)[xs.clone()]);
                }
            }
        }
        image
    }

    /// Deals out the words read on a print at `scale` to their phrases.
    fn readings(&self, words: Vec<Recognised>, scale: f32) -> Vec<PhraseText> {
        let mut readings = vec![PhraseText::default(); self.0.len()];
        for Recognised { text, rect, confidence } in words {
            let line = self
                .0
                .partition_point(|(_, place)| place.bottom + MARGIN / 2.0 < rect.mid_y() / scale);
            let Some((phrase, place)) = self.0.get(line) else { continue };
            let on_page =
                |x: f32| (x / scale).clamp(place.left, place.right) - place.left + phrase.rect.left;
            let (baseline, size) = (phrase.baseline(), phrase.cap_height());
            let rect = Rect {
                left: on_page(rect.left),
                top: baseline - ASCENT * size,
                right: on_page(rect.right),
                bottom: baseline + DESCENT * size,
            };
            let reading = &mut readings[line];
            if reading.words.is_empty() || confidence < reading.confidence {
                reading.confidence = confidence;
            }
            reading.words.push(Word { text: mend(text, phrase), rect, ..Word::default() });
        }
        readings
    }
}

/// Corrects the two misreadings that change a number and that the shapes of its letters disprove:
/// a dollar sign taken for a digit, and a lone 1 taken for a 4.
fn mend(text: String, phrase: &InkPhrase) -> String {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).count();
    if let Some(amount) = text.strip_prefix(['3', '5', '8', 'S', '§'])
        && digits(amount) > 1
        && phrase.dollar_amount_length() == Some(digits(amount) + 1)
    {
        format!("${amount}")
    } else if text == "4" && phrase.is_one_narrow_letter() {
        "1".to_owned()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::ocr::blobs::Blob;

    /// Letters side by side, from each one's width, top and bottom.
    fn phrase(letters: &[(f32, f32, f32)]) -> InkPhrase {
        let blobs = letters.iter().enumerate().map(|(index, &(width, top, bottom))| {
            let left = 25.0 * index as f32;
            Blob { rect: Rect { left, top, right: left + width, bottom }, runs: Vec::new() }
        });
        InkPhrase { blobs: blobs.collect(), ..InkPhrase::default() }
    }

    #[test]
    fn a_digit_is_changed_only_when_its_shape_disproves_it() {
        let (dollar, digit, one) = ((20.0, 2.0, 39.0), (20.0, 5.0, 35.0), (12.0, 5.0, 35.0));
        for (read, letters, mended) in [
            ("560", &[dollar, digit, digit][..], "$60"),
            ("560", &[digit, digit, digit], "560"),
            ("560", &[dollar, digit, digit, digit], "560"),
            ("4", &[one], "1"),
            ("4", &[digit], "4"),
        ] {
            assert_eq!(mend(read.to_owned(), &phrase(letters)), mended);
        }
    }
}
