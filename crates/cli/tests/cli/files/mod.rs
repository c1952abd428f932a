//! Files as people, Windows and spreadsheets save them give the results of clean ones.

#[cfg(feature = "speech")]
mod doubts;
mod encodings;
#[cfg(all(feature = "speech", feature = "vision"))]
mod formats;
mod git;
#[cfg(all(feature = "codegen", feature = "speech", feature = "vision"))]
mod imports;
mod project;
#[cfg(all(feature = "speech", feature = "vision"))]
mod scores;

/// A way to save a file, and its name.
type Form = (&'static str, fn(&str) -> Vec<u8>);

/// The forms that every kind of file may have.
const ENCODINGS: [Form; 8] = [
    ("clean", |text| text.into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| crlf(text).into()),
    ("BOM and CRLF", |text| {
        format!("\u{feff}{}", crlf(text)).into()
    }),
    ("UTF-16 LE", |text| wide("\u{feff}", text, u16::to_le_bytes)),
    ("UTF-16 BE", |text| wide("\u{feff}", text, u16::to_be_bytes)),
    ("blank lines", |text| format!("\n{text}\n \n").into()),
    ("no final newline", |text| text.trim_end().into()),
];
/// The forms that need `--encoding`, by the name that it takes.
const NAMED: [Form; 3] = [
    ("utf-16le", |text| wide("", text, u16::to_le_bytes)),
    ("utf-16be", |text| wide("", text, u16::to_be_bytes)),
    // The tests' accents have the same numbers there as in Unicode.
    ("windows-1252", |text| {
        crlf(text)
            .chars()
            .map(|c| u8::try_from(c).unwrap())
            .collect()
    }),
];
const CR: Form = ("CR", |text| text.replace('\n', "\r").into());
const DECOMPOSED: Form = ("decomposed", |text| decomposed(text).into());
const UPPER_CASE: Form = ("upper-case hashes", |text| upper_hashes(text).into());

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

fn wide(mark: &str, text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let text = format!("{mark}{}", crlf(text));
    text.encode_utf16().flat_map(unit).collect()
}

fn decomposed(text: &str) -> String {
    text.replace('é', "e\u{301}")
}

fn upper_hashes(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_ascii_hexdigit());
    let upper = |word: &str| match word.len() {
        64.. => word.to_uppercase(),
        _ => word.to_owned(),
    };
    words.map(upper).collect()
}
