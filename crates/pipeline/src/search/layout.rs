//! Indentation as evidence: what it costs for a line to begin where it does, given the open brackets.

use crate::cost::Cost;
use crate::syntax::Kind;

const UNSET: u16 = u16::MAX;

/// Where a token stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Inside,
    /// First, at this indentation.
    First(u16),
    /// First, at an indentation that was lost with the token.
    Restored,
}

/// An open bracket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frame {
    closer: Kind,
    /// Where its closer may stand: under the start of the opener's line, or of its statement.
    anchors: [u16; 2],
    /// The indentation of the lines inside.
    inner: u16,
    /// The opener ends its line.
    block: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    outer: Vec<Frame>,
    frame: Frame,
    line: u16,
    last: Kind,
    /// The line so far is nothing but closers.
    closing: bool,
}

impl Layout {
    pub(super) fn new() -> Self {
        let frame = Frame {
            closer: Kind::End,
            anchors: [UNSET; 2],
            inner: UNSET,
            block: true,
        };
        Layout {
            outer: Vec::new(),
            frame,
            line: 0,
            last: Kind::End,
            closing: false,
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.outer.clone_from(&other.outer);
        (self.frame, self.line, self.last, self.closing) =
            (other.frame, other.line, other.last, other.closing);
    }

    pub(super) fn last(&self) -> Kind {
        self.last
    }

    /// The tokens that would close the open brackets, innermost first.
    pub(super) fn closers(&self) -> impl Iterator<Item = Kind> {
        let frames = std::iter::once(&self.frame).chain(self.outer.iter().rev());
        frames.map(|frame| frame.closer).take(self.outer.len())
    }

    /// Where a restored token goes in a line break before `next`, and where that leaves `next`.
    pub(super) fn place(&self, restored: Kind, next: Kind, indent: u16) -> (Place, Place) {
        let lost_from = |at: u16| at == indent || Some(at) == indent.checked_sub(1);
        if restored.closes() {
            let trails = next.closes() || matches!(next, Kind::Bar | Kind::Comma | Kind::Else);
            return match self
                .frame
                .anchors
                .into_iter()
                .find(|&anchor| lost_from(anchor))
            {
                _ if self.frame.inner == UNSET && !self.last.opens() => {
                    (Place::Inside, Place::First(indent))
                }
                Some(anchor) if trails => (Place::First(anchor), Place::Inside),
                _ if self.frame.block && self.frame.closer == Kind::CloseBrace => {
                    (Place::Restored, Place::First(indent))
                }
                _ if self.frame.block && !self.closing => (Place::Restored, Place::First(indent)),
                _ => (Place::Inside, Place::First(indent)),
            };
        }
        let leads = match restored {
            Kind::At | Kind::Star => true,
            Kind::OpenParen | Kind::OpenSquare => self.last == Kind::Comma || self.last.opens(),
            Kind::In | Kind::Else => false,
            _ => !restored.is_mark() && !next.closes(),
        };
        if leads {
            (Place::Restored, Place::Inside)
        } else {
            (Place::Inside, Place::First(indent))
        }
    }

    /// Reads a token that the parser has accepted.
    #[inline]
    pub(super) fn push(&mut self, kind: Kind, place: Place) -> Cost {
        if let Place::First(indent) = place {
            self.line = indent;
        }
        let bracket = kind.bracket();
        let mut cost = 0.0;
        if let Some((_, -1)) = bracket {
            cost = self.close(place);
        } else {
            if place != Place::Inside && kind != Kind::End {
                cost = self.begin_line(kind, place);
            }
            self.closing = false;
        }
        if let Some((family, 1)) = bracket {
            let statement = if self.frame.inner == UNSET {
                self.frame.anchors[1]
            } else {
                self.frame.inner
            };
            let anchors = [self.line, statement.min(self.line)];
            self.outer.push(self.frame);
            self.frame = Frame {
                closer: if kind == Kind::OpenPath {
                    Kind::ClosePath
                } else {
                    Kind::CLOSERS[family]
                },
                anchors,
                inner: UNSET,
                block: false,
            };
        }
        self.last = kind;
        cost
    }

    fn close(&mut self, place: Place) -> Cost {
        let frame = self.frame;
        self.frame = self.outer.pop().unwrap_or(frame);
        let spans_lines = frame.inner != UNSET || self.last.opens();
        let cost = match place {
            Place::First(indent) => {
                let off = frame.anchors.map(|anchor| anchor.abs_diff(indent));
                let misplaced = [0.0, 2.0, 4.0][usize::from(off[0].min(off[1]).min(2))];
                misplaced + if spans_lines { 0.0 } else { 3.0 }
            }
            Place::Inside if frame.block && self.closing => 1.0,
            Place::Inside if frame.block && frame.closer == Kind::CloseBrace => 3.5,
            Place::Inside if frame.block => 1.5,
            Place::Inside | Place::Restored => 0.0,
        };
        self.closing |= place != Place::Inside;
        if place == Place::Restored {
            self.line = frame.anchors[1];
        }
        cost
    }

    fn begin_line(&mut self, kind: Kind, place: Place) -> Cost {
        let frame = &mut self.frame;
        frame.block |= self.last.opens();
        let Place::First(indent) = place else {
            self.line = if frame.inner == UNSET {
                self.line.saturating_add(2)
            } else {
                frame.inner
            };
            return 0.0;
        };
        let outdented = frame.anchors[1] != UNSET && indent <= frame.anchors[1];
        if matches!(kind, Kind::Bar | Kind::In | Kind::Else) {
            return if outdented && !frame.block && frame.closer != Kind::CloseBrace {
                5.0
            } else {
                0.0
            };
        }
        if frame.inner == UNSET {
            frame.inner = indent;
            return match (outdented, frame.block) {
                (true, true) => 2.0,
                (true, false) => 5.0,
                (false, true) => 0.0,
                (false, false) => 1.0,
            };
        }
        if indent < frame.inner {
            frame.inner = indent;
            return if outdented { 4.5 } else { 1.5 };
        }
        match self.last {
            _ if indent <= frame.inner + 1 => 0.0,
            Kind::Bar | Kind::CloseBrace => 2.0,
            Kind::In | Kind::Else | Kind::FatArrow | Kind::CloseParen => 1.5,
            _ => 0.0,
        }
    }
}
