//! A list of strings in two allocations, which keeps a million-row table small.

use std::fmt;
use std::ops::Index;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    /// # Panics
    ///
    /// Past 4 GiB of text, which the limits on input rule out.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends
            .push(u32::try_from(self.joined.len()).expect("input limits keep text under 4 GiB"));
    }

    pub fn insert(&mut self, index: usize, text: &str) {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.joined.insert_str(start as usize, text);
        self.ends.insert(index, start);
        self.ends[index..].iter_mut().for_each(|end| *end += text.len() as u32);
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.joined.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }

    pub fn shrink_to_fit(&mut self) {
        self.joined.shrink_to_fit();
        self.ends.shrink_to_fit();
    }

    /// None unless each of `ends` is a boundary in `joined`, in order.
    pub fn from_parts(joined: String, ends: Vec<u32>) -> Option<Self> {
        let is_sound =
            ends.is_sorted() && ends.iter().all(|&end| joined.is_char_boundary(end as usize));
        is_sound.then_some(Self { joined, ends })
    }

    /// All the text, and where each one ends in it.
    pub fn parts(&self) -> (&str, &[u32]) {
        (&self.joined, &self.ends)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Feeds a hasher so that the boundaries between the texts count.
    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        let ends: Vec<u8> = self.ends.iter().flat_map(|end| end.to_le_bytes()).collect();
        hasher
            .update(&(self.len() as u64).to_le_bytes())
            .update(&ends)
            .update(self.joined.as_bytes());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }
}

impl Index<usize> for Texts {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start as usize..self.ends[index] as usize]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

impl fmt::Debug for Texts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
