//! The request and response bodies of the two APIs.

use benchclaim_types::Nanos;
use serde_json::{Value as Json, json};

use super::chat::{Chat, Reply, Stop, Tokens};
use super::{Api, Model};

/// The body that asks `model` for sample number `sample` of `chat`.
pub(super) fn request(model: &Model, chat: &Chat, sample: u32) -> Json {
    let roles = ["user", "assistant"].into_iter().cycle();
    let mut messages: Vec<Json> = roles
        .zip(&chat.turns)
        .map(|(role, content)| json!({"role": role, "content": content}))
        .collect();
    let mut body = json!({"model": model.id.as_ref().unwrap_or(&model.name)});
    if let Some(temperature) = model.temperature {
        body["temperature"] = temperature.into();
    }
    if model.api == Api::Anthropic {
        body["max_tokens"] = model.max_tokens.into();
        if let Some(system) = &chat.system {
            body["system"] = system.as_str().into();
        }
    } else {
        // OpenAI's newer models refuse the old name, and other servers may ignore the new one.
        let host = format!(".{}", model.host());
        let usual = if host.ends_with(".api.openai.com") || host.ends_with(".openai.azure.com") {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        body[model.max_tokens_field.as_deref().unwrap_or(usual)] = model.max_tokens.into();
        if let Some(seed) = model.seed {
            body["seed"] = seed.wrapping_add(sample).into();
        }
        if let Some(system) = &chat.system {
            messages.insert(0, json!({"role": "system", "content": system}));
        }
    }
    body["messages"] = messages.into();
    body
}

/// The headers of a request, with the key if there is one.
pub(super) fn headers(api: Api, key: Option<&str>) -> Vec<(&'static str, String)> {
    let mut headers = vec![("content-type", "application/json".to_owned())];
    if api == Api::Anthropic {
        headers.push(("anthropic-version", "2023-06-01".to_owned()));
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
    } else {
        headers.extend(key.map(|key| ("authorization", format!("Bearer {key}"))));
    }
    headers
}

/// Reads a successful response, which took `duration`. `None` if it is not one of the model's API,
/// and the provider's reason if it gave the reply up.
pub(super) fn reply(model: &Model, body: &str, duration: Nanos) -> Option<Result<Reply, String>> {
    let body: Json = serde_json::from_str(body).ok()?;
    let count = |name: &str| body["usage"][name].as_u64();
    let (content, reason, input, output) = if model.api == Api::Anthropic {
        let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"]
            .into_iter()
            .filter_map(count);
        let input = count("input_tokens").map(|input| cached.fold(input, u64::saturating_add));
        (
            body.get("content")?,
            body["stop_reason"].as_str(),
            input,
            count("output_tokens"),
        )
    } else {
        let choice = &body["choices"][0];
        // A provider's filter may leave no message at all.
        let message = choice
            .get("message")
            .or(choice.get("finish_reason").map(|_| &Json::Null))?;
        // Some providers count reasoning in the total alone.
        let rest = count("total_tokens")
            .zip(count("prompt_tokens"))
            .map(|(all, input)| all.saturating_sub(input));
        let refused = message["refusal"]
            .as_str()
            .is_some_and(|text| !text.is_empty());
        let reason = if refused {
            Some("refusal")
        } else {
            choice["finish_reason"].as_str()
        };
        (
            &message["content"],
            reason,
            count("prompt_tokens"),
            count("completion_tokens").max(rest),
        )
    };
    let reason = reason.unwrap_or_default().to_lowercase();
    let stop = match reason.split(':').next().unwrap_or_default() {
        "length" | "max_tokens" | "model_length" | "model_context_window_exceeded" => Stop::CutOff,
        "refusal" | "content_filter" | "safety" | "recitation" | "prohibited_content"
        | "sensitive" => Stop::Refused,
        // Gateways and servers report a fault in the middle of a reply so, under the status 200.
        "error" | "abort" | "insufficient_system_resource" | "network_error" => {
            return Some(Err(reason));
        }
        _ => Stop::Finished,
    };
    // A server that does not count may give zeros, though no prompt or reply is made of no tokens.
    let text = text_of(content);
    let tokens = input
        .zip(output)
        .filter(|&(input, output)| input > 0 && (output > 0 || text.is_empty()))
        .map(|(input, output)| Tokens { input, output });
    Some(Ok(Reply {
        text,
        stop,
        tokens,
        cost: model.price.zip(tokens).map(|(price, used)| price.of(used)),
        duration,
        served_by: body["model"].as_str().map(str::to_owned),
    }))
}

/// Content is a string, or blocks of which some are text.
fn text_of(content: &Json) -> String {
    match content {
        Json::Array(blocks) => {
            let texts = blocks.iter().filter(|block| block["type"] == "text");
            texts.filter_map(|block| block["text"].as_str()).collect()
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// The provider's own words in an error response.
pub(super) fn complaint(body: &str) -> String {
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    json["error"]["message"]
        .as_str()
        .unwrap_or(body)
        .trim()
        .to_owned()
}

/// Whether an error response says that the account has no credit, which no wait will mend.
pub(super) fn is_out_of_credit(body: &str) -> bool {
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    ["code", "type"]
        .iter()
        .any(|key| json["error"][key] == "insufficient_quota")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_region_of_openai_gets_the_new_name_of_the_token_limit() {
        for (host, field) in [
            ("api.openai.com", "max_completion_tokens"),
            ("eu.api.openai.com", "max_completion_tokens"),
            ("myapi.openai.com.example.org", "max_tokens"),
        ] {
            let mut model = Model::new("m", Api::OpenAi);
            model.base_url = Some(format!("https://{host}/v1"));
            assert_eq!(
                request(&model, &Chat::new(None, "Hi"), 0)[field],
                2048,
                "{host}"
            );
        }
    }
}
