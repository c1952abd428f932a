//! The clips on which the tools of one run differ, with each tool's result side by side.

/// The clips of a run on which the engine and a reference differ.
#[derive(Clone, Debug, Default)]
pub struct Contrast {
    /// The names of the tools that ran, with the engine first.
    pub tools: Vec<String>,
    /// How many clips differ in each way, in the order of [`Lead::ALL`].
    pub counts: [usize; 3],
    /// The clips with the largest differences, from the engine's worst to its best.
    pub clips: Vec<ContrastedClip>,
}

/// How the engine did on one clip, beside the best of the other tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// The engine did worse.
    Worse,
    /// The outputs differ, and they score alike or were not scored one by one.
    Level,
    /// The engine did better.
    Better,
}

impl Lead {
    /// Every variant, from the engine's worst to its best.
    pub const ALL: [Self; 3] = [Self::Worse, Self::Level, Self::Better];
}

/// One clip of a [`Contrast`].
#[derive(Clone, Debug)]
pub struct ContrastedClip {
    /// The clip's id.
    pub id: String,
    /// How the engine did on the clip.
    pub lead: Lead,
    /// The clip's input and its licence, if the input may be shown.
    pub input: Option<(Sample, String)>,
    /// The result of each of the contrast's tools.
    pub results: Vec<ClipResult>,
}

/// What one tool made of one clip.
#[derive(Clone, Debug)]
pub struct ClipResult {
    /// The gated metric on this clip alone.
    pub value: Option<f64>,
    /// What went wrong, if the clip failed correctness.
    pub fault: Option<String>,
    /// How the output differs from the truth.
    pub difference: Option<String>,
}

/// The input of a clip, in a form that a page can show.
#[derive(Clone, Debug)]
pub enum Sample {
    /// The start of a text.
    Text(String),
    /// The ending of a picture's file, and the bytes of that file.
    Picture(&'static str, Vec<u8>),
    /// The ending of a recording's file, and the bytes of that file.
    Sound(&'static str, Vec<u8>),
}
