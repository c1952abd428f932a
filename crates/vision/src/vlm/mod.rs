//! The task `vlm`: a picture and a prompt in, a reply out.

mod choice;
mod files;
mod items;
mod metrics;
mod tokens;
mod vqa;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::path::PathBuf;

use benchclaim_corpus::{Blob, Clip, Corpus};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, Options, ScoreError, Scored, Scorer, Task, TaskError, parse_options,
    text_of,
};
use serde::Deserialize;
use serde_json::Value;

use self::items::Item;
use self::metrics::{BuiltIn, Points};

/// The task `vlm`.
pub const VLM: Definition = Definition {
    name: "vlm",
    build: |options| {
        Ok(Box::new(Vlm {
            settings: parse_options(options)?,
            items: BTreeMap::new(),
        }))
    },
    import: files::import,
    score: Some(files::score),
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    metric: Option<BuiltIn>,
    /// The prompt of clips that have none, or with `{question}` in it, a frame for every clip's.
    prompt: Option<String>,
    /// The folder of pictures, for import.
    images: Option<PathBuf>,
}

impl Settings {
    fn prompt_for(&self, own: Option<&str>) -> Option<String> {
        match (self.prompt.as_deref(), own) {
            (Some(frame), _) if frame.contains("{question}") => {
                Some(frame.replace("{question}", own?))
            }
            (shared, own) => own.or(shared).map(String::from),
        }
    }

    /// Refuses an item that the chosen metric cannot score.
    fn check(&self, item: &Item) -> Result<(), TaskError> {
        let Some(metric) = self
            .metric
            .filter(|metric| metric.score(item, "").is_none())
        else {
            return Ok(());
        };
        let (name, needs) = (metric.name(), metric.needs());
        Err(TaskError::clip(
            &item.id,
            format_args!("{name} needs {needs}; mend the truth, or choose another `metric`"),
        ))
    }
}

struct Vlm {
    settings: Settings,
    /// By clip id.
    items: BTreeMap<String, Item>,
}

/// The items of each file that clips share.
type Shared<'a> = BTreeMap<&'a Blob, BTreeMap<String, Item>>;

fn load<'a>(corpus: &Corpus, clip: &'a Clip, shared: &mut Shared<'a>) -> Result<Item, TaskError> {
    let Some(truth) = &clip.truth else {
        return Ok(items::from_lines(&clip.id, ""));
    };
    let Some(part) = &clip.part else {
        return Ok(items::from_lines(&clip.id, &text_of(corpus, truth)?));
    };
    let items = match shared.entry(truth) {
        Slot::Occupied(slot) => slot.into_mut(),
        Slot::Vacant(slot) => {
            let items = items::read_items(&text_of(corpus, truth)?);
            let items = items.map_err(|problem| TaskError::input(&truth.path, problem))?;
            slot.insert(
                items
                    .into_iter()
                    .map(|item| (item.id.clone(), item))
                    .collect(),
            )
        }
    };
    let problem = || {
        format!(
            "{} has no item {part:?}; set `part` to the item's id",
            truth.path
        )
    };
    items
        .get(&*benchclaim_types::saved::canonical(part))
        .cloned()
        .ok_or_else(|| TaskError::clip(&clip.id, problem()))
}

impl Vlm {
    fn prompt(&self, clip: &Clip) -> Option<String> {
        self.settings
            .prompt_for(clip.meta.get("prompt").and_then(Value::as_str))
    }

    fn item(&self, clip: &Clip) -> Result<&Item, TaskError> {
        self.items
            .get(&clip.id)
            .ok_or_else(|| TaskError::clip(&clip.id, "its truth was not loaded"))
    }
}

impl Task for Vlm {
    fn metric(&self) -> Metric {
        Metric::higher(self.settings.metric.unwrap_or_default().name())
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let (mut shared, mut unanswered) = (Shared::new(), 0);
        for clip in clips {
            if self.prompt(clip).is_none() {
                return Err(TaskError::clip(&clip.id, files::NO_PROMPT));
            }
            let item = load(corpus, clip, &mut shared)?;
            self.settings.check(&item)?;
            unanswered += usize::from(item.answers.is_empty());
            self.items.insert(clip.id.clone(), item);
        }
        let warning =
            format!("clips with no answer: {unanswered}; no built-in metric can be measured");
        Ok(Vec::from_iter((unanswered > 0).then_some(warning)))
    }

    fn fields(&self, clip: &Clip) -> BTreeMap<String, String> {
        self.prompt(clip)
            .map(|prompt| ("prompt".to_owned(), prompt))
            .into_iter()
            .collect()
    }

    fn truth_fields(&self, clip: &Clip) -> Result<Options, TaskError> {
        let item = self.item(clip)?;
        let lists = [("answers", &item.answers), ("choices", &item.choices)];
        Ok(lists
            .into_iter()
            .map(|(name, list)| (name.to_owned(), list.clone().into()))
            .collect())
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (item, reply) = (self.item(case.clip)?, case.output.text()?);
        let is_right = self.settings.metric.unwrap_or_default().score(item, &reply) == Some(1.0);
        Ok((!is_right).then(|| files::side_by_side(item, &reply).join("\n")))
    }
}

impl Scorer for Vlm {
    type Tally = Points;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Points>, ScoreError> {
        let reply = case.output.text()?;
        Ok(Scored {
            tally: Points::of(self.item(case.clip)?, &reply),
            flaw: reply
                .trim()
                .is_empty()
                .then(|| Flaw::malformed("the reply is empty")),
        })
    }

    fn metrics(&self, tally: &Points) -> Metrics {
        tally.metrics()
    }
}
