//! Reads a PDF: each page becomes words and ruling lines, in which `layout` finds the tables.

mod canvas;
mod shapes;
mod title;
mod weight;
mod words;

use hayro::hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
};
use hayro::hayro_syntax::{self, DecryptionError, LoadPdfError, Pdf};
use hayro::kurbo::{self, Affine};

use self::canvas::Canvas;
use self::weight::Weights;
use self::words::Turn;
use super::layout::page::{Page, Rect};
use super::{ExtractError, Progress, Report, layout, limits, ocr};
use crate::model::grid::{Extraction, SourceKind};

/// A scan may carry this many real letters: a stamp, a page number or a running head.
const MOST_LETTERS_ON_SCAN: usize = 150;
/// The share of a page that images cover when they might be a scan or a pasted table.
const SCAN_COVER: f64 = 0.2;
/// A page with no text and this many curved shapes has had its letters turned into outlines.
const OUTLINED_LETTERS: usize = 200;

pub fn read(bytes: Vec<u8>, report: Report) -> Result<Extraction, ExtractError> {
    let pdf = open(bytes)?;
    limits::check(pdf.pages().len(), limits::MAX_PAGES, "pages")?;
    let total = pdf.pages().len() as u32;
    let (cache, mut weights) = (InterpreterCache::new(), Weights::default());
    let (mut pages, mut scanned) = (Vec::new(), Vec::new());
    for (source, number) in pdf.pages().iter().zip(1..) {
        let canvas = draw(source, &cache, &mut weights);
        if needs_ocr(&canvas, bounds(source)) {
            scanned.push(pages.len());
        }
        pages.push(geometry(&canvas, bounds(source), number));
        report(Progress { done: number, total, ocr: false });
    }

    let scans = ocr::read_scans(&pdf, &scanned, report);
    for page in scans.pages {
        let index = page.number as usize - 1;
        pages[index] = page;
    }
    Ok(Extraction {
        kind: SourceKind::Pdf,
        title: title::title(pdf.metadata().title.as_deref(), pages.first()),
        pages: total,
        grids: layout::find_tables(&pages),
        warnings: scans.warnings,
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
    let (transform, settings) =
        (page.initial_transform(true).to_kurbo(), InterpreterSettings::default());
    let mut context = Context::new(transform, bounds(page), cache, page.xref(), settings);
    let mut canvas = Canvas::new(bounds(page), weights);
    interpret_page(page, &mut context, &mut canvas);
    canvas
}

fn needs_ocr(canvas: &Canvas<'_>, bounds: kurbo::Rect) -> bool {
    let letters = || canvas.glyphs.iter().map(|glyph| glyph.letter);
    let legible = letters().filter(|letter| letter.is_alphanumeric()).count();
    let unmapped = letters().filter(|&letter| letter == char::REPLACEMENT_CHARACTER).count();
    let drawn = canvas.pictured >= SCAN_COVER * bounds.area()
        || canvas.shapes.drawings.len() >= OUTLINED_LETTERS;
    (drawn && legible <= MOST_LETTERS_ON_SCAN) || unmapped > legible.max(MOST_LETTERS_ON_SCAN)
}

/// What was drawn, turned so that most of the text is upright.
fn geometry(canvas: &Canvas<'_>, bounds: kurbo::Rect, number: u32) -> Page {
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
        words: words::words(&canvas.glyphs, turn, view),
        rules: place(&canvas.shapes.rules()),
        drawings: place(&canvas.shapes.drawings),
        scanned: 2 * canvas.glyphs.iter().filter(|glyph| glyph.hidden).count()
            > canvas.glyphs.len(),
    }
}

fn to_rect(rect: kurbo::Rect) -> Rect {
    Rect {
        left: rect.x0 as f32,
        top: rect.y0 as f32,
        right: rect.x1 as f32,
        bottom: rect.y1 as f32,
    }
}
