//! Enough of a document's words to show its language.

use crate::vocabulary;

/// About a fifth of so many words of prose are the small ones by which languages are told apart.
const ENOUGH: usize = 100;
const MOST: usize = 2000;

#[derive(Debug, Default)]
pub struct OcrSample(Vec<String>);

impl OcrSample {
    pub fn of<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        let mut sample = Self::default();
        sample.extend(words);
        sample
    }

    /// Takes the words of several letters in lower case. A cell's `Y` or `DE` is no small word.
    pub fn extend<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let plain = words.filter(|word| word.len() > 1 && word.chars().all(char::is_lowercase));
        self.0.extend(plain.take(MOST - self.0.len()).map(str::to_owned));
    }

    pub fn is_enough(&self) -> bool {
        self.0.len() >= ENOUGH
    }

    /// As tesseract names it.
    pub fn language(&self) -> Option<String> {
        vocabulary::language(&self.0.join(" "))
    }
}
