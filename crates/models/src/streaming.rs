//! A model whose server the harness starts, and whose replies come as server-sent events.

use benchclaim_gate::Fault;
use benchclaim_scoring::{Streamed, Streamer, TaskError};
use serde_json::{Value, json};

use super::{Api, Prompted, wire};

/// A model and its prompt, asked for streams.
pub struct Streaming {
    tool: Prompted,
    wants_code: bool,
}

impl Streaming {
    /// Refuses a model that is declared to be anywhere but in the server that was started.
    pub fn new(tool: Prompted, wants_code: bool) -> Result<Self, TaskError> {
        let model = &tool.model;
        if model.base_url.is_some() || model.key_env.is_some() || model.api == Api::Mock {
            return Err(TaskError::input(
                format_args!("the model {:?}", model.name),
                "requests go only to the server that server_command starts; remove its base_url and key_env, and give it the api \"openai\" or \"anthropic\"",
            ));
        }
        Ok(Self { tool, wants_code })
    }
}

impl Streamer for Streaming {
    fn concurrency(&self) -> u32 {
        self.tool.model.concurrency
    }

    fn request(&self, input: &str) -> (&'static str, Vec<(&'static str, String)>, String) {
        let model = &self.tool.model;
        let mut body = wire::request(model, &self.tool.chat(input), 0);
        body["stream"] = true.into();
        let path = if model.api == Api::Anthropic {
            "/v1/messages"
        } else {
            body["stream_options"] = json!({ "include_usage": true });
            "/v1/chat/completions"
        };
        (path, wire::headers(model.api, None), body.to_string())
    }

    fn read(&self, stream: &[u8]) -> Result<Streamed, (Fault, &'static str, String)> {
        let (mut text, mut end, mut first_token_end) = (String::new(), 0, None);
        let (mut pieces, mut counted, mut is_finished) = (0, None, false);
        for line in stream.split_inclusive(|&byte| byte == b'\n') {
            end += line.len();
            let data = line.strip_prefix(b"data:").unwrap_or_default();
            let event: Value = serde_json::from_slice(data).unwrap_or_default();
            // The first choice of an OpenAI-style chunk has the form of an Anthropic event.
            let choice = event.pointer("/choices/0").unwrap_or(&event);
            let delta = &choice["delta"];
            let reason = choice["finish_reason"]
                .as_str()
                .or(delta["stop_reason"].as_str());
            if !event["error"].is_null() || matches!(reason, Some("error" | "abort")) {
                let said = wire::complaint(&String::from_utf8_lossy(data));
                return Err((Fault::Refused, "gave its reply up", said));
            }
            is_finished |= reason.is_some();
            let piece = |keys: &[&str]| {
                let mut texts = keys.iter().filter_map(|key| delta[key].as_str());
                texts.find(|text| !text.is_empty())
            };
            let said = piece(&["content", "text"]);
            text += said.unwrap_or_default();
            if said
                .or(piece(&["reasoning_content", "reasoning", "thinking"]))
                .is_some()
            {
                first_token_end.get_or_insert(end);
                pieces += 1;
            }
            let usage =
                ["completion_tokens", "output_tokens"].map(|key| event["usage"][key].as_u64());
            counted = usage.into_iter().flatten().next().or(counted);
        }
        if !is_finished {
            let start = String::from_utf8_lossy(&stream[..stream.len().min(200)]);
            let what = "sent no stream of the model's api that says why its reply ends";
            return Err((Fault::Protocol, what, start.into_owned()));
        }
        let most = u64::from(self.tool.model.max_tokens);
        Ok(Streamed {
            output: crate::code::output(&text, self.wants_code),
            tokens: counted.unwrap_or(pieces).min(most),
            first_token_end: first_token_end.unwrap_or(end),
        })
    }
}

/// Panics if the figures of `stream` lie outside it, or if its line ends or a comment change its reply.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_stream(stream: &[u8]) {
    let tool = Prompted {
        model: crate::Model::new("m", Api::OpenAi),
        prompt: String::new(),
        system: None,
    };
    let (most, wants_code) = (u64::from(tool.model.max_tokens), false);
    let streaming = Streaming { tool, wants_code };
    let reply = |stream: &[u8]| {
        let reply = streaming.read(stream).map_err(|it| it.0)?;
        assert!(reply.first_token_end <= stream.len() && reply.tokens <= most);
        Ok::<_, Fault>((reply.output, reply.tokens))
    };
    let lines = Vec::from_iter(stream.split(|&byte| byte == b'\n'));
    assert_eq!(reply(stream), reply(&lines.join(&b"\r\n: ping\r\n"[..])));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Model;

    fn read(events: &[Value]) -> Result<Streamed, Fault> {
        let tool = Prompted {
            model: Model::new("m", Api::OpenAi),
            prompt: String::new(),
            system: None,
        };
        let stream = String::from_iter(events.iter().map(|it| format!("data: {it}\r\n\r\n")));
        let streaming = Streaming::new(tool, false).unwrap();
        streaming.read(stream.as_bytes()).map_err(|it| it.0)
    }

    fn chunk(delta: Value, reason: Option<&str>) -> Value {
        json!({ "choices": [{ "delta": delta, "finish_reason": reason }] })
    }

    #[test]
    fn the_first_token_is_not_the_role_and_the_servers_count_is_taken() {
        let events = [
            chunk(json!({ "role": "assistant", "content": "" }), None),
            chunk(json!({ "reasoning_content": "Hm" }), None),
            chunk(json!({ "content": "Yes" }), Some("stop")),
            json!({ "choices": [], "usage": { "completion_tokens": 7 } }),
        ];
        let reply = read(&events).unwrap();
        let second_ends = events[..2]
            .iter()
            .map(|it| it.to_string().len() + 10)
            .sum::<usize>()
            - 2;
        assert_eq!(
            (&*reply.output, reply.tokens, reply.first_token_end),
            ("Yes", 7, second_ends)
        );
    }

    #[test]
    fn anthropic_events_are_read_too() {
        let reply = read(&[
            json!({ "type": "message_start", "message": { "usage": { "output_tokens": 1 } } }),
            json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": "No" } }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 2 } }),
        ]);
        assert_eq!(reply.map(|it| (it.output, it.tokens)), Ok(("No".into(), 2)));
    }

    #[test]
    fn a_stream_that_is_cut_off_or_has_an_error_is_no_reply() {
        let begun = chunk(json!({ "content": "Y" }), None);
        assert_eq!(read(std::slice::from_ref(&begun)), Err(Fault::Protocol));
        assert_eq!(
            read(&[begun, json!({ "error": { "message": "full" } })]),
            Err(Fault::Refused)
        );
    }

    proptest! {
        #[test]
        fn any_stream_is_read_soundly(
            stream in r#"(data: ?\{"delta":\{"(text|thinking|stop_reason)":("a"|"error"|null|1)\}(,"usage":\{"output_tokens":-?[0-9]{1,21}\})?\}?\n?|event: a\n|\n){0,6}"#,
        ) {
            check_stream(stream.as_bytes());
        }

        #[test]
        fn the_pieces_are_joined_and_counted(pieces in prop::collection::vec("[a-zé:\"]{1,5}", 1..9)) {
            let mut events = Vec::from_iter(pieces.iter().map(|it| chunk(json!({ "content": it }), None)));
            events.push(chunk(json!({}), Some("length")));
            let reply = read(&events).unwrap();
            prop_assert_eq!((reply.output, reply.tokens), (pieces.concat(), pieces.len() as u64));
        }
    }
}
