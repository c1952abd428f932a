//! Turns a change of tokens into a change of text, touching no comment and as little space as it can.

use std::ops::Range;

use crate::patch::Change;
use crate::syntax::{Gap, Kind, Source, Symbols, Word, scan};

/// Puts the text in place of the bytes.
pub(crate) type Splice = (Range<usize>, String);

/// Whether `right` written straight after `left` would change how `left` is read.
pub(crate) fn fuses(left: &str, right: &str) -> bool {
    let joined = [left, right].concat();
    !left.is_empty()
        && (scan(&joined).1 > left.len() || joined.starts_with("//") || joined.starts_with("/*"))
}

/// Whether people usually write a space between two tokens.
fn spaced(left: Kind, right: Kind) -> bool {
    use Kind::*;
    let clings_right = matches!(
        left,
        End | OpenParen | OpenSquare | BigIntOpen | At | Star | Dot | Tilde | Ellipsis
    );
    let clings_left = matches!(
        right,
        End | CloseParen
            | CloseSquare
            | Comma
            | Semicolon
            | Colon
            | Dot
            | Bang
            | BangBang
            | BangQuery
            | QueryBang
    );
    let pair = matches!(
        (left, right),
        (OpenBrace, CloseBrace)
            | (
                Var | Set | Constructor | Default | Bang | BangBang | BangQuery,
                OpenParen
            )
            | (Bundle | BundleRead | BundleWrite | BundleEquiv, OpenBrace)
    );
    !(clings_right || clings_left || pair)
}

pub(crate) struct Splicer<'a> {
    pub(crate) source: &'a Source<'a>,
    pub(crate) symbols: &'a Symbols<'a>,
}

