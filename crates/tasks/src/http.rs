//! The task `http`: each clip is a request, and the body of its response is scored as `output` scores.
//!
//! A clip's input is the request's body, and its `meta` has the rest.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Content, Draft, DraftClip};
use benchclaim_scoring::{
    Definition, Options, TaskError, TextPath, json_records, json_text, parse_options,
};
use benchclaim_types::Nanos;
use benchclaim_types::amount::Amount;
use benchclaim_types::fs::folder_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::output::OUTPUT;

/// The task's name.
pub const NAME: &str = "http";

/// The options that shape the load. All others are those of `output`.
const OWN_OPTIONS: [&str; 4] = ["connections", "duration", "rate", "warmup"];
const MOST_CONNECTIONS: u32 = 10_000;
const LONGEST: Nanos = Nanos::secs(3600);

pub(crate) const HTTP: Definition = Definition {
    needs_input: false,
    import,
    ..Definition::new(NAME, |options, encoding| {
        Pacing::of(options)?;
        let mut others = options.clone();
        others.retain(|key, _| !OWN_OPTIONS.contains(&key.as_str()));
        (OUTPUT.build)(&others, encoding)
    })
};

/// How the requests are sent.
#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// The most connections that are open at once.
    pub connections: u32,
    /// The requests a second, if that is fixed.
    pub rate: Option<f64>,
    /// The untimed load after each start of a server.
    pub warmup: Nanos,
    /// The timed load of one round.
    pub duration: Nanos,
}

impl Pacing {
    /// What the task's `options` ask for.
    pub fn of(options: &Options) -> Result<Self, TaskError> {
        #[derive(Deserialize)]
        struct Given {
            connections: Option<u32>,
            rate: Option<f64>,
            warmup: Option<Amount<Nanos>>,
            duration: Option<Amount<Nanos>>,
        }

        let given: Given = parse_options(options)?;
        // A fixed rate is about the slowest requests, which are rare and need a longer look.
        let (connections, seconds) = given.rate.map_or((16, 1), |_| (64, 3));
        let pacing = Self {
            connections: given.connections.unwrap_or(connections),
            rate: given.rate,
            warmup: given.warmup.map_or(Nanos::millis(500), |it| it.0),
            duration: given.duration.map_or(Nanos::secs(seconds), |it| it.0),
        };
        let problem = if !(1..=MOST_CONNECTIONS).contains(&pacing.connections) {
            format!("`connections` must be from 1 to {MOST_CONNECTIONS}")
        } else if !pacing.rate.is_none_or(|rate| (0.01..=1e8).contains(&rate)) {
            "`rate` is requests a second, from 0.01 to 100000000".into()
        } else if pacing.duration.0 == 0 || pacing.duration.max(pacing.warmup) > LONGEST {
            "`duration` must be above 0, and it and `warmup` at most an hour".into()
        } else {
            return Ok(pacing);
        };
        Err(TaskError::Options(problem))
    }
}

/// A request less its body.
#[derive(Serialize, Deserialize)]
pub struct Head {
    /// Its method.
    #[serde(default = "get")]
    pub method: String,
    /// Its path, with any query.
    pub path: String,
    /// Its headers, beside `Host` and `Content-Length`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The status that its response must have. With none, any from 200 to 299 will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

fn get() -> String {
    "GET".into()
}

impl Head {
    /// The head in the `meta` of `clip`.
    pub fn of(clip: &Clip) -> Result<Self, TaskError> {
        let wanted = r#"its `meta` needs a `path`, and may have a `method`, `headers` and a `status`, as in { path = "/a", headers = { Accept = "*/*" } }"#;
        Self::deserialize(&clip.meta)
            .map_err(|why| TaskError::clip(&clip.id, format!("{why}; {wanted}")))
    }

    /// It as a clip's `meta`.
    pub fn to_meta(&self) -> Options {
        match serde_json::to_value(self) {
            Ok(Value::Object(members)) => members,
            _ => Options::new(),
        }
    }
}

/// One record of a file of requests.
#[derive(Deserialize)]
struct Row {
    id: Option<Value>,
    body: Option<Value>,
    response: Option<Value>,
    #[serde(flatten)]
    head: Head,
    #[serde(flatten)]
    unknown: Options,
}

/// Makes a clip of each record in a file of JSON or JSON Lines.
fn import(file: TextPath<'_>, _: &Options) -> Result<Draft, TaskError> {
    let wanted = r#"give a file with a request a line, such as {"path":"/a"}, which may also have an id, method, headers, body, status and response"#;
    let refuse = |why: String| file.refuse(format!("{why}; {wanted}"));
    if file.is_dir() {
        return Err(refuse("it is a folder".into()));
    }
    let rows: Vec<Row> = json_records(&file.text()?).map_err(refuse)?;
    if rows.is_empty() {
        return Err(refuse("it holds no request".into()));
    }
    let text = |value: Value| Content::Text(json_text(&value).into_bytes());
    let clip = |(at, row): (usize, Row)| {
        if let Some(key) = row.unknown.keys().next() {
            return Err(refuse(format!("request {} has the key {key:?}", at + 1)));
        }
        let id = row
            .id
            .map_or_else(|| format!("{:04}", at + 1), |id| json_text(&id));
        Ok(DraftClip {
            truth: row.response.map(text),
            group: Some(id.clone()),
            meta: row.head.to_meta(),
            ..DraftClip::new(id, text(row.body.unwrap_or("".into())))
        })
    };
    let clips = rows.into_iter().enumerate().map(clip);
    Ok(Draft::of(
        folder_of(&file),
        clips.collect::<Result<_, _>>()?,
    ))
}
