//! A `[[model]]` table.

use benchclaim_types::Nanos;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

/// The protocol that a model is reached by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// `POST {base_url}/chat/completions`.
    OpenAi,
    /// `POST {base_url}/v1/messages`.
    Anthropic,
    /// No model: it tests the harness, and can never hold a claim.
    Mock,
}

/// A model, and how to ask it. It holds no secret, so it is recorded whole.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("dependencies" = { "spend_cap": ["price"] }))]
pub struct Model {
    /// What tools call it.
    pub name: String,
    /// Its protocol.
    pub api: Api,
    /// What the provider calls it, if not `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Where it is served, if not by the API's own provider.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(pattern("^https?://[^@?#]+$"))]
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(pattern("^[A-Za-z0-9_]+$"))]
    pub key_env: Option<String>,
    /// Sent only if given, since some models refuse it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub temperature: Option<f64>,
    /// The seed of the first sample. The Anthropic API takes none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// The most tokens in one reply.
    #[serde(default = "number::<2048>")]
    #[schemars(range(min = 1))]
    pub max_tokens: u32,
    /// The OpenAI-style field that carries `max_tokens`, where the usual one is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tokens_field: Option<String>,
    /// The most requests in flight.
    #[serde(default = "number::<4>")]
    #[schemars(range(min = 1, max = 256))]
    pub concurrency: u32,
    /// How often a request is tried again after a passing fault.
    #[serde(default = "number::<5>")]
    pub retries: u32,
    /// The wait before the first retry. It doubles each time.
    #[serde(default = "seconds::<1>", with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Nanos>")]
    pub backoff: Nanos,
    /// The limit on one request.
    #[serde(default = "seconds::<300>", with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Nanos>")]
    pub timeout: Nanos,
    /// What tokens cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
    /// The most that one run may spend, in the currency of `price`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub spend_cap: Option<f64>,
    /// What a mock answers, turn by turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<String>,
}

fn number<const N: u32>() -> u32 {
    N
}

fn seconds<const N: u64>() -> Nanos {
    Nanos::secs(N)
}

/// The price of a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// In prompts.
    #[schemars(range(min = 0))]
    pub input: f64,
    /// In replies.
    #[schemars(range(min = 0))]
    pub output: f64,
}

/// A model that cannot be asked as it is declared.
#[derive(Debug, thiserror::Error)]
#[error("model `{name}`: {why}")]
pub struct BadModel {
    name: String,
    why: String,
}

impl Model {
    const MAX_CONCURRENCY: u32 = 256;

    /// A model with every default.
    pub fn new(name: &str, api: Api) -> Self {
        Self {
            name: name.to_owned(),
            api,
            id: None,
            base_url: None,
            key_env: None,
            temperature: None,
            seed: None,
            max_tokens: 2048,
            max_tokens_field: None,
            concurrency: 4,
            retries: 5,
            backoff: Nanos::secs(1),
            timeout: Nanos::secs(300),
            price: None,
            spend_cap: None,
            replies: Vec::new(),
        }
    }

