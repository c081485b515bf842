//! What English column headers commonly abbreviate, and which of their words stand in for others.
//!
//! Every word here is lower-case and singular.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Short forms and other spellings. Plain prefixes, such as `lat`, need no entry unless the full
/// word has synonyms.
const SPELLINGS: &str = "acct=account addr=address amt=amount approx=approximate avg=average \
    bal=balance cat=category center=centre cnt=count color=colour cust=customer dept=department \
    desc=description dob=birth_date dt=date emp=employee fname=first_name fy=financial_year \
    inv=invoice lname=last_name lng=longitude lon=longitude lvl=level max=maximum \
    mfr=manufacturer min=minimum mth=month nbr=number no=number num=number org=organisation \
    organization=organisation pct=percent percentage=percent po=purchase_order \
    postcode=postal_code qty=quantity ref=reference surname=last_name forename=first_name \
    tel=phone telephone=phone tran=transaction trx=transaction txn=transaction yr=year \
    zip=postal_code";

/// Words that can name the same thing. A word may have several senses.
const SYNONYMS: &[&str] = &[
    "amount value total sum spend gross",
    "price cost charge fee",
    "expense expenditure spend spending cost",
    "salary wage pay remuneration earning",
    "paid payment pay",
    "supplier vendor payee merchant creditor beneficiary",
    "customer client buyer purchaser",
    "employee staff worker personnel",
    "organisation entity company body agency employer institution business firm",
    "manufacturer brand maker make",
    "product item article",
    "transaction invoice voucher document payment",
    "id identifier number reference code key",
    "type category kind class account",
    "classification grade level band rank designation",
    "area centre division directorate unit department section",
    "description detail narrative note comment remark purpose",
    "name title label",
    "quantity count unit volume",
    "financial fiscal accounting",
    "period month quarter",
    "date timestamp time",
    "start begin commencement opening",
    "end finish expiry closing",
    "country nation",
    "state province region territory",
    "city town locality suburb",
    "address street",
    "phone mobile",
    "gender sex",
    "rate ratio percent",
    "minimum lowest low",
    "maximum highest high",
    "average mean",
    "size dimension",
    "screen display",
    "image picture photo",
    "weight mass",
    "warranty guarantee",
    "death fatality",
];

/// Each line holds words that exclude one another.
const CONTRASTS: &[&str] = &[
    "minimum maximum average",
    "low high",
    "first middle last",
    "start end",
    "old new",
    "previous current",
    "with without",
    "net gross",
    "debit credit",
    "input output",
    "internal external",
    "horizontal vertical",
    "width height depth",
    "latitude longitude",
    "male female",
    "hourly daily weekly fortnightly monthly annual",
    "day month year",
];

/// Words that say what sort of value a column holds rather than what it is about.
const GENERIC: &[&str] =
    &["name", "number", "id", "code", "type", "value", "total", "detail", "reference", "key"];

/// Shorter words are one letter away from too many others.
const SHORTEST_MISSPELT: usize = 6;

/// A set of lines of [`SYNONYMS`] or [`CONTRASTS`], one bit each.
pub type Lines = u64;

const _: () = assert!(SYNONYMS.len() <= Lines::BITS as usize);
const _: () = assert!(CONTRASTS.len() <= Lines::BITS as usize);

/// The word or words that `word` stands for.
pub fn spell_out(word: &str) -> impl Iterator<Item = &str> {
    static FULL: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        SPELLINGS.split_whitespace().filter_map(|entry| entry.split_once('=')).collect()
    });
    FULL.get(word).copied().unwrap_or(word).split('_')
}

/// The senses of a word, or of the known words that it misspells.
pub fn senses(word: &str) -> Lines {
    static SENSES: LazyLock<HashMap<&str, Lines>> = LazyLock::new(|| lines_by_word(SYNONYMS));
    SENSES.get(word).copied().unwrap_or_else(|| {
        let meant = SENSES.iter().filter(|(known, _)| is_slip(word, known));
        meant.fold(0, |all, (_, senses)| all | senses)
    })
}

/// Whether two words differ by one slip of the keyboard.
pub fn is_slip(a: &str, b: &str) -> bool {
    a.len().max(b.len()) >= SHORTEST_MISSPELT
        && a.len().abs_diff(b.len()) <= 1
        && a.bytes().take(2).eq(b.bytes().take(2))
        && strsim::osa_distance(a, b) == 1
}

pub fn contrasts(word: &str) -> Lines {
    static SIDES: LazyLock<HashMap<&str, Lines>> = LazyLock::new(|| lines_by_word(CONTRASTS));
    SIDES.get(word).copied().unwrap_or(0)
}

pub fn is_generic(word: &str) -> bool {
    GENERIC.contains(&word)
}

fn lines_by_word(lines: &[&'static str]) -> HashMap<&'static str, Lines> {
    let mut found = HashMap::new();
    for (position, line) in lines.iter().enumerate() {
        line.split(' ').for_each(|word| *found.entry(word).or_default() |= 1 << position);
    }
    found
}
