//! One small table as a PDF: printed, or scanned.

use hayro::hayro_syntax;
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str};

/// In points. The page is square.
pub const SIDE: f32 = 300.0;
const TABLE: [&str; 4] = ["Depot|Bays|Crates", "Leeds|12|4,130", "Derby|25|3,895", "Hull|37|6,082"];

/// Where the text of a cell starts, in points from the top left.
pub fn origin(row: usize, col: usize) -> (f32, f32) {
    (40.0 + 80.0 * col as f32, 100.0 + 22.0 * row as f32)
}

pub fn printed() -> Vec<u8> {
    let mut content = Content::new();
    for (row, line) in TABLE.iter().enumerate() {
        for (col, text) in line.split('|').enumerate() {
            let (x, y) = origin(row, col);
            content.begin_text().set_font(Name(b"F"), 12.0).next_line(x, SIDE - y);
            content.show(Str(text.as_bytes())).end_text();
        }
    }
    file(content, None)
}

pub fn scanned() -> Vec<u8> {
    let source = hayro_syntax::Pdf::new(printed()).unwrap();
    let white = hayro::vello_cpu::color::palette::css::WHITE;
    let size = hayro::PixmapSettings { x_scale: 4.0, y_scale: 4.0, bg_color: white };
    let (cache, page) = (hayro::RenderCache::new(), &source.pages()[0]);
    let picture = hayro::render(page, &cache, &Default::default(), &Default::default(), &size);
    let mut content = Content::new();
    content.transform([SIDE, 0.0, 0.0, SIDE, 0.0, 0.0]).x_object(Name(b"I"));
    file(content, Some(picture.data().iter().map(|pixel| pixel.g).collect()))
}

fn file(content: Content, greys: Option<Vec<u8>>) -> Vec<u8> {
    let [catalog, tree, page_id, stream, font, image] = [1, 2, 3, 4, 5, 6].map(Ref::new);
    let mut file = Pdf::new();
    file.catalog(catalog).pages(tree);
    file.pages(tree).kids([page_id]).count(1);
    file.type1_font(font).base_font(Name(b"Helvetica"));
    let mut page = file.page(page_id);
    page.parent(tree).media_box(Rect::new(0.0, 0.0, SIDE, SIDE)).contents(stream);
    let mut resources = page.resources();
    resources.fonts().pair(Name(b"F"), font);
    resources.x_objects().pair(Name(b"I"), image);
    resources.finish();
    page.finish();
    file.stream(stream, &content.finish());
    if let Some(greys) = greys {
        let side = greys.len().isqrt() as i32;
        let mut picture = file.image_xobject(image, &greys);
        picture.width(side).height(side).bits_per_component(8).color_space().device_gray();
    }
    file.finish()
}
