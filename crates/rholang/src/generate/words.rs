//! The names and phrases that generated programs are made of.

/// The type of a generated value. Lists hold integers, sets hold strings, and maps go from strings
/// to integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Int,
    Text,
    Bool,
    List,
    Set,
    Map,
}

impl Shape {
    pub(super) const ALL: [Self; 6] = [
        Self::Int,
        Self::Text,
        Self::Bool,
        Self::List,
        Self::Set,
        Self::Map,
    ];
}

pub(super) fn list(words: &'static str) -> Vec<&'static str> {
    words.split(' ').collect()
}

pub(super) fn nouns() -> Vec<&'static str> {
    list(
        "account order ticket vote score token stock queue job user price bid ledger wallet purse \
         seat room book badge parcel invoice sensor meter player round block epoch stake reward fee \
         quota lease claim cart item coupon route peer session topic record asset loan batch shard",
    )
}

pub(super) fn verbs() -> Vec<&'static str> {
    list(
        "check compute find make rate scale count describe verify adjust convert rank measure \
         label review settle quote apply merge split",
    )
}

pub(super) fn people() -> Vec<&'static str> {
    list("alice bob carol dave erin frank grace heidi north south left right red green blue")
}

pub(super) fn replies() -> Vec<&'static str> {
    list("ret return result reply resultCh retCh out answer response callback sink k")
}

pub(super) fn signals() -> Vec<&'static str> {
    list("ack done ready next ackCh finished signal go started")
}

pub(super) fn channels() -> Vec<&'static str> {
    list("chan ch inbox input output data pipe events requests mailbox feed buffer port source")
}

pub(super) fn variables(shape: Shape) -> Vec<&'static str> {
    list(match shape {
        Shape::Int => {
            "n x y amount count value total index limit balance price size delta step acc age \
             height weight offset level current bonus rate v"
        }
        Shape::Text => "name key msg text label owner title word id prefix greeting reason address",
        Shape::Bool => "ok flag enabled valid success found allowed isOpen active",
        Shape::List => "list items values numbers xs scores rest samples history elements",
        Shape::Set => "members seen tags allowedKeys voters visited admins names",
        Shape::Map => "map table balances entries index prices config state totals",
    })
}

pub(super) const PHRASES: [&str; 20] = [
    "Hello, world!",
    "done",
    "ok",
    "not found",
    "insufficient funds",
    "starting up",
    "all finished",
    "access denied",
    "try again later",
    "unknown request",
    "accepted",
    "rejected",
    "out of range",
    "nothing to do",
    "ready",
    "empty",
    "too large",
    "thank you",
    "waiting for input",
    "step complete",
];

pub(super) const HEADINGS: [&str; 6] = [
    "// A small demo of % handling",
    "// Keeps track of each %.",
    "/* Example: the % service */",
    "/*\n * Contracts for the % module.\n * Deploy once, then call from the shell.\n */",
    "// TODO: add tests for the % logic",
    "// %.rho",
];
