//! Sets a document on A4 pages: a cover, then numbered clauses with their ruled tables.
//!
//! Lengths are in points, and heights are measured up from the foot of the page.

use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str, TextStr};

use super::employer::{DemoTable, number};
use super::font::{DemoFont, Face};

const PAGE: Rect = Rect { x1: 0.0, y1: 0.0, x2: 595.0, y2: 842.0 };
const MARGIN: f32 = 64.0;
const TOP: f32 = PAGE.y2 - MARGIN;
const RIGHT: f32 = PAGE.x2 - MARGIN;
/// Where a clause's text starts, to the right of its number.
const INDENT: f32 = MARGIN + 30.0;
const MEASURE: f32 = RIGHT - INDENT;
/// The space between paragraphs, and around the text of a cell.
const GAP: f32 = 8.0;
const CELL_PADDING: (f32, f32) = (7.0, 3.0);
/// Of a row whose label starts with a space.
const NESTING: f32 = 12.0;
/// The width of a table's column of labels, and the most that any other has.
const LABEL_WIDTH: f32 = 140.0;
const COLUMN_WIDTH: f32 = 125.0;

const TITLE: DemoFont = DemoFont { face: Face::Bold, size: 28.0 };
const SUBTITLE: DemoFont = DemoFont { face: Face::Regular, size: 18.0 };
const HEADING: DemoFont = DemoFont { face: Face::Bold, size: 13.0 };
const BODY: DemoFont = DemoFont { face: Face::Regular, size: 10.0 };
const CAPTION: DemoFont = DemoFont { face: Face::Bold, size: 10.0 };
const HEADER: DemoFont = DemoFont { face: Face::Bold, size: 9.0 };
const CELL: DemoFont = DemoFont { face: Face::Regular, size: 9.0 };
const FOOTER: DemoFont = DemoFont { face: Face::Regular, size: 8.0 };

pub type DemoColour = [f32; 3];
const INK: DemoColour = [0.1, 0.1, 0.12];
const GREY: DemoColour = [0.45, 0.45, 0.48];
const WHITE: DemoColour = [1.0; 3];

#[derive(Debug)]
pub struct Cover {
    pub employer: String,
    pub title: String,
    pub notes: Vec<String>,
}

/// A numbered clause, which is kept on one page with its table.
#[derive(Debug)]
pub struct Section {
    pub heading: String,
    pub paragraphs: Vec<String>,
    pub table: Option<DemoTable>,
}

pub fn typeset(cover: &Cover, sections: &[Section], accent: DemoColour) -> Vec<u8> {
    let title = format!("{} {}", cover.employer, cover.title);
    let mut pages = vec![TypesetPage::cover(cover, accent)];
    let (mut page, mut tables) = (TypesetPage::new(accent), 0);
    for (section, number) in sections.iter().zip(1..) {
        tables += usize::from(section.table.is_some());
        let mut trial = TypesetPage { y: page.y, ..TypesetPage::new(accent) };
        trial.section(section, number, tables);
        if trial.y < MARGIN {
            pages.push(std::mem::replace(&mut page, TypesetPage::new(accent)));
        }
        page.section(section, number, tables);
    }
    pages.push(page);
    for (page, number) in pages.iter_mut().zip(1..).skip(1) {
        page.footer(&title, number);
    }
    bind(pages, &title)
}

struct TypesetPage {
    content: Content,
    accent: DemoColour,
    /// The top of the space that is left.
    y: f32,
}

impl TypesetPage {
    fn new(accent: DemoColour) -> Self {
        Self { content: Content::new(), accent, y: TOP }
    }

    fn cover(cover: &Cover, accent: DemoColour) -> Self {
        let mut page = Self::new(accent);
        page.fill(Rect { y1: 500.0, ..PAGE }, accent);
        page.y = 640.0;
        page.paragraph(&cover.employer, MARGIN, TITLE, WHITE);
        page.paragraph(&cover.title, MARGIN, SUBTITLE, WHITE);
        page.y = 460.0;
        cover.notes.iter().for_each(|note| page.paragraph(note, MARGIN, BODY, GREY));
        page
    }

    fn section(&mut self, section: &Section, number: usize, table_number: usize) {
        self.paragraph(&format!("{number}. {}", section.heading), MARGIN, HEADING, self.accent);
        for (text, part) in section.paragraphs.iter().zip(1..) {
            self.text(&format!("{number}.{part}"), (MARGIN, self.y), BODY, INK);
            self.paragraph(text, INDENT, BODY, INK);
        }
        if let Some(table) = &section.table {
            self.y -= GAP;
            let caption = format!("Table {table_number}: {}", table.caption);
            self.paragraph(&caption, INDENT, CAPTION, INK);
            self.y += GAP / 2.0;
            self.table(table);
            self.y -= GAP;
        }
        self.y -= 2.0 * GAP;
    }

