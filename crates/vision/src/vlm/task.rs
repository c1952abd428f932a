//! Questions about pictures in a run: each reply is scored against its item's answers.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, Options, ScoreError, Scored, Scorer, SharedFiles, Task, TaskError,
    parse_options, text_of,
};
use benchclaim_types::saved::canonical;
use benchclaim_types::text::Encoding;
use serde_json::Value;

use super::items::Item;
use super::metrics::Points;
use super::records::Records;
use super::settings::Settings;
use super::{files, items};

/// The task `vlm`.
pub const VLM: Definition = Definition {
    rows: benchclaim_scoring::Rows::Refused,
    import: files::import,
    import_options: &["images"],
    score: Some(files::score),
    ..Definition::new("vlm", |options, encoding| {
        Ok(Box::new(Vlm {
            settings: parse_options(options)?,
            encoding,
            items: BTreeMap::new(),
        }))
    })
};

struct Vlm {
    settings: Settings,
    encoding: Encoding,
    /// By clip id.
    items: BTreeMap<String, Item>,
}

/// The items of each file that clips share.
type Shared = SharedFiles<BTreeMap<String, Item>>;

impl Vlm {
    fn load(&self, corpus: &Corpus, clip: &Clip, shared: &Shared) -> Result<Item, TaskError> {
        let Some(truth) = &clip.truth else {
            return Ok(items::from_lines(&clip.id, ""));
        };
        let (file, text) = (&truth.path, || text_of(corpus, truth, self.encoding));
        let Some(part) = &clip.part else {
            return Ok(items::from_lines(&clip.id, &text()?));
        };
        let items = shared.of(truth, || {
            let records = Records::read(file.as_ref(), &text()?)?.unwrap_or_default();
            let items = items::read_items(&records).map_err(|why| TaskError::input(file, why))?;
            // The clips hold the pictures, which a table may have in its own cells.
            let items = items.into_iter().map(|it| Item { image: None, ..it });
            Ok(items.map(|it| (it.id.clone(), it)).collect())
        })?;
        let problem = || format!("{file} has no item {part:?}; set `part` to the item's id");
        let item = items.get(&*canonical(part)).cloned();
        item.ok_or_else(|| TaskError::clip(&clip.id, problem()))
    }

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
        let (shared, mut unanswered) = (Shared::default(), 0);
        for clip in clips {
            if self.prompt(clip).is_none() {
                return Err(TaskError::clip(&clip.id, files::NO_PROMPT));
            }
            let item = self.load(corpus, clip, &shared)?;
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
