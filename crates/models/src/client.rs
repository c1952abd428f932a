//! Sends requests, and tries again after passing faults.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use benchclaim_corpus::retry_after;
use benchclaim_types::sync::lock;
use benchclaim_types::{Bytes, Digest, Nanos, Rng, text};

use super::budget::Budget;
use super::chat::{Chat, Reply, Stop, Tokens};
use super::{Api, BadModel, Cost, Model, wire};

/// The most that a response may hold.
const MAX_RESPONSE: Bytes = Bytes::mib(16);
/// The longest back-off.
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// A provider that asks for a longer wait than this is taken to be out.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);
/// After this many questions in a row have used up their retries, no more are sent.
const MAX_OUTAGES: u32 = 3;
/// Tokens that a provider may add around the text of a prompt.
const PROMPT_OVERHEAD: u64 = 64;

/// Why a question has no answer. None of these is the model's mistake.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The provider answered with an error.
    #[error("the provider answered {status}: {message}")]
    Status {
        /// The HTTP status.
        status: u16,
        /// Its own words.
        message: String,
    },
    /// No whole response came.
    #[error("the provider was not reached: {0}")]
    Connection(String),
    /// The response was not one of the declared API.
    #[error("the response is not of the declared `api`: {0}")]
    Malformed(String),
    /// The response held no text, and no reason for that.
    #[error("the provider sent an empty reply")]
    Empty,
    /// The request could have passed the spending cap.
    #[error("the next request could pass `spend_cap`; raise it and run again to resume")]
    SpendCap,
}

impl Fault {
    fn may_pass(&self) -> bool {
        match self {
            Self::Status { status, .. } => matches!(status, 408 | 409 | 429 | 500..),
            Self::SpendCap => false,
            _ => true,
        }
    }

    /// Whether other questions would meet the same fault. A bad request is one question's own.
    fn is_general(&self) -> bool {
        !matches!(
            self,
            Self::Empty
                | Self::SpendCap
                | Self::Status {
                    status: 400 | 413 | 422,
                    ..
                }
        )
    }
}

/// Asks one model, from any number of threads, within its limits.
pub struct Client {
    model: Model,
    key: Option<String>,
    agent: ureq::Agent,
    budget: Budget,
    /// General faults since the last reply, and the latest of them.
    outage: Mutex<(u32, Option<Fault>)>,
}

impl Client {
    /// A client whose key, if it needs one, comes from the environment.
    pub fn new(model: Model) -> Result<Self, BadModel> {
        model.validate()?;
        let key = model.key_variable().map(|name| {
            let key = std::env::var(name)
                .ok()
                .filter(|key| !key.trim().is_empty());
            key.ok_or_else(|| model.bad(format!("set the environment variable {name} to its key")))
        });
        let key = key.transpose()?;
        Self::with_key(model, key.as_deref())
    }

