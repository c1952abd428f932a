//! The layers, and what each can find wrong.

/// One of the five layers, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layer {
    /// Slips in keywords, methods and names.
    Spelling,
    /// Lost, stray, swapped and wrong tokens.
    Syntax,
    /// Scope, names against processes, operand types and methods.
    Types,
    /// Patterns, bundles, joins, and sends against their receivers.
    Meaning,
    /// Receives that wait for ever, lost state and races.
    Concurrency,
}

impl Layer {
    /// Every layer, in order.
    pub const ALL: [Layer; 5] = [
        Layer::Spelling,
        Layer::Syntax,
        Layer::Types,
        Layer::Meaning,
        Layer::Concurrency,
    ];

    /// The layer's name in lower case.
    pub fn name(self) -> &'static str {
        ["spelling", "syntax", "types", "meaning", "concurrency"][self as usize]
    }
}

macro_rules! problems {
    ($($name:ident $code:literal $layer:ident $message:literal)*) => {
        /// Something wrong with a program.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Problem { $(#[doc = $message] $name),* }

        impl Problem {
            /// A name that scripts can rely on.
            pub fn code(self) -> &'static str {
                match self { $(Problem::$name => $code),* }
            }

            /// The layer that finds it.
            pub fn layer(self) -> Layer {
                match self { $(Problem::$name => Layer::$layer),* }
            }

            pub(crate) fn message(self, subject: &str) -> String {
                match self { $(Problem::$name => $message),* }.replace("`_`", &format!("`{subject}`"))
            }
        }
    };
}

problems! {
    Misspelt "misspelt" Spelling "`_` is misspelt"
    UnexpectedToken "unexpected-token" Syntax "`_` cannot stand here"
    UnexpectedEnd "unexpected-end" Syntax "the program ends too soon"
    MissingToken "missing-token" Syntax "`_` is missing"
    BadQuotes "bad-quotes" Syntax "a string or comment is not marked or escaped properly"
    NotUnderstood "not-understood" Syntax "`_` is not understood here, and nothing shows that it is a slip"
    OpenComment "open-comment" Syntax "this comment never ends"
    Unbound "unbound" Types "`_` is not bound here"
    Repeated "repeated" Types "`_` is bound twice"
    NameAsProcess "name-as-process" Types "`_` is a name, used as a process"
    ProcessAsName "process-as-name" Types "`_` is a process, used as a name"
    WrongOperand "wrong-operand" Types "`_` is given a value of the wrong type"
    UnknownMethod "unknown-method" Types "there is no method `_`"
    WrongReceiver "wrong-receiver" Types "this value has no method `_`"
    WrongArity "wrong-arity" Types "`_` is given the wrong number of arguments"
    StrayWildcard "stray-wildcard" Meaning "a wildcard stands outside any pattern"
    StrayConnective "stray-connective" Meaning "`_` stands outside any pattern"
    ForbiddenRead "forbidden-read" Meaning "this bundle cannot be read"
    ForbiddenWrite "forbidden-write" Meaning "this bundle cannot be written to"
    JoinRepeatsChannel "join-repeats-channel" Meaning "`_` is read twice in one join"
    UnfitSend "unfit-send" Meaning "this send on `_` fits none of its receivers"
    NeverSent "never-sent" Concurrency "nothing sends on the private channel `_`"
    CircularWait "circular-wait" Concurrency "every send on `_` waits for this receive"
    CrossedLocks "crossed-locks" Concurrency "`_` and another lock are taken in opposite orders"
    LostCell "lost-cell" Concurrency "the state in `_` is taken and not always put back"
    Race "race" Concurrency "processes race on `_`"
}

impl Problem {
    /// Whether a program that has it still compiles, and runs with no error.
    pub fn is_warning(self) -> bool {
        matches!(self, Problem::OpenComment | Problem::UnfitSend)
            || self.layer() == Layer::Concurrency
    }

    /// Whether it is only ever reported.
    pub(crate) fn has_no_fix(self) -> bool {
        matches!(self, Problem::Race | Problem::OpenComment)
    }
}
