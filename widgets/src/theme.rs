//! Styles named for what they mean.

use std::borrow::Cow;
use std::fmt;

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

macro_rules! theme {
    ($($(#[$doc:meta])* $name:ident = $plain:expr,)*) => {
        /// The default has no colour. Each style is also a method that applies it to some text.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Theme {
            $($(#[$doc])* pub $name: Style,)*
            /// The finished screen is to pass through [`crate::ascii::downgrade`].
            pub ascii: bool,
        }

        impl Default for Theme {
            fn default() -> Self {
                Self { $($name: $plain,)* ascii: false }
            }
        }

        impl Theme {
            /// The names that [`Theme::set`] accepts.
            pub const STYLES: &[&str] = &[$(stringify!($name)),*];

            $($(#[$doc])*
            pub fn $name<'a>(&self, text: impl Into<Cow<'a, str>>) -> Span<'a> {
                Span::styled(text, self.$name)
            })*

            fn style_mut(&mut self, name: &str) -> Option<&mut Style> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

theme! {
    /// Ordinary text.
    text = Style::new(),
    /// Labels, and text of second rank.
    muted = Style::new(),
    /// Titles and key figures.
    strong = Style::new().bold(),
    /// Column headings.
    heading = Style::new().bold(),
    /// Work in progress, and the names of ObjectTypes.
    accent = Style::new(),
    /// What is done or healthy.
    good = Style::new(),
    /// What waits, or needs a person.
    warning = Style::new().bold(),
    /// What failed.
    bad = Style::new().bold(),
    /// Borders, and the empty part of a gauge.
    border = Style::new(),
    /// The border and title of the pane that takes keys.
    focus = Style::new().bold(),
    /// The selected row, and a demo's caption.
    selected = Style::new().reversed(),
    /// The current tab.
    badge = Style::new().reversed().bold(),
    /// A key in a hint.
    key = Style::new().bold(),
    /// A hint for a key that does not work now.
    disabled = Style::new().dim(),
    /// The first section of a stacked gauge.
    series1 = Style::new(),
    /// The second.
    series2 = Style::new(),
    /// The third.
    series3 = Style::new(),
    /// The fourth.
    series4 = Style::new(),
}

/// Why [`Theme::set`] refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StyleError {
    UnknownStyle,
    UnknownWord(String),
}

impl fmt::Display for StyleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownStyle => write!(f, "the styles are {}", Theme::STYLES.join(", ")),
            Self::UnknownWord(word) => write!(f, "{word:?} is neither a colour nor an attribute"),
        }
    }
}

impl std::error::Error for StyleError {}

impl Theme {
    /// Sets one style from words such as `bold yellow on #202020`.
    pub fn set(&mut self, name: &str, words: &str) -> Result<(), StyleError> {
        let style = self.style_mut(name).ok_or(StyleError::UnknownStyle)?;
        *style = parse_style(words)?;
        Ok(())
    }

    /// The fill of a stacked gauge's section. Where colour cannot tell them apart, shading does.
    pub fn series(&self, index: usize) -> Span<'static> {
        let styles = [self.series1, self.series2, self.series3, self.series4];
        let index = index % styles.len();
        let shade = if self.series1 == self.series2 { index } else { 0 };
        Span::styled(["█", "▓", "▒", "░"][shade], styles[index])
    }

    /// A section's mark in a legend. Unless shading must show, it is too small to run into a bar.
    pub fn swatch(&self, index: usize) -> Span<'static> {
        let fill = self.series(index);
        if self.series1 == self.series2 { fill } else { fill.content("■") }
    }
}

fn parse_style(words: &str) -> Result<Style, StyleError> {
    let colour =
        |word: &str| word.parse::<Color>().map_err(|_| StyleError::UnknownWord(word.to_owned()));
    let mut style = Style::new();
    let mut words = words.split_whitespace();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style.bg(colour(words.next().unwrap_or(word))?),
            _ => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_style_is_attributes_a_colour_and_a_background() {
        let mut theme = Theme::default();
        theme.set("good", "bold 114 on #102030").unwrap();
        assert_eq!(
            theme.good,
            Style::new().bold().fg(Color::Indexed(114)).bg(Color::Rgb(16, 32, 48))
        );
    }

    #[test]
    fn a_mistake_is_named() {
        let mut theme = Theme::default();
        assert_eq!(theme.set("god", "red"), Err(StyleError::UnknownStyle));
        assert_eq!(theme.set("good", "grene"), Err(StyleError::UnknownWord("grene".into())));
        assert_eq!(theme.set("good", "red on"), Err(StyleError::UnknownWord("on".into())));
    }

    #[test]
    fn sections_differ_without_colour() {
        let theme = Theme::default();
        assert_ne!(theme.series(0).content, theme.series(1).content);
    }
}
