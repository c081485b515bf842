//! Helvetica, which every PDF reader has, with the widths that setting a line needs.

/// Widths in thousandths of the font's size, from the space to the tilde.
const REGULAR: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
const BOLD: [u16; 95] = [
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
];

#[derive(Clone, Copy, Debug)]
pub enum Face {
    Regular,
    Bold,
}

impl Face {
    pub fn name(self) -> pdf_writer::Name<'static> {
        pdf_writer::Name(match self {
            Self::Regular => b"Helvetica",
            Self::Bold => b"Helvetica-Bold",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DemoFont {
    pub face: Face,
    pub size: f32,
}

impl DemoFont {
    /// The distance from one baseline to the next.
    pub fn leading(self) -> f32 {
        self.size * 1.4
    }

    pub fn width(self, text: &str) -> f32 {
        let widths = match self.face {
            Face::Regular => &REGULAR,
            Face::Bold => &BOLD,
        };
        let each = text.bytes().filter_map(|byte| widths.get(usize::from(byte.checked_sub(b' ')?)));
        each.copied().map(f32::from).sum::<f32>() * self.size / 1000.0
    }

    /// `text` broken between words into lines no wider than `width`.
    pub fn wrap(self, text: &str, width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut() {
                Some(line) if self.width(line) + self.width(" ") + self.width(word) <= width => {
                    line.push(' ');
                    line.push_str(word);
                }
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }
}
