//! Scans made by drawing a page and keeping only its picture. These tests need `tesseract`.

use std::process::Command;

use hayro::kurbo::Affine;
use pdf_writer::{Content, Finish, Name, Ref, Str};

use super::image::Image;
use super::*;
use crate::extract::{fixtures, layout};
use crate::model::diagnostic::{Diagnostic, FindingKind};
use crate::model::grid::Grid;

/// In points. The page is square, so that it can be turned in place.
const SIDE: f32 = 280.0;

const TABLE: [&str; 4] =
    ["Grade|Step|Salary", "Clerk|1|$41,300", "Porter|2|$38,950", "Driver|7|$60,828"];

fn write(content: &mut Content, x: f32, y: f32, text: &str) {
    content
        .begin_text()
        .set_font(Name(b"F"), 11.0)
        .next_line(x, y)
        .show(Str(text.as_bytes()))
        .end_text();
}

/// A ruled table with a dark header and a shaded row, turned by `degrees`.
fn table(degrees: f64) -> Content {
    let middle = f64::from(SIDE / 2.0);
    let turn = Affine::rotate_about(degrees.to_radians(), (middle, middle));
    let mut content = Content::new();
    content.transform(turn.as_coeffs().map(|c| c as f32)).set_line_width(0.6);
    for (row, cells) in TABLE.iter().enumerate() {
        let (paper, ink) = [(0.1, 1.0), (1.0, 0.0), (0.7, 0.0), (1.0, 0.0)][row];
        for (col, text) in cells.split('|').enumerate() {
            let (x, y) = (35.0 + 70.0 * col as f32, 160.0 - 20.0 * row as f32);
            content.set_fill_gray(paper).rect(x, y, 70.0, 20.0).fill_nonzero_and_stroke();
            write(content.set_fill_gray(ink), x + 8.0, y + 6.0, text);
        }
    }
    content
}

fn clauses() -> Content {
    let mut content = Content::new();
    for line in 0..6 {
        let y = 200.0 - 16.0 * line as f32;
        write(&mut content, 20.0, y, &format!("4.{line}"));
        write(&mut content, 55.0, y, "Leave is taken at a time agreed by both.");
    }
    content
}

/// A PDF of pages, each of which may show one picture called `I`.
fn pdf(pages: Vec<(Content, Option<Image>)>) -> Vec<u8> {
    let mut file = pdf_writer::Pdf::new();
    let (tree, font) = (Ref::new(2), Ref::new(3));
    let id = |page: usize, part: i32| Ref::new(4 + 3 * page as i32 + part);
    file.catalog(Ref::new(1)).pages(tree);
    file.pages(tree).kids((0..pages.len()).map(|page| id(page, 0))).count(pages.len() as i32);
    file.type1_font(font).base_font(Name(b"Helvetica"));
    for (index, (content, picture)) in pages.into_iter().enumerate() {
        let mut page = file.page(id(index, 0));
        page.parent(tree)
            .media_box(pdf_writer::Rect::new(0.0, 0.0, SIDE, SIDE))
            .contents(id(index, 1));
        let mut resources = page.resources();
        resources.fonts().pair(Name(b"F"), font);
        resources.x_objects().pair(Name(b"I"), id(index, 2));
        resources.finish();
        page.finish();
        file.stream(id(index, 1), &content.finish());
        if let Some(picture) = picture {
            let mut image = file.image_xobject(id(index, 2), &picture.pixels);
            image.width(picture.width as i32).height(picture.height as i32).bits_per_component(8);
            image.color_space().device_gray();
        }
    }
    file.finish()
}

fn scanned(pages: impl IntoIterator<Item = Content>) -> Pdf {
    let printed = Pdf::new(pdf(pages.into_iter().map(|page| (page, None)).collect())).unwrap();
    let pictures = printed.pages().iter().map(|page| {
        let mut content = Content::new();
        content.transform([SIDE, 0.0, 0.0, SIDE, 0.0, 0.0]).x_object(Name(b"I"));
        (content, Some(scan::render(page).0))
    });
    Pdf::new(pdf(pictures.collect())).unwrap()
}

