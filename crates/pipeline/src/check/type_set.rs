//! The types that a value may have.

use crate::syntax::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type(u16);

impl Type {
    pub(crate) const NONE: Type = Type(0);
    pub(crate) const BOOL: Type = Type(1);
    pub(crate) const INT: Type = Type(1 << 1);
    pub(crate) const BIG_INT: Type = Type(1 << 2);
    pub(crate) const TEXT: Type = Type(1 << 3);
    pub(crate) const URI: Type = Type(1 << 4);
    pub(crate) const BYTES: Type = Type(1 << 5);
    pub(crate) const LIST: Type = Type(1 << 6);
    pub(crate) const SET: Type = Type(1 << 7);
    pub(crate) const MAP: Type = Type(1 << 8);
    pub(crate) const TUPLE: Type = Type(1 << 9);
    /// An unforgeable name, or a bundle.
    pub(crate) const CHANNEL: Type = Type(1 << 10);
    pub(crate) const PROCESS: Type = Type(1 << 11);
    pub(crate) const PATH_MAP: Type = Type(1 << 12);
    /// A place in a path map.
    pub(crate) const ZIPPER: Type = Type(1 << 13);
    pub(crate) const ANY: Type = Type((1 << 14) - 1);
    pub(crate) const NUMBER: Type = Type::INT.or(Type::BIG_INT);

    pub(crate) const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub(crate) fn and(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }

    pub(crate) fn meets(self, other: Type) -> bool {
        self.and(other) != Type::NONE
    }

    pub(super) fn of_token(kind: Kind) -> Type {
        match kind {
            Kind::True | Kind::False | Kind::BoolType => Type::BOOL,
            Kind::Number | Kind::IntType => Type::INT,
            Kind::BigIntOpen | Kind::BigIntType => Type::BIG_INT,
            Kind::Text | Kind::StringType => Type::TEXT,
            Kind::Uri | Kind::UriType => Type::URI,
            Kind::BytesType => Type::BYTES,
            _ => Type::PROCESS,
        }
    }
}
