//! The list of tasks.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{Definition, Options, Rows, ScoreRequest, Scores, TaskError, TextPath};
use benchclaim_text::{Columns, import_rows};

/// Every task.
pub const TASKS: &[Entry] = &[
    Entry::of(&crate::output::OUTPUT),
    Entry::of(&crate::codec::CODEC),
    Entry::of(&crate::lossy::LOSSY),
    Entry::of(&crate::classify::CLASSIFY),
    Entry::of(&crate::translate::TRANSLATE),
    Entry::of(&crate::http::HTTP),
    #[cfg(feature = "repair")]
    Entry::of(&benchclaim_rholang::REPAIR),
    #[cfg(feature = "speech")]
    Entry::of(&benchclaim_speech::ASR),
    #[cfg(feature = "speech")]
    Entry::of(&benchclaim_speech::DIARIZE),
    #[cfg(feature = "speech")]
    Entry::of(&benchclaim_speech::TTS),
    #[cfg(feature = "vision")]
    Entry::of(&benchclaim_vision::OCR),
    #[cfg(feature = "vision")]
    Entry::of(&benchclaim_vision::DETECT),
    #[cfg(feature = "vision")]
    Entry::of(&benchclaim_vision::VLM),
    #[cfg(feature = "codegen")]
    Entry::of(&benchclaim_codegen::CODEGEN),
];

/// The tasks that a build may lack, each with its feature.
const OPTIONAL: [(&str, &str); 8] = [
    ("repair", "repair"),
    ("asr", "speech"),
    ("diarize", "speech"),
    ("tts", "speech"),
    ("ocr", "vision"),
    ("detect", "vision"),
    ("vlm", "vision"),
    ("codegen", "codegen"),
];

/// One task's name and entry points.
pub struct Entry {
    /// The name in manifests and in `bench.toml`.
    pub name: &'static str,
    /// The task as the other crates of `bench` see it.
    #[doc(hidden)]
    pub definition: &'static Definition,
}

impl Entry {
    const fn of(definition: &'static Definition) -> Self {
        let name = definition.name;
        Self { name, definition }
    }

    /// Finds the clips at `path`, in any layout that the task knows. The draft's options are those
    /// that belong in the manifest.
    pub fn import(&self, path: &Path, options: &Options) -> Result<Draft, TaskError> {
        self.definition.import(path, options)
    }

    /// Makes a clip of each row of the table at `path`.
    #[doc(hidden)]
    pub fn import_rows(
        &self,
        path: &Path,
        columns: &Columns,
        options: &Options,
    ) -> Result<Draft, TaskError> {
        let Definition { name, rows, .. } = *self.definition;
        if rows == Rows::Refused {
            let problem = format!("the task {name} reads its own layouts; leave out --input");
            return Err(TaskError::input(path.display(), problem));
        }
        let import = |table: TextPath<'_>, _: &Options| import_rows(table, columns, rows);
        self.definition.import_by(import, path, options)
    }

    /// Scores predictions against truth.
    pub fn score(&self, request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
        self.definition.score(request)
    }
}

/// The task called `name`.
pub fn find(name: &str) -> Result<&'static Entry, TaskError> {
    if let Some(entry) = TASKS.iter().find(|entry| entry.name == name) {
        return Ok(entry);
    }
    Err(match OPTIONAL.iter().find(|(task, _)| *task == name) {
        Some(&(task, feature)) => TaskError::NotBuilt(task, feature),
        None => TaskError::Unknown {
            name: name.to_owned(),
            known: Vec::from_iter(TASKS.iter().map(|entry| entry.name)).join(", "),
        },
    })
}
