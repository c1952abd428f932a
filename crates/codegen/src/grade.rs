//! How far an answer got.

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// How an answer went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Category {
    None,
    CompileError,
    RuntimeError,
    LogicError,
    Timeout,
    Refused,
}

impl Category {
    pub(super) const FAILURES: [Self; 5] = [
        Self::CompileError,
        Self::RuntimeError,
        Self::LogicError,
        Self::Timeout,
        Self::Refused,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::CompileError => "compile_error",
            Self::RuntimeError => "runtime_error",
            Self::LogicError => "logic_error",
            Self::Timeout => "timeout",
            Self::Refused => "refused",
        }
    }
}

/// How many of some tests passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Passed {
    pub passed: usize,
    pub total: usize,
}

/// How far an answer got.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Grade {
    pub parsed: bool,
    /// `None` if the language has no `check` command.
    pub type_checked: Option<bool>,
    /// Whether every test came to a result, right or wrong.
    pub ran: bool,
    pub visible: Passed,
    pub hidden: Passed,
    pub category: Category,
    /// The time that the tests ran for.
    pub run_ns: Nanos,
    /// The first failure. It may quote a hidden test, so it is never stored.
    #[serde(skip)]
    pub detail: String,
    /// Whether `detail` is known to quote nothing hidden.
    #[serde(skip)]
    pub is_public: bool,
}

impl Grade {
    pub(super) fn passed(&self) -> bool {
        self.category == Category::None
    }
}
