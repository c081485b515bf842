//! Recognises the files of releases whose exports kept no record, so that a script can go on
//! exporting into the same folder.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Enough for a wide view's header, or for the last columns in a Parquet footer.
const SAMPLE_BYTES: u64 = 1 << 20;

/// Each ending, with what those releases always wrote into such a file.
static MARKS: LazyLock<[(&str, Regex); 5]> = LazyLock::new(|| {
    [
        ("csv", r"\A.*,_document,_page,_table,_row,_caption,_section,_doubtful\b"),
        ("parquet", r"(?s-u)_caption.*_section.*_doubtful.*DuckDB"),
        ("mmd", r#"\AerDiagram\n    ""#),
        ("sql", r"(?s)\Aselect\n.*\nfrom \{\{ source\('strata', '\w+'\) \}\}\n\z"),
        (
            "yml",
            r#"\A(name: strata\n|strata:\n  target: local\n|version: 2\n(sources:\n  - name: strata\n|models:\n  - name: "stg_))"#,
        ),
    ]
    .map(|(ending, mark)| (ending, Regex::new(mark).expect("the pattern is valid")))
});

pub fn is_export(file: &Path) -> bool {
    MARKS.iter().any(|(ending, mark)| {
        file.extension().is_some_and(|found| found == *ending)
            && sample(file, *ending == "parquet").is_ok_and(|bytes| mark.is_match(&bytes))
    })
}

fn sample(file: &Path, from_end: bool) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(file)?, Vec::new());
    if from_end {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SAMPLE_BYTES)))?;
    }
    file.take(SAMPLE_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
