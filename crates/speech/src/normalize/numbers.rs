//! Turning runs of number words into digits, and British spellings into American ones.

use super::chars::is_space;
use super::decimal::{add, is_numeral, scale_last_group, whole_after_shift};
use super::lexicon::{Ending, Word, look_up};
use super::rewrite::any_byte;

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    word: Word,
}

/// What stands before the first word and after the last.
const EDGE: Token = Token {
    text: "",
    word: Word::Other,
};

impl Token<'_> {
    fn continues_number(self) -> bool {
        self.word.is_numeric() || is_numeral(self.text)
    }
}

/// The number that is being read.
#[derive(Default)]
enum Number {
    #[default]
    None,
    /// A whole number, to which later words may add: `two hundred`, then `five`.
    Quantity(String),
    /// Digits that later words can only lengthen: `nineteen ninety`, or `one point`.
    Digits(String),
}

#[derive(Default)]
struct Reader {
    out: String,
    number: Number,
    /// A sign or currency that goes before whatever is written next.
    prefix: Option<char>,
}

/// Gives the words of `text`, converted, with one space between them.
pub(super) fn convert(text: &str) -> String {
    let mut tokens = Vec::with_capacity(text.len() / 4 + 2);
    tokens.push(EDGE);
    each_word(text, |text| {
        tokens.push(Token {
            text,
            word: look_up(text),
        })
    });
    tokens.push(EDGE);
    let mut reader = Reader {
        out: String::with_capacity(text.len()),
        ..Reader::default()
    };
    let mut windows = tokens.windows(3);
    while let Some(&[last, token, next]) = windows.next() {
        if reader.read_pair(token, next) {
            windows.next();
        } else {
            reader.read(last.word, token, next);
        }
    }
    reader.close("");
    reader.out
}

fn each_word<'a>(text: &'a str, each: impl FnMut(&'a str)) {
    if any_byte(text, |byte| !(b' '..=b'~').contains(&byte)) {
        text.split(is_space)
            .filter(|word| !word.is_empty())
            .for_each(each);
    } else {
        text.split_ascii_whitespace().for_each(each);
    }
}

impl Reader {
    /// Reads `per cent` or `double five`, if that is what the two words are.
    fn read_pair(&mut self, token: Token, next: Token) -> bool {
        match (token.word, next.word) {
            (Word::Per, _) if next.text == "cent" && self.is_open() => self.close("%"),
            (Word::Repeat(times), Word::Zero) => self.lengthen(&"0".repeat(times.into())),
            (Word::Repeat(times), Word::Small(value, None)) => {
                self.lengthen(&value.to_string().repeat(times.into()))
            }
            _ => return false,
        }
        true
    }

    fn read(&mut self, last: Word, token: Token, next: Token) {
        match token.word {
            Word::Other if token.text.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                self.plain(token.text)
            }
            Word::Zero => self.lengthen("0"),
            Word::Small(value, ending) | Word::Tens(value, ending) => {
                self.count(value, last);
                self.end(ending);
            }
            Word::Power(exponent, ending) => {
                self.scale(exponent.into());
                self.end(ending);
            }
            Word::Sign(sign) if next.continues_number() => {
                self.close("");
                self.prefix = Some(sign);
            }
            Word::Currency(sign) if self.is_open() => {
                self.prefix = Some(sign);
                self.close("");
            }
            Word::Percent if self.is_open() => self.close("%"),
            Word::And if next.continues_number() && matches!(last, Word::Power(_, None)) => {}
            Word::Point if next.word.is_digits() || is_numeral(next.text) => self.lengthen("."),
            Word::Point if next.continues_number() => {}
            Word::Spelling(american) => {
                self.close("");
                self.write(if self.prefix.is_none() {
                    american
                } else {
                    token.text
                });
            }
            _ => self.other(token.text),
        }
    }

    fn plain(&mut self, word: &str) {
        if self.is_open() {
            self.close("");
        }
        self.write(word);
    }

    /// Reads a numeral, or a word that stays as it is.
    fn other(&mut self, text: &str) {
        let numeral = text.strip_prefix(['$', '¢', '€', '£']).unwrap_or(text);
        if !is_numeral(numeral) {
            return self.plain(text);
        }
        if matches!(&self.number, Number::Digits(digits) if digits.ends_with('.')) {
            return self.lengthen(text);
        }
        self.close("");
        if numeral.len() < text.len() {
            self.prefix = text.chars().next();
        }
        self.number = whole_after_shift(numeral, 0)
            .map_or_else(|| Number::Digits(numeral.into()), Number::Quantity);
    }

    /// Reads a number below 100: into the zeros that end a quantity, or else after the digits so far.
    fn count(&mut self, value: u8, last: Word) {
        let zeros = if value < 10 { "0" } else { "00" };
        let in_a_row = value < 20 && matches!(last, Word::Small(_, None));
        self.number = match std::mem::take(&mut self.number) {
            Number::None => Number::Quantity(value.to_string()),
            Number::Quantity(digits) if !in_a_row && (digits == "0" || digits.ends_with(zeros)) => {
                Number::Quantity(add(&digits, value.into(), 0))
            }
            Number::Quantity(digits) => Number::Digits(digits + &value.to_string()),
            Number::Digits(mut digits) => {
                if value < 10 && matches!(last, Word::Tens(_, None)) {
                    digits.pop();
                }
                Number::Digits(digits + &value.to_string())
            }
        };
    }

    fn scale(&mut self, exponent: usize) {
        let scaled = match &self.number {
            Number::None => None,
            Number::Quantity(digits) => Some(scale_last_group(digits, exponent)),
            Number::Digits(digits) => whole_after_shift(digits, exponent),
        };
        if scaled.is_none() {
            self.close("");
        }
        self.number = Number::Quantity(scaled.unwrap_or_else(|| add("0", 1, exponent)));
    }

    fn lengthen(&mut self, more: &str) {
        let digits = match std::mem::take(&mut self.number) {
            Number::Quantity(digits) if digits != "0" => digits,
            Number::Digits(digits) => digits,
            Number::Quantity(_) | Number::None => String::new(),
        };
        self.number = Number::Digits(digits + more);
    }

    fn is_open(&self) -> bool {
        !matches!(self.number, Number::None)
    }

    fn end(&mut self, ending: Ending) {
        if let Some(ending) = ending {
            self.close(ending);
        }
    }

    /// Writes the number, if there is one.
    fn close(&mut self, ending: &str) {
        if let Number::Quantity(digits) | Number::Digits(digits) = std::mem::take(&mut self.number)
        {
            self.write(&(digits + ending));
        }
    }

    fn write(&mut self, word: &str) {
        if !self.out.is_empty() {
            self.out.push(' ');
        }
        if let Some(prefix) = self.prefix.take() {
            self.out.push(prefix);
        }
        self.out.push_str(word);
    }
}
