use super::*;
use crate::model::grid::SourceKind;

/// Pages are parted by a form feed. Each fact is `name=value`.
fn facts(text: &str) -> Vec<String> {
    let pages = text.split('\x0c').zip(1..);
    let prose = pages.map(|(text, page)| Passage { page, text: text.to_owned() }).collect_vec();
    let found = read(&prose, &field_lines(SourceKind::Pdf, &prose, &[]), &Habits::default());
    found.iter().map(|fact| format!("{}={}", fact.name, fact.value)).collect()
}

#[test]
fn a_cover_gives_the_employer_and_the_term_whichever_side_comes_first() {
    let cover = "Collective Agreement\nbetween the\nDeckhands Union\nand the\n\
                 Ports and Harbours Board\nof Alderwick\nMay 1, 2021 – April 30, 2024";
    let expected = [
        "party=Ports and Harbours Board of Alderwick",
        "other_party=Deckhands Union",
        "valid_from=2021-05-01",
        "valid_to=2024-04-30",
    ];
    assert_eq!(facts(cover), expected);
}

#[test]
fn a_party_may_stand_alone_only_against_its_own_staff() {
    let agreed = |other| facts(&format!("This agreement is between Tern Ferries and {other}."));
    assert_eq!(agreed("its employees"), ["party=Tern Ferries"]);
    assert!(agreed("whoever signs below").is_empty());
}

#[test]
fn a_clause_gives_the_term_in_any_language() {
    let english =
        "Ferry Agreement\x0cThis agreement commences on 3 June 2022 and expires on 2 June 2025.";
    assert_eq!(facts(english), ["valid_from=2022-06-03", "valid_to=2025-06-02"]);
    let spanish = "Convenio\x0cEl presente convenio tendrá vigencia del 1 de enero de 2024 al 31 de \
                   diciembre de 2025.";
    assert_eq!(facts(spanish), ["valid_from=2024-01-01", "valid_to=2025-12-31"]);
}

#[test]
fn a_date_that_may_not_be_the_term_s_gives_no_fact() {
    for text in [
        "Agreement\x0cThis agreement commences on 3 June 2022 or on approval, whichever is later.",
        "Agreement\x0cThe rates in this agreement take effect on 3 June 2022.",
        "Agreement\x0cThis agreement commences on 3 June 2022. This agreement commences on 1 May 2019.",
        "Annual report\n1 January 2023 to 31 December 2023",
    ] {
        assert_eq!(facts(text), [""; 0], "{text}");
    }
}

#[test]
fn labelled_fields_are_facts_unless_they_recur_or_are_notes() {
    let page = "Order no: B-77\tDate:\t4 May 2024\nDue: 03/04/2024\nTotal: $1,250.50\n\
                Note: keep dry\nDeck: upper\nDeck: lower";
    assert_eq!(
        facts(page),
        ["order_no=B-77", "date=2024-05-04", "due=03/04/2024", "total=1250.50"]
    );
}
