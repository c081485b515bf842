//! Draws the values of a form's fields. They are annotations, but unlike a reader's notes they are
//! the page's content.

use std::iter;

use hayro::hayro_interpret::{InterpreterCache, TransformExt, interpret};
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::object::dict::keys::{
    ANNOTS, AP, AS, BBOX, F, FF, FT, MATRIX, N, PARENT, RECT, RESOURCES, SUBTYPE, V,
};
use hayro::hayro_syntax::object::{self, Array, Dict, Name, Stream};
use hayro::hayro_syntax::page::{Page, Resources};
use hayro::kurbo::{Affine, Rect};

use super::canvas::Canvas;
use super::glyph::{Glyph, Ink, MIDDLE, Turn};
use super::{context, text_string};

/// The flags of an annotation that is not shown.
const UNSHOWN: u32 = 1 << 1 | 1 << 5;
/// The flags of a password's field and of a push button, neither of which shows a value.
const VALUELESS: u32 = 1 << 13 | 1 << 16;
/// An annotation of this intent is text that was typed onto the page, as on a form with no fields.
const TYPEWRITER: &[u8] = b"FreeTextTypewriter";
const INTENT: &[u8] = b"IT";
/// A field inherits from so many ancestors at most, in case they form a loop.
const MOST_ANCESTORS: usize = 16;
/// In points, for a value that the file does not draw.
const SIZE: f32 = 10.0;
const PADDING: f64 = 2.0;
const TICK: &str = "✓";

pub(super) fn draw<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, canvas: &mut Canvas<'_>) {
    let Some(annotations) = page.raw().get::<Array<'a>>(ANNOTS) else { return };
    for field in annotations.iter::<Dict<'a>>().filter(shows_value) {
        let Some(place) = field.get::<[f64; 4]>(RECT).map(to_rect) else { continue };
        let drawn = canvas.glyphs.len();
        let kind = lineage(&field).find_map(|field| field.get::<Name<'_>>(FT));
        if kind.as_deref() != Some(b"Btn") {
            draw_appearance(&field, place, page, cache, canvas);
        }
        if canvas.glyphs.len() == drawn
            && let Some(value) = value(&field)
        {
            let place = page.initial_transform(true).to_kurbo().transform_rect_bbox(place);
            set(&value, place, &mut canvas.glyphs);
        }
    }
}

fn to_rect([x0, y0, x1, y1]: [f64; 4]) -> Rect {
    Rect::new(x0, y0, x1, y1).abs()
}

/// A field, and then those from which it inherits.
fn lineage<'a>(field: &Dict<'a>) -> impl Iterator<Item = Dict<'a>> {
    iter::successors(Some(field.clone()), |field| field.get(PARENT)).take(MOST_ANCESTORS)
}

fn shows_value(annotation: &Dict<'_>) -> bool {
    let name = |key| annotation.get::<Name<'_>>(key);
    let is_typed = name(INTENT).is_some_and(|intent| intent.eq_ignore_ascii_case(TYPEWRITER));
    (is_typed || name(SUBTYPE).as_deref() == Some(b"Widget"))
        && annotation.get::<u32>(F).unwrap_or(0) & UNSHOWN == 0
        && lineage(annotation).find_map(|field| field.get::<u32>(FF)).unwrap_or(0) & VALUELESS == 0
}

/// Draws the field as the file does, which shows a number in its format.
fn draw_appearance<'a>(
    field: &Dict<'a>,
    place: Rect,
    page: &Page<'a>,
    cache: &InterpreterCache<'a>,
    canvas: &mut Canvas<'_>,
) -> Option<()> {
    let appearance = field.get::<Dict<'a>>(AP)?.get::<Stream<'a>>(N)?;
    let form = appearance.dict();
    let matrix = form.get(MATRIX).map_or(Affine::IDENTITY, Affine::new);
    let own = matrix.transform_rect_bbox(to_rect(form.get(BBOX)?));
    let fit = Affine::translate(-own.origin().to_vec2())
        .then_scale_non_uniform(place.width() / own.width(), place.height() / own.height())
        .then_translate(place.origin().to_vec2());
    let resources = form.get(RESOURCES).map(Resources::new);
    interpret(
        TypedIter::new(&appearance.decoded_data().ok()?),
        resources.as_ref().unwrap_or(page.resources()),
        &mut context(page, cache, fit * matrix),
        canvas,
    );
    Some(())
}

/// The text that was typed or chosen, or a tick for a box that is on.
fn value(field: &Dict<'_>) -> Option<String> {
    if let Some(text) = lineage(field).find_map(|field| field.get::<object::String<'_>>(V)) {
        return Some(text_string(text.as_bytes()).into_owned());
    }
    let state = field.get::<Name<'_>>(AS).or_else(|| field.get(V))?;
    (&*state != b"Off").then(|| TICK.to_owned())
}

/// Sets the lines of `text` down the middle of `place`, from its left, squeezed if need be.
fn set(text: &str, place: Rect, glyphs: &mut Vec<Glyph>) {
    let lines = || text.split(['\r', '\n']).filter(|line| !line.is_empty());
    let leading = place.height() as f32 / lines().count() as f32;
    let (size, room) = (SIZE.min(leading), (place.width() - 2.0 * PADDING).max(PADDING) as f32);
    for (row, line) in lines().enumerate() {
        let baseline = place.y0 as f32 + (row as f32 + 0.5) * leading + MIDDLE * size;
        let width = (size / 2.0).min(room / line.chars().count() as f32);
        glyphs.extend(line.chars().enumerate().map(|(index, letter)| Glyph {
            letter,
            x: (place.x0 + PADDING) as f32 + width * index as f32,
            baseline,
            width,
            size,
            turn: Turn::Right,
            bold: Some(false),
            ink: Ink::Mixed,
        }));
    }
}

#[cfg(test)]
mod tests {
    use pdf_writer::{Content, Name, Rect, TextStr};

    use crate::extract::pdf::fixtures::{PAY, REGULAR, annotated, first_table, write, write_rows};

    /// The last row of a table, whose last cell is left to an annotation.
    fn last_row(kind: &[u8], drawn: Option<&str>, value: impl pdf_writer::Primitive) -> String {
        let mut content = Content::new();
        write_rows(&mut content, &[PAY[0], PAY[1], "Manager|60,000"]);
        let appearance = drawn.map(|text| {
            let mut appearance = Content::new();
            write(&mut appearance, REGULAR, 10.0, (4.0, 6.0), text);
            appearance
        });
        let document = annotated(content, appearance, |annotation| {
            annotation.rect(Rect::new(300.0, 440.0, 400.0, 460.0));
            annotation.pair(Name(b"Subtype"), Name(kind)).pair(Name(b"V"), value);
        });
        first_table(document).remove(2)
    }

    #[test]
    fn a_readers_note_joins_no_cell() {
        assert_eq!(last_row(b"FreeText", Some("59,000?"), TextStr("")), "Manager|60,000|");
    }

    #[test]
    fn a_field_is_read_as_it_is_drawn() {
        assert_eq!(last_row(b"Widget", Some("61,000"), TextStr("61000")), PAY[2]);
    }

    #[test]
    fn a_field_that_is_not_drawn_gives_its_value() {
        assert_eq!(last_row(b"Widget", None, TextStr("€61,000")), "Manager|60,000|€61,000");
        assert_eq!(last_row(b"Widget", None, Name(b"Yes")), "Manager|60,000|✓");
        assert_eq!(last_row(b"Widget", None, Name(b"Off")), "Manager|60,000|");
    }
}
