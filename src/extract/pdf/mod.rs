//! Reads a PDF: each page becomes words and ruling lines, in which `layout` finds the tables.

mod bidi;
mod canvas;
mod coats;
mod fields;
#[cfg(test)]
mod fixtures;
mod glyph;
mod picture;
mod seen;
mod shapes;
mod spelling;
mod title;
mod unreadable;
mod weight;
mod words;

use std::borrow::Cow;
use std::mem;

use encoding_rs::WINDOWS_1252;
use hayro::hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret_page,
};
use hayro::hayro_syntax::{self, DecryptionError, LoadPdfError, Pdf};
use hayro::kurbo::{self, Affine};

use self::canvas::Canvas;
use self::glyph::Turn;
pub use self::picture::picture;
use self::unreadable::Unreadable;
use self::weight::Weights;
use super::layout::page::{Page, Rect};
use super::troubles::Trouble;
use super::{ExtractError, OnProgress, Options, PageProgress, layout, limits, ocr};
use crate::model::grid::{Extraction, SourceKind};

pub fn read(
    bytes: Vec<u8>,
    options: &Options,
    report: OnProgress,
) -> Result<Extraction, ExtractError> {
    let pdf = open(bytes)?;
    limits::check(pdf.pages().len(), limits::MAX_PAGES, "pages")?;
    let total = pdf.pages().len() as u32;
    let (cache, mut weights) = (InterpreterCache::new(), Weights::default());
    let (mut pages, mut pictures) = (Vec::new(), Vec::new());
    for (source, number) in pdf.pages().iter().zip(1..) {
        let mut canvas = draw(source, &cache, &mut weights);
        pictures.push(mem::take(&mut canvas.pictures));
        pages.push(geometry(canvas, bounds(source), number));
        report(PageProgress { done: number, total, ocr: false });
    }

    let Unreadable { mut scans, mut pictured_tables } = unreadable::find(&pages, &pictures);
    let asked = pictured_tables.extract_if(.., |page| options.pages.contains(page));
    scans.extend(asked.map(|page| page as usize - 1));
    scans.sort_unstable();
    let own_words = pages.iter().flat_map(|page| &page.words).map(|word| word.text.as_str());
    let ocr::Scans { pages: recognised, mut troubles, ocr } =
        ocr::read_scans(&pdf, &scans, own_words, options.ocr, report);
    for page in recognised {
        let index = page.number as usize - 1;
        pages[index] = page;
    }
    let layout::FoundTables { grids, prose, losses } = layout::read(&pages, &options.pages);
    pictured_tables.into_iter().for_each(|page| troubles.add(page, Trouble::Pictured));
    losses.into_iter().for_each(|(page, loss)| troubles.add(page, Trouble::Lost(loss)));
    Ok(Extraction {
        kind: SourceKind::Pdf,
        title: title::title(pdf.metadata().title.as_deref(), pages.first()),
        pages: total,
        grids,
        prose,
        diagnostics: troubles.into_diagnostics(),
        ocr,
    })
}

fn open(bytes: Vec<u8>) -> Result<Pdf, ExtractError> {
    let corrupt = |cause: &str| ExtractError::corrupt("PDF", cause);
    let whole = has_end_marker(&bytes);
    match Pdf::new(bytes) {
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected)) => {
            Err(ExtractError::Encrypted)
        }
        // The parser salvages what it can of half a file, and the rest would go missing unseen.
        _ if !whole => Err(ExtractError::Truncated("the PDF's end is missing".to_owned())),
        Err(LoadPdfError::Decryption(_)) => {
            Err(corrupt("its encryption is damaged or of an unknown kind"))
        }
        Err(LoadPdfError::Invalid) => Err(corrupt("its structure is damaged")),
        Ok(pdf) if pdf.pages().is_empty() => Err(corrupt("it has no pages")),
        Ok(pdf) => Ok(pdf),
    }
}

/// Whether `%%EOF` follows the last object. Padding or a web page's footer may follow it in turn.
fn has_end_marker(bytes: &[u8]) -> bool {
    let last = bytes.windows(5).rfind(|window| matches!(*window, b"%%EOF" | b"ndobj" | b"0 obj"));
    last.is_some_and(|window| window == b"%%EOF")
}

