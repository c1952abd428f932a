//! Turns drafts into corrections and findings into diagnostics, placed in the text as it was given.

use std::ops::Range;

use crate::patch::{Change, Origin, Patch};
use crate::problem::{Layer, Problem};
use crate::report::{Correction, Diagnostic, Edit, Lines};
use crate::search::{Draft, Finding, Requote};
use crate::splice::{Splicer, fuses};
use crate::syntax::{Gap, Kind, Source, Stack, Symbols, Word};

/// A report lists no more diagnostics than this.
const MOST_DIAGNOSTICS: usize = 100;
/// A diagnostic quotes no more characters than this.
const LONGEST_SUBJECT: usize = 60;

pub(crate) struct Presenter<'a> {
    /// The program after `requotes`.
    pub(crate) source: &'a Source<'a>,
    pub(crate) symbols: &'a Symbols<'a>,
    pub(crate) requotes: &'a [Requote],
    pub(crate) causes: &'a [Finding],
    pub(crate) lines: Lines<'a>,
    pub(crate) last_layer: Layer,
}

impl Presenter<'_> {
    /// Where `bytes` of the source were in the given text; none if they include part of a requote.
    fn given(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let mut shift = 0isize;
        for requote in self.requotes {
            let start = requote.bytes.start.saturating_add_signed(shift);
            if bytes.end <= start {
                break;
            } else if bytes.start < start + requote.text.len() {
                return None;
            }
            shift += requote.text.len() as isize - requote.bytes.len() as isize;
        }
        Some(bytes.start.saturating_add_signed(-shift)..bytes.end.saturating_add_signed(-shift))
    }

    fn diagnostic(&self, problem: Problem, subject: &str, bytes: Range<usize>) -> Diagnostic {
        let fallback = || {
            self.requotes
                .first()
                .map_or(0..0, |requote| requote.bytes.clone())
        };
        let span = self.lines.span(self.given(bytes).unwrap_or_else(fallback));
        Diagnostic {
            problem,
            subject: subject.chars().take(LONGEST_SUBJECT).collect(),
            span,
        }
    }

    fn finding(&self, finding: &Finding) -> Diagnostic {
        let token = match self.source.kind(finding.token) {
            Kind::End => self.source.tokens[finding.token.saturating_sub(1)],
            _ => self.source.tokens[finding.token],
        };
        self.diagnostic(
            finding.problem,
            self.symbols.text(finding.subject),
            token.start as usize..token.end as usize,
        )
    }

    pub(crate) fn diagnostics(&self, findings: &[Finding]) -> Vec<Diagnostic> {
        let mut findings: Vec<_> = findings
            .iter()
            .filter(|finding| finding.problem.layer() <= self.last_layer)
            .collect();
        findings.sort_by_key(|finding| (finding.problem.is_warning(), finding.token));
        let open = self
            .source
            .open_comment
            .map(|at| self.diagnostic(Problem::OpenComment, "/*", at..at + 2));
        findings
            .into_iter()
            .take(MOST_DIAGNOSTICS)
            .map(|finding| self.finding(finding))
            .chain(open)
            .collect()
    }

    /// The diagnostic for a token that a repair would have destroyed.
    pub(crate) fn not_understood(&self, token: usize) -> Diagnostic {
        let tokens = &self.source.tokens;
        let is_part =
            |at: usize| matches!(self.source.kind(at), Kind::Number | Kind::Var | Kind::Dot);
        let joins = |&at: &usize| is_part(at - 1) && is_part(at) && tokens[at].gap == Gap::None;
        let first = token - (1..=token).rev().take_while(joins).count();
        let last = token + (token + 1..tokens.len()).take_while(joins).count();
        let bytes = tokens[first].start as usize..tokens[last].end as usize;
        self.diagnostic(
            Problem::NotUnderstood,
            &self.source.text[bytes.clone()],
            bytes,
        )
    }

    /// The diagnostic for the escape that begins at byte `at` of the given `text`.
    pub(crate) fn unknown_escape(&self, text: &str, at: usize) -> Diagnostic {
        let escape: String = text[at..].chars().take(2).collect();
        self.diagnostic(Problem::NotUnderstood, &escape, at..at + escape.len())
    }

    /// Whether `draft` is the program as it was given.
    pub(crate) fn is_input(&self, draft: &Draft) -> bool {
        draft.patch.changes().is_empty() && self.requotes.is_empty()
    }

    /// The first `top` different repairs among those of `ranked` that are likelier than the input.
    /// There are none if the first cannot be written, since only that one has been judged.
    pub(crate) fn corrections<'d>(
        &self,
        ranked: impl Iterator<Item = &'d Draft>,
        top: usize,
    ) -> Vec<Correction> {
        let (mut corrections, mut seen) = (Vec::new(), Vec::new());
        for draft in ranked.take_while(|draft| !self.is_input(draft)) {
            let mut words = Vec::new();
            draft.patch.apply(self.source, |word, _| words.push(word));
            if !seen.contains(&words)
                && let Some(correction) = self.correction(draft)
            {
                corrections.push(correction);
                seen.push(words);
            }
            if corrections.is_empty() || corrections.len() == top {
                break;
            }
        }
        corrections
    }

    fn reason(&self, change: &Change, splicer: &Splicer, bytes: Range<usize>) -> Diagnostic {
        let subject = self.source.tokens[change.at].word;
        let here = |problem| {
            self.finding(&Finding {
                problem,
                token: change.at,
                subject,
            })
        };
        match change.fault {
            _ if change.layer == Layer::Spelling => here(Problem::Misspelt),
            Some(cause) => self.finding(&self.causes[cause]),
            None if change.at == change.end => {
                self.diagnostic(Problem::MissingToken, &splicer.spell(&change.words), bytes)
            }
            None => here(Problem::UnexpectedToken),
        }
    }

    /// The patched words, and for each change the indentation of the block of lines that it is in.
    fn blocks(&self, patch: &Patch) -> (Vec<Word>, Vec<Option<&str>>) {
        let (mut words, mut open) = (Vec::new(), Vec::new());
        let mut blocks = vec![None; patch.changes().len()];
        patch.apply(self.source, |word, origin| {
            words.push(word);
            let at = match origin {
                Origin::Token(at) => at as usize,
                Origin::Change(index, _) => patch.changes()[usize::from(index)].at,
            };
            if let (Origin::Change(index, 0), Some(&opener)) = (origin, open.last()) {
                blocks[usize::from(index)] = self.block_indent(opener);
            }
            if word.kind.opens() {
                open.push(at);
            } else if word.kind.closes() {
                open.pop();
            }
        });
        (words, blocks)
    }

    fn block_indent(&self, opener: usize) -> Option<&str> {
        self.source
            .tokens
            .get(opener + 1)
            .filter(|next| next.gap.breaks())?;
        let before = &self.source.text[..self.source.tokens[opener].start as usize];
        let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
        Some(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
    }

    /// The draft as text, unless that would not read back as the draft's tokens.
    pub(crate) fn correction(&self, draft: &Draft) -> Option<Correction> {
        let splicer = Splicer {
            source: self.source,
            symbols: self.symbols,
        };
        let (words, blocks) = self.blocks(&draft.patch);
        let changes = draft.patch.changes().iter().zip(blocks);
        let splices = changes.flat_map(|(change, block)| {
            splicer
                .splices(change, block)
                .into_iter()
                .map(move |splice| (change, splice))
        });
        let splices: Vec<_> = splices.collect();
        [false, true].into_iter().find_map(|cautious| {
            let (mut text, mut edits, mut done) = (String::new(), self.requote_edits(), 0);
            for (change, (bytes, replacement)) in &splices {
                let bytes = bytes.start.max(done)..bytes.end.max(done);
                let replacement = if cautious {
                    self.padded(change, &bytes, replacement)
                } else {
                    replacement.clone()
                };
                text.extend([&self.source.text[done..bytes.start], &replacement]);
                done = bytes.end;
                let (span, reason) = (
                    self.lines.span(self.given(bytes.clone())?),
                    self.reason(change, &splicer, bytes.clone()),
                );
                let edit = Edit {
                    span,
                    replacement,
                    layer: change.layer,
                    reason,
                };
                edits.push((edit, bytes));
            }
            text.push_str(&self.source.text[done..]);
            // Insertions at one place of the given text are in the order that they have in the source.
            edits.sort_by_key(|(edit, in_source)| {
                let given = &edit.span.bytes;
                (given.start, given.end, in_source.start, in_source.end)
            });
            self.reads_as(&text, &words).then(|| Correction {
                text,
                edits: edits.into_iter().map(|(edit, _)| edit).collect(),
                cost: draft.cost,
                remaining: self.diagnostics(&draft.findings),
            })
        })
    }

    /// `replacement` with a space on each side where it might run into its neighbour.
    fn padded(&self, change: &Change, bytes: &Range<usize>, replacement: &str) -> String {
        let tokens = &self.source.tokens;
        let before = change
            .at
            .checked_sub(1)
            .map(|at| tokens[at])
            .filter(|token| token.end as usize == bytes.start);
        let after = &self.source.text[bytes.end..];
        let after = &after[..after
            .char_indices()
            .nth(3)
            .map_or(after.len(), |(at, _)| at)];
        let left = before.is_some_and(|token| {
            fuses(
                self.symbols.text(token.word),
                &[replacement, after].concat(),
            )
        });
        let right = change
            .words
            .last()
            .is_some_and(|&word| fuses(self.symbols.text(word), after));
        [
            if left { " " } else { "" },
            replacement,
            if right { " " } else { "" },
        ]
        .concat()
    }

    fn reads_as(&self, text: &str, words: &[Word]) -> bool {
        let mut symbols = Symbols::default();
        let read = Source::read(text, &mut symbols);
        let texts = read.tokens.iter().map(|token| symbols.text(token.word));
        // A word that is spelt the same may have become a keyword, or ceased to be one.
        texts.eq(words.iter().map(|&word| self.symbols.text(word)))
            && Stack::first_error(read.tokens.iter().map(|token| token.word.kind)).is_none()
    }

    /// Each with its place in the source.
    fn requote_edits(&self) -> Vec<(Edit, Range<usize>)> {
        let mut shift = 0isize;
        let edit = |requote: &Requote| {
            let start = requote.bytes.start.saturating_add_signed(shift);
            shift += requote.text.len() as isize - requote.bytes.len() as isize;
            let span = self.lines.span(requote.bytes.clone());
            let reason = Diagnostic {
                problem: Problem::BadQuotes,
                subject: String::new(),
                span: span.clone(),
            };
            let edit = Edit {
                span,
                replacement: requote.text.clone(),
                layer: Layer::Syntax,
                reason,
            };
            (edit, start..start + requote.text.len())
        };
        self.requotes.iter().map(edit).collect()
    }
}
