//! Streams the XML inside a workbook or a Word document.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::ExtractError;

/// Elements and attributes go by their local names.
#[derive(Clone, Copy)]
pub enum XmlNode<'a> {
    Start(&'a str, Element<'a>),
    End(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Element<'a>(&'a BytesStart<'a>);

impl<'a> Element<'a> {
    pub fn get(self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = self.0.attributes();
        let mut attributes = attributes.with_checks(false).flatten();
        let value = attributes.find(|found| found.key.local_name().as_ref() == name)?.value;
        if value.contains('&') {
            Some(unescape(&value).ok()?.into_owned().into())
        } else {
            Some(value)
        }
    }

    pub fn has(self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|found| found == value)
    }

    pub fn count(self, name: &str) -> Option<usize> {
        self.get(name)?.parse::<u32>().ok().map(|count| count as usize)
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.get(name).map(|value| !matches!(&*value, "0" | "false" | "off"))
    }

    /// Whether a switch such as `<b/>` or `<b val="0"/>` is on.
    pub fn is_on(self) -> bool {
        self.flag("val").unwrap_or(true)
    }
}

/// Visits every node outside the `skipped` elements.
pub fn walk(
    part: impl BufRead,
    skipped: &[&str],
    mut visit: impl FnMut(XmlNode) -> Result<(), ExtractError>,
) -> Result<(), ExtractError> {
    let mut xml = Reader::from_reader(part);
    xml.config_mut().expand_empty_elements = true;
    xml.config_mut().check_end_names = false;
    let (mut buffer, mut unread, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(corrupt)? {
            Event::Start(element) if skipped.contains(&element.local_name().as_ref()) => {
                xml.read_to_end_into(element.name(), &mut unread).map_err(corrupt)?;
            }
            Event::Start(element) => {
                depth += 1;
                visit(XmlNode::Start(element.local_name().as_ref(), Element(&element)))?;
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                visit(XmlNode::End(element.local_name().as_ref()))?;
            }
            Event::Text(text) => visit(XmlNode::Text(&text))?,
            Event::CData(text) => visit(XmlNode::Text(&text))?,
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(corrupt)? {
                Some(c) => visit(XmlNode::Text(c.encode_utf8(&mut [0; 4])))?,
                None => {
                    visit(XmlNode::Text(resolve_predefined_entity(&entity).unwrap_or_default()))?
                }
            },
            Event::Eof if depth > 0 => return Err(corrupt("its text stops short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub fn corrupt(cause: impl ToString) -> ExtractError {
    ExtractError::corrupt("Office file", cause)
}
