//! What the user asks of a race, and the corpus that this makes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use benchclaim_corpus::{
    Blob, Clip, Content, Corpus, Draft, DraftClip, Manifest, PinOptions, Split, Tree,
};
use benchclaim_scoring::Options;
use benchclaim_tasks::{Compare, Comparer, http};
use benchclaim_types::Nanos;
use benchclaim_types::fs::folder_of;

use super::cases::{Cases, Values, filled, id_of};
use crate::base::RunError;

/// What the lines of a race are.
#[derive(Default)]
pub enum Entrants {
    /// They are commands, which start for each case.
    #[default]
    Commands,
    /// They are Python expressions.
    Python,
    /// They are commands that start servers, which get this request.
    Servers(Box<Requests>),
}

/// The request of a race of servers, and how it is sent.
pub struct Requests {
    /// Its path, in which `{NAME}` stands for the value of a case.
    pub path: String,
    /// Its method. By default that is POST if there is a body, and else GET.
    pub method: Option<String>,
    /// Its headers.
    pub headers: BTreeMap<String, String>,
    /// The options of the task `http`.
    pub options: Options,
}

/// The flags of `bench race`. Each text is a command as the user typed it.
#[derive(Default)]
pub struct Race {
    /// The commands, of which the first is the engine.
    pub lines: Vec<String>,
    /// What they are.
    pub kind: Entrants,
    /// Their names: none, one for all, or one for each.
    pub names: Vec<String>,
    /// What runs before each run: none, one for all, or one for each.
    pub prepare: Vec<String>,
    /// What runs after each run, in the same way.
    pub check: Vec<String>,
    /// What runs once before all, or for Python before the calls of each case.
    pub setup: Option<String>,
    /// What runs once after all.
    pub cleanup: Option<String>,
    /// The folder in which the commands run, or the file that they read.
    pub input: Option<PathBuf>,
    /// Whether the copy of that folder has what `.git` holds.
    pub with_git: bool,
    /// Whether each run gets a fresh copy of the input, and leaves its output there.
    pub writes: bool,
    /// The statuses that are no failure.
    pub exit_codes: Option<Vec<u8>>,
    /// The sense in which outputs must be equal.
    pub compare: Option<Compare>,
    /// The most by which two numbers may differ.
    pub tolerance: Option<f64>,
    /// The cases.
    pub cases: Cases,
    /// Whether a line is only parted into words, whatever it holds.
    pub no_shell: bool,
    /// Variables with their values, or with none to pass on the user's own.
    pub env: BTreeMap<String, Option<String>>,
    /// The time allowed for one run.
    pub timeout: Option<Nanos>,
    /// Whether its line is to be printed, and so must be fit to publish.
    pub is_printed: bool,
    /// The name under which the race is to be saved.
    pub save: Option<String>,
}

