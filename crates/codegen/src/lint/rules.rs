//! The rules, and what they say.

use benchclaim_scoring::Severity;

/// Declares each rule with its group and name, and its weight.
macro_rules! rules {
    ($($rule:ident $name:literal $severity:ident,)*) => {
        /// One check of a problem set. Findings are listed in this order.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Rule { $($rule,)* }

        impl Rule {
            pub(super) fn describe(self) -> (&'static str, Severity) {
                match self { $(Self::$rule => ($name, Severity::$severity),)* }
            }
        }
    };
}

rules! {
    Id "complete/id" Error,
    Fields "complete/fields" Error,
    UnknownKey "complete/unknown-key" Warning,
    Signature "complete/signature" Error,
    VisibleTests "complete/visible-tests" Error,
    HiddenTests "complete/hidden-tests" Error,
    Solutions "complete/solutions" Error,
    Parses "right/parses" Error,
    TypeChecks "right/type-checks" Error,
    Packages "right/packages" Error,
    Passes "right/passes" Error,
    Repeatable "right/repeatable" Error,
    TimeLimit "right/time-limit" Error,
    NotRun "right/not-run" Error,
    Specification "right/specification" Warning,
    TypeHints "right/type-hints" Warning,
    Values "right/values" Error,
    RepeatedTest "right/repeated-test" Error,
    Inputs "thorough/inputs" Warning,
    Floats "thorough/floats" Warning,
    Checker "thorough/checker" Warning,
    Hint "thorough/hint" Warning,
    Length "calibrated/length" Warning,
    Success "calibrated/success" Warning,
    Unmeasured "calibrated/unmeasured" Note,
    Balance "balanced/domain" Warning,
    Changed "versioned/changed" Error,
    Removed "versioned/removed" Error,
    Review "versioned/review" Error,
    Unreviewed "versioned/unreviewed" Note,
}

/// What the rules say of one problem, or of the set: what is wrong, and what to do.
pub(super) type Said = Vec<(Rule, String)>;