impl Splicer<'_> {
    pub(crate) fn spell(&self, words: &[Word]) -> String {
        let (copied, text) = self.as_written(words).unwrap_or_default();
        let mut text = text.to_owned();
        for (index, &word) in words.iter().enumerate().skip(copied) {
            if let Some(&last) = words[..index].last()
                && (spaced(last.kind, word.kind)
                    || fuses(self.symbols.text(last), self.symbols.text(word)))
            {
                text.push(' ');
            }
            text.push_str(self.symbols.text(word));
        }
        text
    }

    /// If `words` are code that moves, perhaps with a `|` after it: its length, and its text.
    fn as_written(&self, words: &[Word]) -> Option<(usize, &str)> {
        let words = words.strip_suffix(&[Kind::Bar.into()]).unwrap_or(words);
        let mut runs = (words.len() > 3).then(|| self.source.tokens.windows(words.len()))?;
        let run = runs.find(|run| run.iter().map(|token| token.word).eq(words.iter().copied()))?;
        let bare = run.windows(2).all(|pair| {
            self.source.text[pair[0].end as usize..pair[1].start as usize]
                .trim_ascii()
                .is_empty()
        });
        bare.then(|| {
            (
                words.len(),
                &self.source.text[run[0].start as usize..run[run.len() - 1].end as usize],
            )
        })
    }

    fn bytes(&self, at: usize) -> Range<usize> {
        self.source.tokens[at].start as usize..self.source.tokens[at].end as usize
    }

    /// The splices for `change`. `opener` is the indentation of the innermost open bracket's line.
    pub(crate) fn splices(&self, change: &Change, opener: Option<&str>) -> Vec<Splice> {
        let (count, words) = (change.end - change.at, &change.words[..]);
        if count == 0 {
            return vec![self.insertion(change.at, words, opener)];
        }
        let gaps = || {
            (change.at + 1..change.end)
                .map(|at| &self.source.text[self.bytes(at - 1).end..self.bytes(at).start])
        };
        let whole = self.bytes(change.at).start..self.bytes(change.end - 1).end;
        if gaps().all(|gap| gap.bytes().all(|byte| byte == b' ')) {
            return vec![if words.is_empty() {
                (self.with_space(whole, change), String::new())
            } else {
                (whole, self.spell(words))
            }];
        }
        let share = |offset: usize| {
            if words.len() == count {
                &words[offset..=offset]
            } else if offset == 0 {
                words
            } else {
                &[]
            }
        };
        (0..count)
            .map(|offset| (self.bytes(change.at + offset), self.spell(share(offset))))
            .collect()
    }

    /// Widens the bytes of deleted tokens by a space or a line that only they needed.
    fn with_space(&self, bytes: Range<usize>, change: &Change) -> Range<usize> {
        let (text, tokens) = (self.source.text, &self.source.tokens);
        let (before, after) = (tokens[change.at].gap, tokens[change.end].gap);
        let wanted = spaced(
            self.source.kind(change.at.wrapping_sub(1)),
            self.source.kind(change.end),
        );
        let indent = text[..bytes.start].trim_end_matches([' ', '\t']);
        if indent.ends_with('\n') && text[bytes.end..].starts_with(self.newline()) {
            indent.len()..bytes.end + self.newline().len()
        } else if before == Gap::Space
            && text[..bytes.start].ends_with(' ')
            && (after != Gap::None || !wanted)
        {
            bytes.start - 1..bytes.end
        } else if after == Gap::Space
            && text[bytes.end..].starts_with(' ')
            && (before != Gap::None || !wanted)
        {
            bytes.start..bytes.end + 1
        } else {
            bytes
        }
    }

    fn insertion(&self, at: usize, words: &[Word], opener: Option<&str>) -> Splice {
        let (left, right) = (self.source.kind(at.wrapping_sub(1)), self.source.kind(at));
        let (first, last) = (words[0].kind, words[words.len() - 1].kind);
        let gap = at
            .checked_sub(1)
            .map_or(self.bytes(at).start, |at| self.bytes(at).end)
            ..self.bytes(at).start;
        let pad = |left, right| if spaced(left, right) { " " } else { "" };
        let text = self.spell(words);
        let trailing = || (gap.start..gap.start, [pad(left, first), &text].concat());
        let leading = || (gap.end..gap.end, [&text, pad(last, right)].concat());
        match self.source.tokens[at].gap {
            _ if at == 0 => leading(),
            Gap::None => (
                gap.clone(),
                [
                    if matches!(first, Kind::CloseBrace | Kind::At | Kind::Star) {
                        ""
                    } else {
                        pad(left, first)
                    },
                    &text,
                    if last == Kind::OpenBrace {
                        ""
                    } else {
                        pad(last, right)
                    },
                ]
                .concat(),
            ),
            Gap::Wide if gap.len() == 2 => (gap.start + 1..gap.start + 1, text),
            Gap::Space | Gap::Wide if spaced(left, first) => leading(),
            Gap::Space | Gap::Wide => trailing(),
            _ => match opener {
                _ if last == Kind::Bar && words.len() > 1 => {
                    let between = &self.source.text[gap.clone()];
                    let indent = &between[between.trim_end_matches([' ', '\t']).len()..];
                    (gap.end..gap.end, [&text, self.newline(), indent].concat())
                }
                Some(indent) if first.closes() => self.closer(gap.clone(), &text, indent, right),
                _ if right != Kind::End
                    && !right.closes()
                    && (matches!(first, Kind::At | Kind::Star)
                        || !first.is_mark() && !matches!(first, Kind::In | Kind::Else)) =>
                {
                    leading()
                }
                _ if self.source.text[gap.clone()].starts_with(" \n") && spaced(left, first) => {
                    (gap.start + 1..gap.start + 1, text)
                }
                _ => trailing(),
            },
        }
    }

    fn newline(&self) -> &'static str {
        if self.source.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// Puts the closer of a block of lines under the start of its opener's line.
    fn closer(&self, gap: Range<usize>, closer: &str, indent: &str, next: Kind) -> Splice {
        let between = &self.source.text[gap.clone()];
        let newline = self.newline();
        let own = between.rfind('\n').map_or(0, |at| at + 1);
        let trails = matches!(
            next,
            Kind::Bar | Kind::Comma | Kind::Else | Kind::CloseParen | Kind::CloseSquare
        );
        let at = |offset: usize| gap.start + offset..gap.start + offset;
        let blank = between
            .find(&["\n", indent, newline].concat())
            .filter(|_| !indent.is_empty());
        if trails
            && blank.is_none()
            && between[own..]
                .strip_prefix(indent)
                .is_some_and(|rest| matches!(rest, "" | " "))
        {
            let pad = between.len() == own + indent.len() && matches!(next, Kind::Bar | Kind::Else);
            return (
                at(own + indent.len()),
                [closer, if pad { " " } else { "" }].concat(),
            );
        }
        if between.contains("/*") || !between.contains('\n') {
            return (at(0), [newline, indent, closer].concat());
        }
        match blank {
            Some(blank) => (at(blank + 1 + indent.len()), closer.into()),
            None => (
                at(between.find('\n').map_or(0, |at| at + 1)),
                [indent, closer, newline].concat(),
            ),
        }
    }
}