fn bounds(page: &hayro_syntax::page::Page<'_>) -> kurbo::Rect {
    let (width, height) = page.render_dimensions();
    kurbo::Rect::new(0.0, 0.0, width.into(), height.into())
}

fn draw<'a, 'w>(
    page: &hayro_syntax::page::Page<'a>,
    cache: &InterpreterCache<'a>,
    weights: &'w mut Weights,
) -> Canvas<'w> {
    let mut context = context(page, cache, Affine::IDENTITY);
    let mut canvas = Canvas::new(bounds(page), weights);
    interpret_page(page, &mut context, &mut canvas);
    fields::draw(page, cache, &mut canvas);
    seen::drop_unseen(&mut canvas);
    canvas
}

/// For drawing what `placement` puts on the page. Annotations are a reader's, and are left out.
fn context<'a>(
    page: &hayro_syntax::page::Page<'a>,
    cache: &InterpreterCache<'a>,
    placement: Affine,
) -> Context<'a> {
    let transform = page.initial_transform(true).to_kurbo() * placement;
    let settings =
        InterpreterSettings { render_content: RenderContent::PAGE, ..Default::default() };
    Context::new(transform, bounds(page), cache, page.xref(), settings)
}

/// What was drawn, turned so that most of the text is upright.
fn geometry(canvas: Canvas<'_>, bounds: kurbo::Rect, number: u32) -> Page {
    let turn = Turn::commonest(&canvas.glyphs);
    let turned = turn.upright().transform_rect_bbox(bounds);
    let view = Affine::translate(-turned.origin().to_vec2()) * turn.upright();
    let place = |rects: &[kurbo::Rect]| {
        rects.iter().map(|&rect| to_rect(view.transform_rect_bbox(rect))).collect()
    };
    Page {
        number,
        width: turned.width() as f32,
        height: turned.height() as f32,
        scanned: glyph::is_text_layer(&canvas.glyphs),
        words: words::words(canvas.glyphs, turn, view),
        drawings: place(&canvas.shapes.drawings),
        rules: place(&canvas.shapes.rules()),
        to_viewer: view.inverse(),
    }
}

/// The text of a string outside a page's content, such as the title or a field's value.
fn text_string(bytes: &[u8]) -> Cow<'_, str> {
    WINDOWS_1252.decode(bytes).0
}

fn to_rect(rect: kurbo::Rect) -> Rect {
    Rect {
        left: rect.x0 as f32,
        top: rect.y0 as f32,
        right: rect.x1 as f32,
        bottom: rect.y1 as f32,
    }
}

#[cfg(test)]
mod tests {
    use super::fixtures::{BOLD, PAY, REGULAR, document, pay_table, write, write_rows};
    use super::*;
    use crate::extract::fixtures::rows;
    use pdf_writer::Content;
    use pdf_writer::types::TextRenderingMode;

    fn read(bytes: Vec<u8>, report: OnProgress) -> Result<Extraction, ExtractError> {
        super::read(bytes, &super::Options { ocr: true, ..Default::default() }, report)
    }

    fn extract(content: Content) -> Extraction {
        read(document(content, 0, ""), &|_| {}).unwrap()
    }

    #[test]
    fn a_table_reads_the_same_however_the_page_is_turned() {
        for rotation in [0, 90, 180, 270] {
            let grids = read(document(pay_table(|_| {}), rotation, ""), &|_| {}).unwrap().grids;
            assert_eq!(rows(&grids[0]), PAY, "turned by {rotation}");
            assert_eq!(grids[0].header_rows, Some(1));
        }
    }