#[test]
fn a_table_is_read_whichever_way_it_lay_in_the_scanner() {
    let scans = read_scans(
        &scanned([2.0, 90.0, 178.5, 270.0].map(table)),
        &[0, 1, 2, 3],
        iter::empty(),
        true,
        &|_| {},
    );
    assert_eq!(scans.troubles.into_diagnostics(), []);
    assert_eq!(scans.pages.len(), 4);
    let printed =
        crate::extract::pdf::read(pdf(vec![(table(0.0), None)]), &Default::default(), &|_| {})
            .unwrap();
    let centre = |grid: &Grid| {
        let [left, top, right, bottom] = grid.places.boxes[11].map(f64::from);
        hayro::kurbo::Rect::new(left, top, right, bottom).center()
    };
    for (page, degrees) in scans.pages.chunks(1).zip([2.0, 90.0, 178.5, 270.0_f64]) {
        let grids = layout::find_tables(page);
        assert_eq!(grids.iter().map(fixtures::rows).collect_vec(), [TABLE], "{page:?}");
        assert!(grids[0].scanned);
        let middle = f64::from(SIDE / 2.0);
        let turn = Affine::rotate_about(-degrees.to_radians(), (middle, middle));
        let (found, expected) = (centre(&grids[0]), turn * centre(&printed.grids[0]));
        assert!(found.distance(expected) < 2.0, "at {degrees}°, {found:?} and not {expected:?}");
    }
}

#[test]
fn a_page_of_clauses_is_counted_but_not_read() {
    let most_done = AtomicU32::new(0);
    let report = |progress: PageProgress| _ = most_done.fetch_max(progress.done, Relaxed);
    let scans =
        read_scans(&scanned([Content::new(), clauses()]), &[0, 1], iter::empty(), true, &report);
    assert_eq!((scans.pages, scans.troubles.into_diagnostics()), (vec![], vec![]));
    assert_eq!(most_done.into_inner(), 2);
}

#[test]
fn without_tesseract_one_finding_names_the_pages_and_the_cure() {
    let blank = Pdf::new(pdf((0..5).map(|_| (Content::new(), None)).collect())).unwrap();
    let unread = |pages| {
        read_scans(&blank, pages, iter::empty(), false, &|_| {}).troubles.into_diagnostics()
    };
    let message = "pages 1-3, 5: scanned, and not read; install tesseract-ocr and retry".to_owned();
    assert_eq!(unread(&[0, 1, 2, 4]), [Diagnostic::finding(FindingKind::UnreadPage, 1, message)]);
    assert_eq!(unread(&[0])[0].kind, None, "a cover has no table to lose");
}

/// Has German, and reads any image as the one word `und`, or as the language that it is given.
const STAND_IN: &str = r#"#!/bin/sh
word=und
while [ $# -gt 0 ]; do
    case $1 in
        --list-langs) printf 'Languages:\ndeu\neng\n'; exit ;;
        -l) word=$2 ;;
    esac
    shift
done
printf '5\t20\t20\t20\t20\t99\t%s\n' "$word"
"#;

#[test]
fn a_scan_is_read_in_its_documents_language_if_tesseract_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let (text, program) = (folder.path().join("text"), folder.path().join("tesseract"));
    // A file that this process has had open for writing may be too busy to run.
    std::fs::write(&text, STAND_IN).unwrap();
    assert!(Command::new("install").args([&text, &program]).status().unwrap().success());
    let tesseract = Tesseract::find(program.to_str().unwrap(), &|| {}).unwrap();
    let pdf = scanned([table(0.0)]);
    let first_word = |own: &str| {
        let sample = OcrSample::of(own.split(' ').cycle().take(200));
        let mut read = recognise(&pdf, &[0], sample, tesseract, &AtomicU32::new(0));
        read.remove(&0).unwrap().unwrap().unwrap().page.words.remove(0).text
    };
    assert_eq!(first_word("nach dem Gesetz"), "deu");
    assert_eq!(first_word(""), "deu", "the first pass shows the language");
    assert_eq!(first_word("pour les employés"), "und");
}
