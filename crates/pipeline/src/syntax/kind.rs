//! The kinds of token. The build script reads this file too, to number the grammar's terminals.

macro_rules! kinds {
    ($($name:ident $text:literal)*) => {
        /// A terminal of the grammar.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Kind { $($name),* }

        impl Kind {
            pub(crate) const ALL: &[Kind] = &[$(Kind::$name),*];

            /// The token's spelling, or in capitals the name of a class of tokens.
            pub(crate) const fn text(self) -> &'static str {
                const TEXTS: &[&str] = &[$($text),*];
                TEXTS[self as usize]
            }

            /// The kind whose [`Kind::text`] this is.
            pub(crate) fn spelled(text: &str) -> Option<Kind> {
                match text { $($text => Some(Kind::$name),)* _ => None }
            }
        }
    };
}

kinds! {
    End "END" Junk "JUNK" Var "VAR" Number "NUMBER" Text "TEXT" Uri "URI"

    Nil "Nil" True "true" False "false" Not "not" And "and" Or "or" Matches "matches"
    Contract "contract" For "for" Select "select" Match "match" Let "let" In "in" If "if"
    Else "else" New "new" Set "Set" BoolType "Bool" IntType "Int" BigIntType "BigInt"
    StringType "String" UriType "Uri" BytesType "ByteArray" Bundle "bundle" BundleEquiv "bundle0"
    Where "where" Agent "agent" Constructor "constructor" Method "method" Default "default"
    Private "private" BundleWrite "bundle+" BundleRead "bundle-" BigIntOpen "BigInt("

    OpenBrace "{" CloseBrace "}" OpenParen "(" CloseParen ")" OpenSquare "[" CloseSquare "]"
    OpenPath "{|" ClosePath "|}"
    Comma "," Semicolon ";" Colon ":" Dot "." Ellipsis "..." Bar "|" Ampersand "&"
    At "@" Star "*" Wildcard "_" Bang "!" BangBang "!!" BangQuery "!?" QueryBang "?!"
    Arrow "<-" LessEqual "<=" Peek "<<-" FatArrow "=>" Assign "=" Equal "==" NotEqual "!="
    Less "<" Greater ">" GreaterEqual ">=" Plus "+" Minus "-" PlusPlus "++" MinusMinus "--"
    Slash "/" Percent "%" PercentPercent "%%" AndAnd "&&" OrOr "||" Tilde "~"
    Conjunction "/\\" Disjunction "\\/"
}
