//! The few tokens whose meaning depends on their neighbours.
//!
//! Today's parser asks its lexer only for the tokens that can come next. This lexer runs before the
//! parser, and must also read broken programs, so it judges by the tokens on either side.

use super::{Gap, Kind, Source, Symbols, Token};

/// The parameters of a constructor are taken to end within this many tokens.
const LONGEST_HEAD: usize = 64;

/// Makes variables of the contextual keywords that stand as such, and tells signs from operators.
pub(super) fn settle<'a>(source: &mut Source<'a>, symbols: &mut Symbols<'a>) {
    let (mut seen_agent, mut in_let) = (false, false);
    let (mut signs, mut comparisons) = (Vec::new(), Vec::new());
    for at in 0..source.tokens.len() {
        match source.kind(at) {
            Kind::Let => in_let = true,
            Kind::In => in_let = false,
            Kind::Minus if begins_case(source, at) => signs.push(at),
            // Nothing is received from a number, so `x<-1` compares.
            Kind::Arrow if !in_let && touches_number(source, at) => comparisons.push(at),
            kind if !kind.is_contextual() => {}
            kind if is_keyword(source, at, seen_agent) => seen_agent |= kind == Kind::Agent,
            kind => source.tokens[at].word = symbols.intern(Kind::Var, kind.text()),
        }
    }
    if signs.is_empty() && comparisons.is_empty() {
        return;
    }
    let mut tokens = std::mem::take(&mut source.tokens).into_iter().enumerate();
    while let Some((at, mut token)) = tokens.next() {
        if comparisons.binary_search(&at).is_ok() {
            let (word, middle) = (Kind::Less.into(), token.start + 1);
            source.tokens.push(Token {
                word,
                end: middle,
                ..token
            });
            (token.word, token.start, token.gap) = (Kind::Minus.into(), middle, Gap::None);
        } else if signs.binary_search(&at).is_ok()
            && let Some((_, number)) = tokens.next()
        {
            token.end = number.end;
            let text = &source.text[token.start as usize..token.end as usize];
            token.word = symbols.intern(Kind::Number, text);
        }
        source.tokens.push(token);
    }
}

fn touches_number(source: &Source, at: usize) -> bool {
    source.kind(at + 1) == Kind::Number && source.tokens[at + 1].gap == Gap::None
}

/// Whether the minus at `at` begins the next case of a `match`, as in `0 => { a } -1 => { b }`.
fn begins_case(source: &Source, at: usize) -> bool {
    touches_number(source, at)
        && source.tokens[at].gap != Gap::None
        && source.kind(at.wrapping_sub(1)).ends_operand()
        && matches!(
            source.kind(at + 2),
            Kind::FatArrow | Kind::Where | Kind::Disjunction | Kind::Conjunction
        )
}

/// Whether the contextual word at `at` stands where today's dialect has it as a keyword.
fn is_keyword(source: &Source, at: usize, seen_agent: bool) -> bool {
    let [before, next, after] = [at.wrapping_sub(1), at + 1, at + 2].map(|at| source.kind(at));
    let names = next == Kind::Var || next.is_contextual();
    let begins_member = matches!(
        before,
        Kind::OpenBrace | Kind::Bar | Kind::CloseBrace | Kind::Private
    );
    let has_body = || {
        let close = (at..at + LONGEST_HEAD).find(|&at| source.kind(at) == Kind::CloseParen);
        close.is_some_and(|close| source.kind(close + 1) == Kind::OpenBrace)
    };
    match source.kind(at) {
        Kind::Where => {
            before.ends_operand()
                && (Kind::Where.may_precede(next)
                    || matches!(next, Kind::If | Kind::Let | Kind::New))
        }
        Kind::Agent => {
            (at == 0
                || before.may_precede(Kind::Agent)
                    && !matches!(before, Kind::Comma | Kind::OpenParen))
                && (names || matches!(next, Kind::At | Kind::Wildcard))
                && after != Kind::FatArrow
                && (after == Kind::OpenBrace || !source.tokens[at + 1].gap.breaks())
        }
        Kind::Method => names && (after == Kind::OpenParen || seen_agent && begins_member),
        Kind::Private => names && begins_member && after != Kind::FatArrow,
        _ if seen_agent && begins_member && matches!(next, Kind::At | Kind::Ellipsis) => true,
        _ => {
            next == Kind::OpenParen
                && (begins_member || before == Kind::Var)
                && (seen_agent || has_body())
        }
    }
}
