//! Spell checkers, given the language's words and the program's own names as their dictionary.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::process::Command;

use super::{TOP, patched};
use crate::check::types::METHODS;
use crate::lang::Dialect;
use crate::lang::lexer::{self, Kind, Token};
use crate::pipe::pipe;

/// Letters by frequency, the keyboard, and the characters of a word, in Hunspell's format.
const AFFIXES: &str = "SET UTF-8\n\
    TRY etaoinsrlcdumhpgfbvkwyxzqjETAOINSRLCDUMHPGFBVKWYXZQJ0123456789\n\
    KEY qwertyuiop|asdfghjkl|zxcvbnm\n\
    WORDCHARS 0123456789_'\n\
    NOSPLITSUGS\n\
    KEEPCASE K\n";

/// A spell checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speller {
    /// The `spellbook` crate, which is built in.
    Spellbook,
    /// The `aspell` program, with its English data.
    Aspell,
    /// The `hunspell` program.
    Hunspell,
}

impl Speller {
    /// `source` with each unknown word replaced by a suggestion, best first.
    pub fn repair(self, source: &str) -> io::Result<Vec<String>> {
        let tokens = lexer::lex(source);
        let known = dictionary(source, &tokens);
        let unknown =
            |token: &&Token| token.kind == Kind::Var && !known.contains(token.text(source));
        let unknown: Vec<_> = tokens.iter().filter(unknown).collect();
        let words: Vec<_> = unknown.iter().map(|token| token.text(source)).collect();
        let mut advice = if words.is_empty() {
            Vec::new()
        } else {
            self.suggest(&known, &words)?
        };
        advice
            .iter_mut()
            .for_each(|list| list.retain(|word| known.contains(word.as_str())));
        let candidate = |rank: usize| {
            let edits = unknown.iter().zip(&advice).filter_map(|(token, list)| {
                Some((
                    token.start..token.end,
                    list.get(rank).or(list.first())?.as_str(),
                ))
            });
            patched(source, edits)
        };
        let count = advice.iter().map(Vec::len).max().unwrap_or(0).clamp(1, TOP);
        Ok((0..count).map(candidate).collect())
    }

    /// A list of suggestions for each of `words`.
    fn suggest(self, known: &BTreeSet<&str>, words: &[&str]) -> io::Result<Vec<Vec<String>>> {
        let entries: String = known.iter().flat_map(|word| [word, "/K\n"]).collect();
        let entries = format!("{}\n{entries}", known.len());
        if self == Self::Spellbook {
            let book = spellbook::Dictionary::new(AFFIXES, &entries)
                .map_err(|error| io::Error::other(error.to_string()))?;
            let suggestions = |word: &&str| {
                let mut list = Vec::new();
                book.suggest(word, &mut list);
                list
            };
            return Ok(words.iter().map(suggestions).collect());
        }
        let folder = tempfile::tempdir()?;
        let base = folder.path().join("rholang");
        let mut command = Command::new(if self == Self::Aspell {
            "aspell"
        } else {
            "hunspell"
        });
        if self == Self::Aspell {
            let list: String = known.iter().flat_map(|word| [word, "\n"]).collect();
            let create = ["--lang=en", "--skip-invalid-words", "create", "master"];
            pipe(Command::new("aspell").args(create).arg(&base), &list)?;
            command
                .args(["--lang=en", "--sug-mode=slow", "--ignore=0", "--master"])
                .arg(&base);
        } else {
            std::fs::write(base.with_extension("aff"), AFFIXES)?;
            std::fs::write(base.with_extension("dic"), entries)?;
            command.arg("-d").arg(&base);
        }
        let lines: String = words.iter().flat_map(|word| ["^", word, "\n"]).collect();
        let replies = pipe(command.arg("-a"), &lines)?;
        Ok(read_ispell(&String::from_utf8_lossy(&replies), words))
    }
}

/// Reads lines of the form `& word count offset: first, second`.
fn read_ispell(replies: &str, words: &[&str]) -> Vec<Vec<String>> {
    let misses = replies.lines().filter_map(|line| {
        let (head, list) = line.strip_prefix("& ")?.split_once(": ")?;
        Some((
            head.split(' ').next()?,
            list.split(", ").map(String::from).collect(),
        ))
    });
    let misses: BTreeMap<&str, Vec<String>> = misses.collect();
    words
        .iter()
        .map(|word| misses.get(word).cloned().unwrap_or_default())
        .collect()
}

/// Keywords, methods, and the words that the program seems to declare or uses twice.
fn dictionary<'a>(source: &'a str, tokens: &[Token]) -> BTreeSet<&'a str> {
    let mut known: BTreeSet<_> = lexer::keywords(Dialect::F1r3fly)
        .chain(METHODS.map(|m| m.name))
        .collect();
    let (mut seen, mut declaring, mut previous) = (BTreeSet::new(), false, "");
    for token in tokens {
        let word = token.text(source);
        let in_case = || {
            let line = source[token.end..].lines().next().unwrap_or_default();
            line.split_once("=>")
                .is_some_and(|(pattern, _)| !pattern.contains('{'))
        };
        match word {
            "new" | "for" | "let" | "contract" | "&" | ";" => declaring = true,
            "in" | "<-" | "<=" | "<<-" | "=" | "!" => declaring = false,
            _ if token.kind != Kind::Var => {}
            _ if !seen.insert(word)
                || (declaring && previous != "contract")
                || previous == "@"
                || in_case() =>
            {
                known.insert(word);
            }
            _ => {}
        }
        previous = word;
    }
    known
}
