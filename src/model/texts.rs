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
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends
            .push(u32::try_from(self.joined.len()).expect("input limits keep text under 4 GiB"));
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
