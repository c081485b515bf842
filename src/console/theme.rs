//! Choosing a theme: a built-in one, the user's own file, or none under `NO_COLOR`.

use std::collections::BTreeMap;
use std::{env, fs, io};

use strata_widgets::{StyleError, Theme};

const BUILT_IN: [(&str, &str); 3] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
];
/// The key by which a user's file names the built-in theme that it changes.
const BASE: &str = "base";

#[derive(Debug, thiserror::Error)]
pub enum ThemeError {
    #[error("theme {name} is not dark, light, high-contrast or a readable file: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("theme {name} is not valid: {cause}")]
    Syntax { name: String, cause: Box<toml::de::Error> },
    #[error("theme {name}: base {base:?} is not dark, light or high-contrast")]
    Base { name: String, base: String },
    #[error("theme {name}: bad key {key:?}: {cause}")]
    Style { name: String, key: String, cause: StyleError },
}

/// With no choice made, `NO_COLOR` turns colour off, and `COLORFGBG` picks dark or light.
pub fn load_theme(name_or_path: Option<&str>, ascii: bool) -> Result<Theme, ThemeError> {
    let no_colour = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let theme = choose(name_or_path, no_colour, &env::var("COLORFGBG").unwrap_or_default())?;
    Ok(Theme { ascii, ..theme })
}

fn choose(choice: Option<&str>, no_colour: bool, colours: &str) -> Result<Theme, ThemeError> {
    let light = matches!(colours.rsplit(';').next(), Some("7" | "15"));
    let name = choice.unwrap_or(if light { "light" } else { "dark" });
    let theme = match built_in(name) {
        Some(text) => parse(name, text, Theme::default())?,
        None => read(name)?,
    };
    Ok(if no_colour { Theme::default() } else { theme })
}

fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

fn read(path: &str) -> Result<Theme, ThemeError> {
    let text = fs::read_to_string(path)
        .map_err(|cause| ThemeError::Unreadable { name: path.to_owned(), cause })?;
    let base = entries(path, &text)?.remove(BASE).unwrap_or_else(|| "dark".to_owned());
    let Some(base_text) = built_in(&base) else {
        return Err(ThemeError::Base { name: path.to_owned(), base });
    };
    parse(path, &text, parse(&base, base_text, Theme::default())?)
}

fn entries(name: &str, text: &str) -> Result<BTreeMap<String, String>, ThemeError> {
    toml::from_str(text)
        .map_err(|cause| ThemeError::Syntax { name: name.to_owned(), cause: Box::new(cause) })
}

fn parse(name: &str, text: &str, mut theme: Theme) -> Result<Theme, ThemeError> {
    for (key, words) in entries(name, text)?.into_iter().filter(|(key, _)| key != BASE) {
        if let Err(cause) = theme.set(&key, &words) {
            return Err(ThemeError::Style { name: name.to_owned(), key, cause });
        }
    }
    Ok(theme)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_file(text: &str) -> Result<Theme, ThemeError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.toml");
        fs::write(&path, text).unwrap();
        choose(path.to_str(), false, "")
    }

    #[test]
    fn every_built_in_theme_is_complete_and_its_selection_shows_on_any_background() {
        for (name, text) in BUILT_IN {
            assert_eq!(entries(name, text).unwrap().len(), Theme::STYLES.len(), "{name}");
            let selected = choose(Some(name), false, "").unwrap().selected;
            assert!(selected.fg.is_some() && selected.bg.is_some(), "{name}");
        }
    }

    #[test]
    fn the_environment_turns_colour_off_or_picks_light() {
        assert_eq!(choose(Some("dark"), true, "").unwrap(), Theme::default());
        assert_eq!(choose(None, false, "0;15").unwrap(), choose(Some("light"), false, "").unwrap());
    }

    #[test]
    fn a_file_changes_only_what_it_names() {
        let mut expected = choose(Some("light"), false, "").unwrap();
        expected.set("good", "blue").unwrap();
        assert_eq!(from_file("base = 'light'\ngood = 'blue'").unwrap(), expected);
    }

    #[test]
    fn a_mistake_names_the_file_and_the_key() {
        let cases = [
            ("god = 'red'", "god"),
            ("bad = 'rde'", "rde"),
            ("bad = 7", "bad"),
            ("base = 'x'", "base"),
        ];
        for (text, culprit) in cases {
            let message = from_file(text).unwrap_err().to_string();
            assert!(message.contains("mine.toml") && message.contains(culprit), "{message}");
        }
        assert!(choose(Some("drak"), false, "").unwrap_err().to_string().contains("drak"));
    }
}
