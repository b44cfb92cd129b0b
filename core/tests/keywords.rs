//! No keyword stands in the way of a name.

use tumblehop_names::keywords::{CLAUSE_WORDS, KEYWORDS, RESERVED, quoted};

#[test]
fn any_name_can_be_written() {
    let words = [RESERVED, CLAUSE_WORDS].into_iter().flat_map(|words| words.split(' '));
    for name in words.chain(KEYWORDS.iter().copied()).chain(["a \"b\"", "2nd", "“x”"]) {
        let it = quoted(name);
        let script = format!("CREATE TABLE {it} ({it} INT); SELECT {it} FROM {it} GROUP BY {it}");
        let table = tumblehop::query(&script, &[]).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(table.columns()[0].name, name);
    }
    assert_eq!(quoted("sold_at"), "sold_at");
}
