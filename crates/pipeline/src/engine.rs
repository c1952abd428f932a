//! One repair, from text to report.

use crate::caution::{Verdict, judge};
use crate::check::{IMPLICIT, METHODS};
use crate::present::Presenter;
use crate::problem::Problem;
use crate::report::{Diagnostic, Doubt, Lines, Refusal, Report};
use crate::search::{Drafts, Finding, Parses, Requote, make_parse, rank, requote};
use crate::stats::Clock;
use crate::style::Style;
use crate::syntax::{Kind, Source, Stack, Symbols};
use crate::{MAX_BYTES, MAX_DEPTH, Settings};

fn read(text: &str) -> (Source<'_>, Symbols<'_>) {
    let mut symbols = Symbols::default();
    let methods = METHODS.iter().map(|method| method.name);
    for name in methods.chain(IMPLICIT.map(|implicit| implicit.0)) {
        symbols.intern(Kind::Var, name);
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
        let mut report = match error {
            Some(error) => Report {
                diagnostics: (self.presenter(&source, &symbols, &[], &[])).diagnostics(&[error]),
                ..Report::default()
            },
            None => self.search(&source, &mut symbols, &[], true),
        };
        // A string in single quotes may well parse, as variables.
        let ticks = (report.diagnostics.iter())
            .any(|found| found.problem == Problem::Unbound && found.subject.starts_with('\''));
        let mut found = None;
        if self.mend
            && (error.is_some() || ticks)
            && let Some((text, requotes)) = requote(&source)
        {
            let (source, mut symbols) = read(&text);
            let parses = syntax_error(&source).is_none();
            found = Some(self.search(&source, &mut symbols, &requotes, parses));
        }
        found.take_if(|found| *found == Report::default());
        if self.mend && error.is_some() && found.is_none() {
            found = Some(self.search(&source, &mut symbols, &[], false));
        }
        if let Some(mut found) = found {
            // One place needs only one diagnostic, and the later says why it was not repaired.
            let is_retold =
                |old: &Diagnostic| found.diagnostics.iter().any(|new| new.span == old.span);
            report.diagnostics.retain(|old| !is_retold(old));
            report.diagnostics.append(&mut found.diagnostics);
            found.diagnostics = report.diagnostics;
            report = found;
        }
        Ok(report)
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

    /// The repairs of `source`. The diagnostics are its problems if it is the input and `parses`,
    /// and otherwise only the text, if any, that stood in the way of a repair.
    fn search(
        &mut self,
        source: &Source,
        symbols: &mut Symbols,
        requotes: &[Requote],
        parses: bool,
    ) -> Report {
        if let Some(escape) = requotes.iter().find(|requote| requote.alters_string()) {
            let presenter = self.presenter(source, symbols, &[], &[]);
            return Report {
                diagnostics: vec![presenter.unknown_escape(self.text, escape.bytes.start)],
                ..Report::default()
            };
        }
        let style = Style::new(source);
        let start = if parses {
            Some(Parses::default())
        } else {
            make_parse(source, symbols, &style, self.settings)
        };
        let Some(start) = start else {
            return Report::default();
        };
        let mut drafts = Drafts::new(source, &style, symbols, self.settings, self.clock);
        let judged = if self.mend {
            rank(&mut drafts, start).map(|mut ranking| {
                let verdict = judge(&mut drafts, &mut ranking, parses);
                let first = match verdict {
                    Verdict::Trim(sure)
                        if !drafts[sure].patch.changes().is_empty() || !requotes.is_empty() =>
                    {
                        sure
                    }
                    _ => ranking.best,
                };
                (
                    verdict,
                    ranking.best,
                    ranking.order(&mut drafts, first, self.settings.top),
                )
            })
        } else {
            drafts.make(start.best, 0.0);
            None
        };
        let (drafts, causes) = drafts.finish();
        let presenter = self.presenter(source, symbols, requotes, &causes);
        let mut report = Report::default();
        if let Some(input) = drafts.iter().find(|draft| presenter.is_input(draft)) {
            report.diagnostics = presenter.diagnostics(&input.findings);
        }
        let Some((verdict, best, ranked)) = judged else {
            return report;
        };
        let repairs =
            || presenter.corrections(ranked.iter().map(|&id| &drafts[id]), self.settings.top);
        match verdict {
            Verdict::Trust => report.corrections = repairs(),
            Verdict::Trim(_) if ranked[0] == best => report.offers = repairs(),
            Verdict::Trim(_) => {
                report.corrections = repairs();
                report.offers.extend(presenter.correction(&drafts[best]));
            }
            Verdict::Offer(doubt) => (report.offers, report.doubt) = (repairs(), Some(doubt)),
            Verdict::Withhold(token) => report.diagnostics.push(presenter.not_understood(token)),
        }
        report.doubt = (!report.offers.is_empty()).then(|| report.doubt.unwrap_or(Doubt::Guess));
        report
    }
}
