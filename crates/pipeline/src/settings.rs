//! How hard to look.

use std::str::FromStr;

use crate::problem::Layer;

/// A trade of time for thoroughness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Spelling and syntax, with a beam of 5.
    Fast,
    /// Types and scope too, with a beam of 20.
    #[default]
    Balanced,
    /// All five layers, with a beam of 50.
    Accurate,
}

impl Mode {
    /// Every mode, quickest first.
    pub const ALL: [Mode; 3] = [Mode::Fast, Mode::Balanced, Mode::Accurate];

    /// The mode's name in lower case.
    pub fn name(self) -> &'static str {
        ["fast", "balanced", "accurate"][self as usize]
    }

    /// The last layer that runs.
    pub fn last_layer(self) -> Layer {
        [Layer::Syntax, Layer::Types, Layer::Concurrency][self as usize]
    }
}

/// A name that is no [`Mode`]'s.
#[derive(Debug, thiserror::Error)]
#[error("the modes are fast, balanced and accurate")]
pub struct UnknownMode;

impl FromStr for Mode {
    type Err = UnknownMode;

    fn from_str(name: &str) -> Result<Self, UnknownMode> {
        Mode::ALL
            .into_iter()
            .find(|mode| mode.name() == name)
            .ok_or(UnknownMode)
    }
}

/// The settings of a [`crate::Repairer`]. Start from [`Settings::new`] and change what you need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Which layers run.
    pub mode: Mode,
    /// How many readings the search keeps, from 1 to [`Settings::MAX_BEAM`].
    pub beam: usize,
    /// The largest edit distance of a respelling, up to [`Settings::MAX_DISTANCE`].
    pub distance: usize,
    /// How many corrections to return, at least 1.
    pub top: usize,
    /// How many programs' results to remember. 0 turns the cache off.
    pub cache: usize,
}

impl Settings {
    /// The widest beam.
    pub const MAX_BEAM: usize = 1000;
    /// The largest edit distance.
    pub const MAX_DISTANCE: usize = 3;

    /// The usual settings for `mode`.
    pub fn new(mode: Mode) -> Self {
        Settings {
            mode,
            beam: [5, 20, 50][mode as usize],
            distance: Self::MAX_DISTANCE,
            top: 1,
            cache: 1000,
        }
    }

    pub(crate) fn within_limits(self) -> Self {
        Settings {
            beam: self.beam.clamp(1, Self::MAX_BEAM),
            distance: self.distance.min(Self::MAX_DISTANCE),
            top: self.top.max(1),
            ..self
        }
    }
}
