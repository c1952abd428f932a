//! One repair, from text to report.

use crate::check::METHODS;
use crate::present::Presenter;
use crate::problem::Problem;
use crate::report::{Correction, Diagnostic, Lines, Refusal, Report};
use crate::search::{Draft, Drafts, Finding, Parses, Requote, make_parse, rank, requote};
use crate::stats::Clock;
use crate::style::Style;
use crate::syntax::{Kind, Source, Stack, Symbols};
use crate::{MAX_BYTES, MAX_DEPTH, Settings};

fn read(text: &str) -> (Source<'_>, Symbols<'_>) {
    let mut symbols = Symbols::default();
    for method in &METHODS {
        symbols.intern(Kind::Var, method.name);
    }
    (Source::read(text, &mut symbols), symbols)
}

fn syntax_error(source: &Source) -> Option<Finding> {
    let token = Stack::first_error(source.tokens.iter().map(|token| token.word.kind))?;
    let subject = source.tokens[token].word;
    let problem = if subject.kind == Kind::End {
        Problem::UnexpectedEnd
    } else {
        Problem::UnexpectedToken
    };
    Some(Finding {
        problem,
        token,
        subject,
    })
}

pub(crate) fn parses(text: &str) -> bool {
    u32::try_from(text.len()).is_ok() && syntax_error(&read(text).0).is_none()
}

/// Where binary data shows: at a NUL, or at the first control character of text that is mostly such.
fn binary_at(text: &str) -> Option<usize> {
    let is_code = |c: char| c.is_control() && !c.is_whitespace();
    let first = text.find(is_code)?;
    let marks = text.chars().filter(|c| !c.is_whitespace()).count();
    let is_mostly_codes = text.matches(is_code).count() * 2 > marks;
    text.find('\0').or(is_mostly_codes.then_some(first))
}

fn admit(text: &str) -> Result<(Source<'_>, Symbols<'_>), Refusal> {
    let line = |at: usize| Lines::new(text).span(at..at).line;
    if text.len() > MAX_BYTES {
        return Err(Refusal::TooLarge);
    } else if let Some(at) = binary_at(text) {
        return Err(Refusal::Binary { line: line(at) });
    }
    let (source, symbols) = read(text);
    let mut depth = 0usize;
    for token in &source.tokens {
        depth = depth.saturating_add_signed(
            token
                .word
                .kind
                .bracket()
                .map_or(0, |(_, step)| step as isize),
        );
        if depth > MAX_DEPTH {
            return Err(Refusal::TooDeep {
                line: line(token.start as usize),
            });
        }
    }
    if source.tokens.len() == 1 {
        Err(Refusal::Empty)
    } else {
        Ok((source, symbols))
    }
}

/// What to do with one program.
pub(crate) struct Job<'a> {
    pub(crate) text: &'a str,
    pub(crate) settings: &'a Settings,
    pub(crate) clock: &'a mut Clock,
    /// Whether to look for corrections, or only for problems.
    pub(crate) mend: bool,
}

impl Job<'_> {
    pub(crate) fn run(&mut self) -> Result<Report, Refusal> {
        let (source, mut symbols) = admit(self.text)?;
        let error = syntax_error(&source);
        let (diagnostics, mut corrections) = match error {
            Some(error) => (
                self.presenter(&source, &symbols, &[], &[])
                    .diagnostics(&[error]),
                Vec::new(),
            ),
            None => self.search(&source, &mut symbols, &[], true),
        };
        // A string in single quotes may well parse, as variables.
        let ticks = diagnostics
            .iter()
            .any(|found| found.problem == Problem::Unbound && found.subject.starts_with('\''));
        if self.mend
            && (error.is_some() || ticks)
            && let Some((text, requotes)) = requote(&source)
        {
            let (source, mut symbols) = read(&text);
            let requoted = self
                .search(
                    &source,
                    &mut symbols,
                    &requotes,
                    syntax_error(&source).is_none(),
                )
                .1;
            if !requoted.is_empty() {
                corrections = requoted;
            }
        }
        if self.mend && error.is_some() && corrections.is_empty() {
            corrections = self.search(&source, &mut symbols, &[], false).1;
        }
        Ok(Report {
            diagnostics,
            corrections,
        })
    }

    fn presenter<'p>(
        &'p self,
        source: &'p Source,
        symbols: &'p Symbols,
        requotes: &'p [Requote],
        causes: &'p [Finding],
    ) -> Presenter<'p> {
        Presenter {
            source,
            symbols,
            requotes,
            causes,
            lines: Lines::new(self.text),
            last_layer: self.settings.mode.last_layer(),
        }
    }

    /// The problems of `source` if it `parses`, and the corrections that are likelier than it.
    fn search(
        &mut self,
        source: &Source,
        symbols: &mut Symbols,
        requotes: &[Requote],
        parses: bool,
    ) -> (Vec<Diagnostic>, Vec<Correction>) {
        let style = Style::new(source);
        let start = if parses {
            Some(Parses::default())
        } else {
            make_parse(source, symbols, &style, self.settings)
        };
        let Some(start) = start else {
            return Default::default();
        };
        let mut drafts = Drafts::new(source, &style, symbols, self.settings, self.clock);
        let (ranked, runners_up) = if self.mend {
            rank(&mut drafts, start, self.settings)
        } else {
            (Vec::from_iter(drafts.make(start.best, 0.0)), usize::MAX)
        };
        let (drafts, causes) = drafts.finish();
        let presenter = self.presenter(source, symbols, requotes, &causes);
        let is_input = |draft: &Draft| draft.patch.changes().is_empty() && requotes.is_empty();
        let diagnostics = drafts
            .iter()
            .find(|draft| is_input(draft))
            .map(|input| presenter.diagnostics(&input.findings));
        let mut corrections: Vec<Correction> = Vec::new();
        let mut seen = Vec::new();
        for &id in ranked.iter().take_while(|&&id| !is_input(&drafts[id])) {
            // The first repair must not depend on how many were asked for.
            if corrections.is_empty() && id >= runners_up {
                continue;
            }
            let draft = &drafts[id];
            let mut words = Vec::new();
            draft.patch.apply(source, |word, _| words.push(word));
            if !seen.contains(&words)
                && let Some(correction) = presenter.correction(draft)
            {
                corrections.push(correction);
                seen.push(words);
            }
            if corrections.len() == self.settings.top {
                break;
            }
        }
        (diagnostics.unwrap_or_default(), corrections)
    }
}
