//! Changes whole words, numbers and lines. A changed byte seldom leaves a script that still runs.

use fastrand::Rng;
use tumblehop_expr::function_names;
use tumblehop_names::keywords::KEYWORDS;

/// The ends of the ranges of counts, integers, decimals, doubles and times.
const NUMBERS: &str = "0 1 -1 2 7 38 60 0.5 0.000001 0001 1969 9999 65536 3652058 2147483648 \
    4294967296 253402300799 9007199254740993 9223372036854775807 -9223372036854775808 \
    99999999999999999999999999999999999999 1e308 5e-324 NULL";
const WORDS: &str = "BIGINT DOUBLE DECIMAL(38,0) DECIMAL(38,38) VARCHAR DATE TIMESTAMP BOOLEAN \
    MICROSECOND SECOND DAY WEEK MONTH YEAR TUMBLE HOP CUMULATE SESSION COUNT SUM AVG MIN MAX \
    ARRAY<BIGINT> MAP<VARCHAR,DOUBLE> INT[] JSON ARRAY_AGG UNNEST [1] [] {} a.b \
    NULL NaN Infinity é 😀";

/// For `fuzz_mutator!`. Half of the time it leaves the work to libFuzzer.
pub fn words(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| random.bool());
    match text.and_then(|text| changed(text, &mut random)) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn changed(text: &str, random: &mut Rng) -> Option<String> {
    if random.u8(..5) == 0 {
        let mut lines: Vec<&str> = text.split('\n').collect();
        let (from, to) = (random.usize(..lines.len()), random.usize(..lines.len()));
        if random.bool() {
            lines.swap(from, to)
        } else {
            lines.insert(to, lines[from])
        }
        return Some(lines.join("\n"));
    }
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty())
        .collect();
    let old = *random.choice(&words)?;
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let choices: Vec<&str> = match (is_number(old), random.u8(..6)) {
        (true, 0..4) => NUMBERS.split(' ').collect(),
        (false, 0) => KEYWORDS.to_vec(),
        (false, 1) => function_names().collect(),
        (false, 2) => WORDS.split(' ').collect(),
        _ => words.iter().copied().filter(|word| is_number(word) == is_number(old)).collect(),
    };
    let new = random.choice(choices)?;
    if random.u8(..8) == 0 {
        return Some(text.replace(old, new));
    }
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], new, &text[start + old.len()..]].concat())
}
