//! Small PDFs for tests.

use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str, TextStr};

pub const REGULAR: Name<'static> = Name(b"F1");
pub const BOLD: Name<'static> = Name(b"F2");

/// A document of one page, 600 points square, turned by `rotation` degrees when shown.
pub fn document(content: Content, rotation: i32, title: &str) -> Vec<u8> {
    let [catalog, tree, page, stream, regular, bold, info] = [1, 2, 3, 4, 5, 6, 7].map(Ref::new);
    let mut pdf = Pdf::new();
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([page]).count(1);
    pdf.page(page)
        .parent(tree)
        .media_box(Rect::new(0.0, 0.0, 600.0, 600.0))
        .rotate(rotation)
        .contents(stream)
        .resources()
        .fonts()
        .pair(REGULAR, regular)
        .pair(BOLD, bold);
    pdf.type1_font(regular).base_font(Name(b"Helvetica"));
    pdf.type1_font(bold).base_font(Name(b"Helvetica-Bold"));
    pdf.stream(stream, &content.finish());
    pdf.document_info(info).title(TextStr(title));
    pdf.finish()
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