impl Race {
    pub(crate) fn task(&self) -> &'static str {
        match self.kind {
            Entrants::Servers(_) => http::NAME,
            Entrants::Commands | Entrants::Python => "output",
        }
    }

    /// The `setup` if it is a command.
    pub(crate) fn setup_command(&self) -> Option<&String> {
        (self.setup.as_ref()).filter(|_| !matches!(self.kind, Entrants::Python))
    }

    /// The input of its clips. A folder is only the place where servers run.
    pub(crate) fn clip_input(&self) -> Result<Option<PathBuf>, RunError> {
        let is_place = |path: &PathBuf| path.is_dir() && matches!(self.kind, Entrants::Servers(_));
        match self.input.as_ref().filter(|path| is_place(path)) {
            Some(_) => Ok(None),
            None => self.real_input(),
        }
    }

    /// The `meta` of the clip with `values`.
    fn meta(&self, values: &Values, has_body: bool) -> Options {
        let Entrants::Servers(requests) = &self.kind else {
            let meta = values
                .iter()
                .map(|(name, value)| (name.clone(), value.as_str().into()));
            return meta.collect();
        };
        let usual = if has_body { "POST" } else { "GET" };
        let headers = requests.headers.iter();
        let head = http::Head {
            method: filled(requests.method.as_deref().unwrap_or(usual), values),
            path: filled(&requests.path, values),
            headers: headers
                .map(|(name, value)| (name.clone(), filled(value, values)))
                .collect(),
            status: None,
        };
        head.to_meta()
    }

    /// The input, with its links followed.
    pub(crate) fn real_input(&self) -> Result<Option<PathBuf>, RunError> {
        let Some(path) = &self.input else {
            return Ok(None);
        };
        let refuse = |why: &dyn ToString| RunError::config(path.display(), why.to_string());
        let real = path
            .canonicalize()
            .map_err(|error| refuse(&format!("{error}; give a file or a folder as the input")))?;
        if !(real.is_file() || real.is_dir()) {
            return Err(refuse(
                &"every run must read the same, so save this in a file and give that",
            ));
        }
        if std::env::temp_dir()
            .canonicalize()
            .is_ok_and(|temp| temp.starts_with(&real))
        {
            return Err(refuse(
                &"its copy would lie within it; give a smaller folder, or set TMPDIR to one outside",
            ));
        }
        Ok(Some(real))
    }

    /// How its outputs are compared. A command that is only measured may print what it likes.
    pub(crate) fn comparer(&self) -> Result<Comparer, RunError> {
        let has_folder = self.writes || self.lines.iter().any(|line| line.contains("{output}"));
        let mode = match self.compare {
            Some(Compare::Tree) if !has_folder => {
                let problem = "no command leaves a tree; add --writes, or have each fill the folder {output}/";
                return Err(RunError::config("--compare tree", problem));
            }
            Some(mode) => mode,
            None if self.tolerance.is_some() => Compare::Numbers,
            None if self.lines.len() == 1 && self.save.is_none() => Compare::None,
            // A value has no line end to be forgiven.
            None if matches!(self.kind, Entrants::Python) => Compare::Bytes,
            None => Compare::Text,
        };
        Comparer::new(mode, self.tolerance).map_err(|why| RunError::config("--tolerance", why))
    }

    /// The id of the clip with `values`.
    pub(crate) fn id_of(&self, values: &Values) -> String {
        let name = self.input.as_deref().and_then(Path::file_name);
        let name = name
            .map(|name| benchclaim_types::saved::composed(&name.to_string_lossy()).into_owned());
        id_of(values).or(name).unwrap_or("run".into())
    }

    /// Its input, hashed, with a clip for each case. The manifest is as it would be at `path`.
    pub(crate) fn corpus(&self, name: &str, path: &Path) -> Result<Corpus, RunError> {
        let (mut input, mut root, mut folder) = (Blob::nothing(), None, folder_of(path).to_owned());
        if let Some(real) = self.clip_input()? {
            folder = folder_of(&real).to_owned();
            let draft = Draft {
                tree: Some(if self.with_git {
                    Tree::WithGit
                } else {
                    Tree::AsIs
                }),
                ..Draft::of(&folder, vec![DraftClip::new(name, Content::File(real))])
            };
            let mut pinned = draft.pin(&PinOptions {
                name: name.to_owned(),
                task: self.task().into(),
                holdout: 1.0,
                license: None,
                manifest_path: path.to_owned(),
            })?;
            (input, root) = (pinned.clips.swap_remove(0).input, pinned.root);
        }
        let clip = |values: &Values| Clip {
            id: self.id_of(values),
            input: input.clone(),
            truth: None,
            part: None,
            split: Split::Holdout,
            group: self.id_of(values),
            class: None,
            license: None,
            meta: self.meta(values, !input.is_nothing()),
        };
        let mut clips: Vec<Clip> = self.cases.iter().map(clip).collect();
        clips.sort_by(|a, b| a.id.cmp(&b.id));
        if let Some(pair) = clips.windows(2).find(|pair| pair[0].id == pair[1].id) {
            let problem = format!("two cases would be called {:?}; change a value", pair[0].id);
            return Err(RunError::config("--parameter-list", problem));
        }
        let Comparer { mode, tolerance } = self.comparer()?;
        let mut options = match &self.kind {
            Entrants::Servers(requests) => requests.options.clone(),
            Entrants::Commands | Entrants::Python => Options::new(),
        };
        options.extend((mode != Compare::Text).then(|| ("compare".into(), mode.name().into())));
        options.extend(tolerance.map(|it| ("tolerance".into(), it.into())));
        let manifest = Manifest {
            name: name.to_owned(),
            version: 1,
            task: self.task().into(),
            root,
            table: None,
            table_sha256: None,
            options,
            gate: None,
            clips,
            sources: Vec::new(),
        };
        Ok(Corpus::new(manifest, folder))
    }
}