    /// Checks the declaration, without reading the environment or sending anything.
    pub fn validate(&self) -> Result<(), BadModel> {
        let amount = |amount: f64| amount.is_finite() && amount >= 0.0;
        let is_variable = |name: &String| {
            !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        let is_price = |price: Price| amount(price.input) && amount(price.output);
        let why = if self.max_tokens == 0 {
            "`max_tokens` must be at least 1"
        } else if !(1..=Self::MAX_CONCURRENCY).contains(&self.concurrency) {
            "`concurrency` must be from 1 to 256"
        } else if !self.temperature.is_none_or(amount) {
            "`temperature` must be 0 or more"
        } else if !self.price.is_none_or(is_price) {
            "a `price` must be 0 or more"
        } else if !self.spend_cap.is_none_or(amount) {
            "`spend_cap` must be 0 or more"
        } else if self.spend_cap.is_some() && self.price.is_none() {
            "`spend_cap` needs `price = { input = ..., output = ... }`"
        } else if !self.replies.is_empty() && self.api != Api::Mock {
            "`replies` is only for `api = \"mock\"`"
        } else if !self.key_env.as_ref().is_none_or(is_variable) {
            "`key_env` is the name of an environment variable, never the key itself"
        } else if !self.base_url.as_deref().is_none_or(is_plain_url) {
            "`base_url` must be an http:// or https:// address with no user, password or query; a key goes in the variable that `key_env` names"
        } else {
            return Ok(());
        };
        Err(self.bad(why))
    }

    /// The variable that holds the key. A provider's usual one is never sent to another address unasked.
    pub(crate) fn key_variable(&self) -> Option<&str> {
        match (&self.key_env, &self.base_url, self.api) {
            (_, _, Api::Mock) | (None, Some(_), _) => None,
            (Some(name), ..) => Some(name),
            (None, None, Api::OpenAi) => Some("OPENAI_API_KEY"),
            (None, None, Api::Anthropic) => Some("ANTHROPIC_API_KEY"),
        }
    }

    /// The settings that can change a reply or its recorded cost, and none that only pace requests.
    pub(crate) fn identity(&self) -> impl Serialize {
        let id = self.id.as_ref().unwrap_or(&self.name);
        (
            self.api,
            id,
            &self.base_url,
            self.temperature,
            self.seed,
            self.max_tokens,
            self.price,
            &self.replies,
        )
    }

    /// Where requests go. A base URL may end in `/v1` or not.
    pub(super) fn endpoint(&self) -> String {
        let base = self
            .base_url
            .as_deref()
            .map(|url| url.trim_end_matches('/'));
        if self.api == Api::Anthropic {
            let base = base.unwrap_or("https://api.anthropic.com");
            return format!("{}/v1/messages", base.trim_end_matches("/v1"));
        }
        let base = base.unwrap_or("https://api.openai.com");
        let has_path = base.matches('/').count() > 2;
        format!(
            "{base}{}/chat/completions",
            if has_path { "" } else { "/v1" }
        )
    }

    /// The name or address of the machine that serves it.
    pub(super) fn host(&self) -> String {
        let uri = self.endpoint().parse::<Uri>().unwrap_or_default();
        uri.host()
            .unwrap_or_default()
            .trim_matches(['[', ']'])
            .to_lowercase()
    }

    /// Whether the model is served on this machine.
    pub(super) fn is_loopback(&self) -> bool {
        let host = self.host();
        host == "localhost"
            || host
                .parse()
                .is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }

    pub(super) fn bad(&self, why: impl Into<String>) -> BadModel {
        BadModel {
            name: self.name.clone(),
            why: why.into(),
        }
    }
}

fn is_plain_url(url: &str) -> bool {
    let parsed = url.parse::<Uri>();
    !url.contains(['@', '?', '#'])
        && parsed.is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(api: Api, url: &str) -> Model {
        Model {
            base_url: Some(url.into()),
            ..Model::new("m", api)
        }
    }

    #[test]
    fn a_table_with_no_settings_has_the_defaults() {
        let read: Model = toml::from_str("name = 'm'\napi = 'openai'").unwrap();
        assert_eq!(read, Model::new("m", Api::OpenAi));
    }

    #[test]
    fn a_base_url_may_leave_out_the_version_or_have_a_path_of_its_own() {
        for url in ["http://localhost:1", "http://localhost:1/v1/"] {
            assert_eq!(
                at(Api::OpenAi, url).endpoint(),
                "http://localhost:1/v1/chat/completions"
            );
            assert_eq!(
                at(Api::Anthropic, url).endpoint(),
                "http://localhost:1/v1/messages"
            );
        }
        let endpoint = at(Api::OpenAi, "http://localhost:1/openai").endpoint();
        assert_eq!(endpoint, "http://localhost:1/openai/chat/completions");
    }

    #[test]
    fn a_providers_key_is_not_sent_to_another_address_unasked() {
        assert_eq!(
            Model::new("m", Api::OpenAi).key_variable(),
            Some("OPENAI_API_KEY")
        );
        assert_eq!(at(Api::OpenAi, "http://localhost:1").key_variable(), None);
    }

    #[test]
    fn a_secret_in_the_declaration_is_refused_and_not_repeated() {
        let pasted = Model {
            key_env: Some("sk-hush".into()),
            ..Model::new("m", Api::OpenAi)
        };
        for model in [
            pasted,
            at(Api::OpenAi, "http://me:hush@localhost"),
            at(Api::OpenAi, "http://localhost/?key=hush"),
        ] {
            assert!(!model.validate().unwrap_err().to_string().contains("hush"));
        }
    }
}
