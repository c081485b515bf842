//! Small tables as a PDF: printed, or scanned.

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
    with_pages(&[&TABLE])
}

/// Each page has its rows, whose cells are parted by `|`.
pub fn with_pages(pages: &[&[&str]]) -> Vec<u8> {
    let page = |rows: &&[&str]| {
        let mut content = Content::new();
        for (row, line) in rows.iter().enumerate() {
            for (col, text) in line.split('|').enumerate() {
                let (x, y) = origin(row, col);
                content.begin_text().set_font(Name(b"F"), 12.0).next_line(x, SIDE - y);
                content.show(Str(text.as_bytes())).end_text();
            }
        }
        content
    };
    file(pages.iter().map(page).collect(), None)
}

pub fn scanned() -> Vec<u8> {
    let source = hayro_syntax::Pdf::new(printed()).unwrap();
    let white = hayro::vello_cpu::color::palette::css::WHITE;
    let size = hayro::PixmapSettings { x_scale: 4.0, y_scale: 4.0, bg_color: white };
    let (cache, page) = (hayro::RenderCache::new(), &source.pages()[0]);
    let picture = hayro::render(page, &cache, &Default::default(), &Default::default(), &size);
    let mut content = Content::new();
    content.transform([SIDE, 0.0, 0.0, SIDE, 0.0, 0.0]).x_object(Name(b"I"));
    file(vec![content], Some(picture.data().iter().map(|pixel| pixel.g).collect()))
}

fn file(contents: Vec<Content>, greys: Option<Vec<u8>>) -> Vec<u8> {
    let [catalog, tree, font, image] = [1, 2, 3, 4].map(Ref::new);
    let ids = (5..).step_by(2).take(contents.len());
    let mut file = Pdf::new();
    file.catalog(catalog).pages(tree);
    file.pages(tree).kids(ids.clone().map(Ref::new)).count(contents.len() as i32);
    file.type1_font(font).base_font(Name(b"Helvetica"));
    for (id, content) in ids.zip(contents) {
        let (mut page, stream) = (file.page(Ref::new(id)), Ref::new(id + 1));
        page.parent(tree).media_box(Rect::new(0.0, 0.0, SIDE, SIDE)).contents(stream);
        let mut resources = page.resources();
        resources.fonts().pair(Name(b"F"), font);
        resources.x_objects().pair(Name(b"I"), image);
        resources.finish();
        page.finish();
        file.stream(stream, &content.finish());
    }
    if let Some(greys) = greys {
        let side = greys.len().isqrt() as i32;
        let mut picture = file.image_xobject(image, &greys);
        picture.width(side).height(side).bits_per_component(8).color_space().device_gray();
    }
    file.finish()
}