    fn table(&mut self, table: &DemoTable) {
        let others = table.header.len().saturating_sub(1) as f32;
        let width = COLUMN_WIDTH.min((MEASURE - LABEL_WIDTH) / others);
        let mut left = INDENT;
        let columns = (0..table.header.len()).map(|index| {
            let width = if index == 0 { LABEL_WIDTH } else { width };
            left += width;
            let numeric =
                table.rows.iter().all(|row| row[index].is_empty() || number(&row[index]).is_some());
            TypesetColumn { left: left - width, width, numeric }
        });
        let columns: Vec<TypesetColumn> = columns.collect();
        let tint = self.accent.map(|channel| 0.86 + 0.14 * channel);
        self.row(&table.header, &columns, HEADER, Some(tint));
        table.rows.iter().for_each(|row| self.row(row, &columns, CELL, None));
    }

    fn row(
        &mut self,
        cells: &[String],
        columns: &[TypesetColumn],
        font: DemoFont,
        shade: Option<DemoColour>,
    ) {
        let (across, down) = CELL_PADDING;
        let wrap = |(cell, column): (&String, &TypesetColumn)| {
            font.wrap(cell, column.width - 2.0 * across)
        };
        let indent = if cells[0].starts_with(' ') { NESTING } else { 0.0 };
        let cells: Vec<Vec<String>> = cells.iter().zip(columns).map(wrap).collect();
        let height =
            cells.iter().map(Vec::len).max().unwrap_or(1) as f32 * font.leading() + 2.0 * down;
        let (top, bottom) = (self.y, self.y - height);
        for (lines, &TypesetColumn { left, width, numeric }) in cells.iter().zip(columns) {
            if let Some(shade) = shade {
                self.fill(Rect::new(left, bottom, left + width, top), shade);
            }
            self.content.set_stroke_gray(0.55).set_line_width(0.5);
            self.content.rect(left, bottom, width, height).stroke();
            for (index, line) in lines.iter().enumerate() {
                let x = if numeric {
                    left + width - across - font.width(line)
                } else {
                    left + across + indent
                };
                self.text(line, (x, top - down - index as f32 * font.leading()), font, INK);
            }
        }
        self.y = bottom;
    }

    fn footer(&mut self, title: &str, number: usize) {
        let (label, y) = (format!("Page {number}"), MARGIN - 2.0 * GAP);
        self.text(title, (MARGIN, y), FOOTER, GREY);
        self.text(&label, (RIGHT - FOOTER.width(&label), y), FOOTER, GREY);
    }

    fn paragraph(&mut self, text: &str, left: f32, font: DemoFont, colour: DemoColour) {
        for line in font.wrap(text, RIGHT - left) {
            self.text(&line, (left, self.y), font, colour);
            self.y -= font.leading();
        }
        self.y -= GAP;
    }

    /// One line, with its top left corner at this point.
    fn text(&mut self, text: &str, (x, y): (f32, f32), font: DemoFont, [r, g, b]: DemoColour) {
        self.content.set_fill_rgb(r, g, b).begin_text().set_font(font.face.name(), font.size);
        self.content.next_line(x, y - font.size * 1.05).show(Str(text.as_bytes())).end_text();
    }

    fn fill(&mut self, area: Rect, [r, g, b]: DemoColour) {
        let Rect { x1, y1, x2, y2 } = area;
        self.content.set_fill_rgb(r, g, b).rect(x1, y1, x2 - x1, y2 - y1).fill_nonzero();
    }
}

struct TypesetColumn {
    left: f32,
    width: f32,
    numeric: bool,
}

fn bind(pages: Vec<TypesetPage>, title: &str) -> Vec<u8> {
    let (mut pdf, mut ids) = (Pdf::new(), Ref::new(1));
    let (catalog, tree, info) = (ids.bump(), ids.bump(), ids.bump());
    pdf.catalog(catalog).pages(tree);
    pdf.document_info(info).title(TextStr(title));
    let fonts = [Face::Regular, Face::Bold].map(|face| (face.name(), ids.bump()));
    for (name, id) in fonts {
        pdf.type1_font(id).base_font(name).encoding_predefined(Name(b"WinAnsiEncoding"));
    }
    let mut kids = Vec::new();
    for page in pages {
        let (id, stream) = (ids.bump(), ids.bump());
        pdf.stream(stream, &page.content.finish());
        pdf.page(id).parent(tree).media_box(PAGE).contents(stream).resources().fonts().pairs(fonts);
        kids.push(id);
    }
    pdf.pages(tree).count(kids.len() as i32).kids(kids);
    pdf.finish()
}
