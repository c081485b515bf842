//! Small PDFs for tests.

use pdf_writer::writers::Annotation;
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str, TextStr};

use crate::extract::fixtures::rows;

pub const PAY: [&str; 3] =
    ["Grade|Pay now|Pay later", "Head clerk|40,000|41,000", "Manager|60,000|61,000"];

pub const REGULAR: Name<'static> = Name(b"F1");
pub const BOLD: Name<'static> = Name(b"F2");
const ANNOTATION: Ref = Ref::new(8);

/// A document of one page, 600 points square, turned by `rotation` degrees when shown.
pub fn document(content: Content, rotation: i32, title: &str) -> Vec<u8> {
    page_with(content, rotation, title).finish()
}

/// Such a document with one annotation, which may have an `appearance` 100 points by 20.
pub fn annotated(
    content: Content,
    appearance: Option<Content>,
    describe: impl FnOnce(&mut Annotation<'_>),
) -> Vec<u8> {
    let (mut pdf, form) = (page_with(content, 0, ""), Ref::new(9));
    let mut annotation = pdf.annotation(ANNOTATION);
    describe(&mut annotation);
    if appearance.is_some() {
        annotation.insert(Name(b"AP")).dict().pair(Name(b"N"), form);
    }
    annotation.finish();
    if let Some(appearance) = appearance {
        pdf.form_xobject(form, &appearance.finish()).bbox(Rect::new(0.0, 0.0, 100.0, 20.0));
    }
    pdf.finish()
}

fn page_with(content: Content, rotation: i32, title: &str) -> Pdf {
    let [catalog, tree, page, stream, regular, bold, info] = [1, 2, 3, 4, 5, 6, 7].map(Ref::new);
    let mut pdf = Pdf::new();
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([page]).count(1);
    pdf.page(page)
        .parent(tree)
        .media_box(Rect::new(0.0, 0.0, 600.0, 600.0))
        .rotate(rotation)
        .contents(stream)
        .annotations([ANNOTATION])
        .resources()
        .fonts()
        .pair(REGULAR, regular)
        .pair(BOLD, bold);
    pdf.type1_font(regular).base_font(Name(b"Helvetica"));
    pdf.type1_font(bold).base_font(Name(b"Helvetica-Bold"));
    pdf.stream(stream, &content.finish());
    pdf.document_info(info).title(TextStr(title));
    pdf
}

/// Sets `text` with its baseline starting at `x` and `y` from the bottom left.
pub fn write(content: &mut Content, font: Name<'_>, size: f32, (x, y): (f32, f32), text: &str) {
    content.begin_text().set_font(font, size).next_line(x, y).show(Str(text.as_bytes())).end_text();
}

/// Sets rows of cells 100 points wide and 20 high, from (100, 500) down. The first row is bold.
pub fn write_rows(content: &mut Content, rows: &[&str]) {
    for (cells, row) in rows.iter().zip(0u8..) {
        for (text, col) in cells.split('|').zip(0u8..) {
            let at = (104.0 + 100.0 * f32::from(col), 486.0 - 20.0 * f32::from(row));
            write(content, if row == 0 { BOLD } else { REGULAR }, 10.0, at, text);
        }
    }
}

/// The rows of `PAY`, drawn after whatever `prepare` draws.
pub fn pay_table(prepare: impl FnOnce(&mut Content)) -> Content {
    let mut content = Content::new();
    prepare(&mut content);
    write_rows(&mut content, &PAY);
    content
}

/// The rows of the first table on a page.
pub fn table(content: Content) -> Vec<String> {
    first_table(document(content, 0, ""))
}

pub fn first_table(document: Vec<u8>) -> Vec<String> {
    rows(&super::read(document, &Default::default(), &|_| {}).unwrap().grids[0])
}