    /// A client with a key that the caller holds.
    pub fn with_key(model: Model, key: Option<&str>) -> Result<Self, BadModel> {
        model.validate()?;
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|b| b.is_ascii_graphic())) {
            return Err(model.bad("its key holds a space or another character that no key has"));
        }
        let proxy = match model.is_loopback() {
            true => None,
            false => {
                benchclaim_corpus::proxy_for(&model.endpoint()).map_err(|why| model.bad(why))?
            }
        };
        let config = ureq::Agent::config_builder()
            .proxy(proxy)
            .tls_config(benchclaim_corpus::tls_config())
            .http_status_as_error(false)
            // A redirect could carry the key to another host.
            .max_redirects(0)
            .timeout_global(Some(model.timeout.into()));
        Ok(Self {
            key: key.map(str::to_owned),
            agent: config.build().into(),
            budget: Budget::new(model.concurrency, model.spend_cap),
            outage: Mutex::default(),
            model,
        })
    }

    /// The model that it asks.
    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    /// Asks for sample number `sample`, counted from 0, of the answer to `chat`.
    pub fn ask(&self, chat: &Chat, sample: u32) -> Result<Reply, Fault> {
        if self.model.api == Api::Mock {
            return Ok(self.mock(chat));
        }
        if let (MAX_OUTAGES.., Some(fault)) = &*lock(&self.outage) {
            return Err(fault.clone());
        }
        let asked = self.with_retries(&wire::request(&self.model, chat, sample).to_string());
        let mut outage = lock(&self.outage);
        match &asked {
            Ok(_) => *outage = (0, None),
            Err(fault) if fault.is_general() => *outage = (outage.0 + 1, Some(fault.clone())),
            Err(_) => {}
        }
        asked
    }

    fn with_retries(&self, body: &str) -> Result<Reply, Fault> {
        // A token is a byte at least, which bounds the price of a prompt with no tokeniser.
        let most = Tokens {
            input: body.len() as u64 + PROMPT_OVERHEAD,
            output: self.model.max_tokens.into(),
        };
        let dearest = self
            .model
            .price
            .map(|price| price.of(most))
            .unwrap_or_default();
        let [a, b, ..] = Digest::of(body).0;
        let mut jitter = Rng::new(u16::from_le_bytes([a, b]).into());
        let mut backoff = Duration::from(self.model.backoff);
        let mut retries = self.model.retries;
        loop {
            let mut permit = self.budget.admit(dearest).ok_or(Fault::SpendCap)?;
            let (sent, retry_after) = self.send(body);
            permit.charge = charge(&sent, dearest);
            let fault = match sent {
                Ok(reply) if reply.stop == Stop::Finished && reply.text.trim().is_empty() => {
                    Fault::Empty
                }
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            if retries == 0 || !fault.may_pass() || retry_after > MAX_RETRY_AFTER {
                return Err(fault);
            }
            // The place stays taken during the wait, so that a limited provider gets fewer requests.
            if !pause(retry_after.max(backoff.mul_f64(1.0 + jitter.fraction() / 4.0))) {
                return Err(fault);
            }
            backoff = MAX_BACKOFF.min(backoff * 2);
            retries -= 1;
        }
    }

    /// One request, and how long the provider asks to be left alone after it.
    fn send(&self, body: &str) -> (Result<Reply, Fault>, Duration) {
        let mut request = self.agent.post(self.model.endpoint());
        for (name, value) in wire::headers(self.model.api, self.key.as_deref()) {
            request = request.header(name, value);
        }
        let lost = |error: ureq::Error| Fault::Connection(self.quote(&error.to_string()));
        let started = Instant::now();
        let mut response = match request.send(body) {
            Ok(response) => response,
            Err(error) => return (Err(lost(error)), Duration::ZERO),
        };
        let read = response
            .body_mut()
            .with_config()
            .limit(MAX_RESPONSE.0)
            .lossy_utf8(true)
            .read_to_string();
        let duration = Nanos::from(started.elapsed());
        let status = response.status();
        let is_final = read.as_deref().is_ok_and(wire::is_out_of_credit)
            || response
                .headers()
                .get("x-should-retry")
                .is_some_and(|it| it == "false");
        let sent = if status.is_success() {
            read.map_err(lost)
                .and_then(|body| self.reply(&body, duration))
        } else {
            let message = self.quote(&wire::complaint(&read.unwrap_or_default()));
            Err(Fault::Status {
                status: status.as_u16(),
                message,
            })
        };
        let wait = is_final
            .then_some(Duration::MAX)
            .or_else(|| retry_after(response.headers()));
        (sent, wait.unwrap_or_default())
    }

    fn reply(&self, body: &str, duration: Nanos) -> Result<Reply, Fault> {
        let reply = wire::reply(&self.model, body, duration).ok_or_else(|| match body.trim() {
            "" => Fault::Empty,
            _ => Fault::Malformed(self.quote(&wire::complaint(body))),
        })?;
        let reply = reply.map_err(|why| {
            Fault::Connection(format!("it gave the reply up ({})", self.quote(&why)))
        })?;
        Ok(Reply {
            text: self.without_key(&reply.text),
            served_by: reply.served_by.map(|name| self.quote(&name)),
            ..reply
        })
    }

    /// The declared reply for this turn, or the question itself if none is declared.
    fn mock(&self, chat: &Chat) -> Reply {
        let replies = &self.model.replies;
        let text = replies
            .get(chat.turns.len() / 2)
            .or(replies.last())
            .or(chat.turns.last());
        Reply::mock(text.cloned().unwrap_or_default())
    }

    fn quote(&self, words: &str) -> String {
        text::head(&self.without_key(words), 300)
    }

    fn without_key(&self, words: &str) -> String {
        // Local servers are given stand-ins such as `x`, which are no secret and occur in any code.
        const SHORTEST_SECRET: usize = 8;
        match self.key.as_ref().filter(|key| key.len() >= SHORTEST_SECRET) {
            Some(key) => words.replace(key, "[key]"),
            None => words.to_owned(),
        }
    }
}

/// Waits. False if the user stopped the program first.
fn pause(wait: Duration) -> bool {
    let started = Instant::now();
    while let Some(left) = wait.checked_sub(started.elapsed()) {
        if benchclaim_exec::interrupt::requested() {
            return false;
        }
        std::thread::sleep(left.min(Duration::from_millis(100)));
    }
    true
}

/// What a request counts against the cap: the worst, unless the provider says otherwise.
fn charge(sent: &Result<Reply, Fault>, dearest: Cost) -> Cost {
    match sent {
        Ok(reply) => reply.cost.unwrap_or(dearest),
        Err(Fault::Status { .. }) => Cost(0),
        Err(_) => dearest,
    }
}