    #[test]
    fn a_cells_box_turns_with_the_page() {
        let turned = |rotation| {
            let bytes = document(pay_table(|_| {}), rotation, "");
            let size = bounds(&open(bytes.clone()).unwrap().pages()[0]).size();
            (read(bytes, &|_| {}).unwrap().grids[0].places.boxes[4], size.width as f32)
        };
        let ([left, top, right, bottom], _) = turned(0);
        assert!((203.0..205.0).contains(&left) && (25.0..40.0).contains(&(right - left)));
        let (found, width) = turned(90);
        let expected = [width - bottom, left, width - top, right];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.2), "{found:?}");
    }

    #[test]
    fn a_sideways_heading_falls_into_its_column() {
        let mut content = Content::new();
        write_rows(&mut content, &["Grade|Pay now", PAY[1], PAY[2]]);
        content.transform([0.0, 1.0, -1.0, 0.0, 322.0, 478.0]);
        write(&mut content, BOLD, 6.0, (0.0, 0.0), "Pay later");
        assert_eq!(rows(&extract(content).grids[0]), PAY);
    }

    #[test]
    fn invisible_text_is_read_and_marked_as_scanned() {
        let grids = extract(pay_table(|content| {
            content.set_text_rendering_mode(TextRenderingMode::Invisible);
        }))
        .grids;
        assert_eq!(rows(&grids[0]), PAY);
        assert!(grids[0].scanned);
    }

    #[test]
    fn a_footnote_mark_does_not_become_a_digit_of_its_number() {
        let mut content = pay_table(|_| {});
        write(&mut content, REGULAR, 6.0, (334.6, 450.0), "2");
        assert_eq!(extract(content).grids[0].cell(2, 2), "61,000²");
    }

    #[test]
    fn text_drawn_twice_is_read_once() {
        let content = pay_table(|content| {
            write_rows(content, &PAY);
            content.transform([1.0, 0.0, 0.0, 1.0, 0.3, 0.0]);
        });
        assert_eq!(rows(&extract(content).grids[0]), PAY);
    }

    #[test]
    fn a_digit_that_is_filled_and_stroked_is_read_once() {
        let mut content = Content::new();
        content.set_text_rendering_mode(TextRenderingMode::FillStroke);
        write_rows(&mut content, &["Grade|  2|  3", PAY[1], PAY[2]]);
        assert_eq!(rows(&extract(content).grids[0])[0], "Grade|2|3");
    }

    #[test]
    fn shaded_cells_make_a_table_without_any_line() {
        let terms = ["Term|Meaning", "Week|Seven days"];
        let mut content = Content::new();
        for (x, y, grey) in
            [(100.0, 480.0, 0.6), (200.0, 480.0, 0.7), (100.0, 460.0, 0.8), (200.0, 460.0, 0.9)]
        {
            content.set_fill_gray(grey).rect(x, y, 100.0, 20.0).fill_nonzero();
        }
        write_rows(content.set_fill_gray(0.0), &terms);
        assert_eq!(rows(&extract(content).grids[0]), terms);
    }

    #[test]
    fn the_printed_title_stands_in_for_a_file_name() {
        let title = |stated| {
            let content =
                pay_table(|content| write(content, BOLD, 20.0, (100.0, 560.0), "Mill Agreement"));
            read(document(content, 0, stated), &|_| {}).unwrap().title.unwrap()
        };
        assert_eq!(title("Café staff rates"), "Café staff rates");
        assert_eq!(title("Microsoft Word - final draft.docx"), "Mill Agreement");
    }

    #[test]
    fn half_a_file_is_refused_though_its_page_could_be_read() {
        let mut bytes = document(pay_table(|_| {}), 0, "");
        bytes.truncate(bytes.len() - 200);
        assert!(matches!(read(bytes, &|_| {}), Err(ExtractError::Truncated(_))));
        let stub = b"%PDF-1.7\n%%EOF".to_vec();
        assert!(matches!(read(stub, &|_| {}), Err(ExtractError::Corrupt { .. })));
    }

    #[test]
    fn a_file_that_needs_a_password_says_so() {
        let key = "00".repeat(32);
        let locked = format!(
            "trailer\n<< /ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
        );
        let mut bytes = document(pay_table(|_| {}), 0, "");
        let trailer = bytes.windows(10).position(|window| window == b"trailer\n<<").unwrap();
        bytes.splice(trailer..trailer + 10, locked.bytes());
        assert_eq!(read(bytes, &|_| {}), Err(ExtractError::Encrypted));
    }
}
