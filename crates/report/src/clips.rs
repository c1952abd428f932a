//! Results clip by clip, which the caller reads from the evidence files.

/// One tool's clips, worst first.
#[derive(Clone, Debug)]
pub struct ToolClips {
    /// The tool.
    pub tool: String,
    /// Its clips.
    pub clips: Vec<Clip>,
}

/// One clip of one tool.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Clip {
    /// Its id.
    pub id: String,
    /// The gated metric on this clip alone.
    pub value: Option<f64>,
    /// What went wrong, if it failed correctness.
    pub fault: Option<String>,
    /// How the output differs from the truth.
    pub difference: Option<String>,
}
