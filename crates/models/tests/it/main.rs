//! The API clients, against a provider that fails in each of the usual ways.
#![allow(clippy::unwrap_used)]

mod provider;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use benchclaim_models::{Api, Chat, Client, Cost, Fault, Model, Price, Reply, Stop, Tokens};
use benchclaim_types::Nanos;
use provider::{Provider, Request, reply, response};
use serde_json::json;

const KEY: &str = "made-up-key-0123";
const APIS: [Api; 2] = [Api::OpenAi, Api::Anthropic];

fn client(provider: &Provider, api: Api, change: impl FnOnce(&mut Model)) -> Client {
    let mut model = Model::new("tiny", api);
    model.base_url = Some(provider.url.clone());
    (model.retries, model.backoff) = (2, Nanos::millis(1));
    change(&mut model);
    Client::with_key(model, Some(KEY)).unwrap()
}

fn ask(client: &Client) -> Result<Reply, Fault> {
    client.ask(&Chat::new(None, "Hi"), 0)
}

fn fine(_: usize, request: &Request) -> String {
    reply(request, "fine", false)
}

fn request_in(api: Api) -> Request {
    let provider = Provider::start(fine);
    let client = client(&provider, api, |model| {
        (model.seed, model.temperature, model.max_tokens) = (Some(7), Some(0.5), 99)
    });
    let mut chat = Chat::new(Some("Primer".into()), "Q");
    chat.follow_up("A", "Again".into());
    client.ask(&chat, 2).unwrap();
    provider.requests().remove(0)
}

fn turns() -> Vec<serde_json::Value> {
    let turns = [("user", "Q"), ("assistant", "A"), ("user", "Again")];
    turns
        .map(|(role, content)| json!({"role": role, "content": content}))
        .into()
}

#[test]
fn an_openai_request_has_a_system_turn_a_bearer_key_and_a_seed_for_each_sample() {
    let Request { head, body } = request_in(Api::OpenAi);
    assert!(head.starts_with("post /v1/chat/completions "));
    assert!(head.contains(&format!("authorization: bearer {KEY}")));
    let messages = [
        vec![json!({"role": "system", "content": "Primer"})],
        turns(),
    ]
    .concat();
    assert_eq!(
        body,
        json!({"model": "tiny", "max_tokens": 99, "temperature": 0.5, "seed": 9, "messages": messages})
    );
}

#[test]
fn an_anthropic_request_has_a_system_field_a_version_and_no_seed() {
    let Request { head, body } = request_in(Api::Anthropic);
    assert!(
        head.contains("anthropic-version: 2023-06-01")
            && head.contains(&format!("x-api-key: {KEY}"))
    );
    assert_eq!(
        body,
        json!({"model": "tiny", "max_tokens": 99, "temperature": 0.5, "system": "Primer", "messages": turns()})
    );
}

#[test]
fn tokens_come_from_the_reply_and_are_priced() {
    for api in APIS {
        let provider = Provider::start(fine);
        let price = Price {
            input: 3.0,
            output: 15.0,
        };
        let reply = ask(&client(&provider, api, |model| model.price = Some(price))).unwrap();
        assert_eq!((reply.text.as_str(), reply.stop), ("fine", Stop::Finished));
        assert_eq!(
            reply.tokens,
            Some(Tokens {
                input: 10,
                output: 4
            })
        );
        assert_eq!(reply.cost, Some(Cost(90_000)));
    }
}

#[test]
fn a_reply_with_no_count_has_none_and_not_zero() {
    let provider =
        Provider::start(|_, _| response(200, "", r#"{"choices":[{"message":{"content":"x"}}]}"#));
    assert_eq!(
        ask(&client(&provider, Api::OpenAi, |_| {})).unwrap().tokens,
        None
    );
}

#[test]
fn a_cut_off_reply_is_marked_and_not_asked_again() {
    for (api, text) in APIS.into_iter().zip(["def f(", ""]) {
        let provider = Provider::start(move |_, request| reply(request, text, true));
        assert_eq!(
            ask(&client(&provider, api, |_| {})).unwrap().stop,
            Stop::CutOff
        );
        assert_eq!(provider.requests().len(), 1);
    }
}

type Failure = (fn(&Request) -> String, fn(&Fault) -> bool);

const PASSING: [Failure; 8] = [
    (
        |_| response(429, "", "{}"),
        |fault| matches!(fault, Fault::Status { status: 429, .. }),
    ),
    (
        |_| response(500, "", "oops"),
        |fault| matches!(fault, Fault::Status { status: 500, .. }),
    ),
    (
        |_| response(529, "", ""),
        |fault| matches!(fault, Fault::Status { status: 529, .. }),
    ),
    (
        |_| String::new(),
        |fault| matches!(fault, Fault::Connection(_)),
    ),
    (
        |request| reply(request, "fine", false).replace("fine", ""),
        |fault| matches!(fault, Fault::Connection(_)),
    ),
    (|_| response(200, "", ""), |fault| *fault == Fault::Empty),
    (
        |request| reply(request, " ", false),
        |fault| *fault == Fault::Empty,
    ),
    (
        |_| response(200, "", "<html>"),
        |fault| matches!(fault, Fault::Malformed(_)),
    ),
];

#[test]
fn a_passing_fault_is_retried_and_a_lasting_one_is_never_a_reply() {
    for (api, (fail, is_expected)) in APIS
        .into_iter()
        .flat_map(|api| PASSING.map(|failure| (api, failure)))
    {
        let provider = Provider::start(move |number, request| {
            if number == 2 {
                fine(number, request)
            } else {
                fail(request)
            }
        });
        let client = client(&provider, api, |_| {});
        assert_eq!(ask(&client).unwrap().text, "fine");
        let fault = ask(&client).unwrap_err();
        assert!(is_expected(&fault), "{fault}");
        assert_eq!(provider.requests().len(), 6);
    }
}

#[test]
fn retry_after_is_waited_for_and_not_counted_as_the_models_time() {
    for (header, least) in [
        ("retry-after: 1\r\n", 1000),
        ("retry-after-ms: 200\r\n", 200),
    ] {
        let provider = Provider::start(move |number, request| {
            if number == 0 {
                response(429, header, "")
            } else {
                fine(number, request)
            }
        });
        let started = Instant::now();
        let reply = ask(&client(&provider, Api::OpenAi, |_| {})).unwrap();
        assert!(started.elapsed() >= Duration::from_millis(least) + reply.duration.into());
    }
}

#[test]
fn a_refusal_a_redirect_or_a_far_retry_date_is_not_tried_again() {
    let far = "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n";
    for (status, header) in [
        (400, ""),
        (401, ""),
        (307, "location: /moved\r\n"),
        (429, far),
    ] {
        let provider =
            Provider::start(move |_, _| response(status, header, r#"{"error":{"message":"No."}}"#));
        let fault = ask(&client(&provider, Api::Anthropic, |_| {})).unwrap_err();
        assert_eq!(
            fault,
            Fault::Status {
                status,
                message: "No.".into()
            }
        );
        assert_eq!(provider.requests().len(), 1);
    }
}

#[test]
fn a_provider_that_stays_down_is_left_alone() {
    let provider = Provider::start(|_, _| response(503, "", ""));
    let client = client(&provider, Api::OpenAi, |model| model.retries = 0);
    assert!((0..50).all(|_| ask(&client).is_err()));
    assert_eq!(provider.requests().len(), 3);
}

#[test]
fn a_silent_provider_times_out() {
    let provider = Provider::start(|_, _| {
        thread::sleep(Duration::from_secs(60));
        String::new()
    });
    let client = client(&provider, Api::OpenAi, |model| {
        (model.retries, model.timeout) = (0, Nanos::millis(50))
    });
    assert!(matches!(ask(&client), Err(Fault::Connection(why)) if why.contains("timeout")));
}

#[test]
fn a_key_that_the_provider_repeats_is_removed() {
    let provider = Provider::start(|number, request| match number {
        0 => response(401, "", &format!("bad key {KEY}")),
        _ => reply(request, KEY, false),
    });
    let client = client(&provider, Api::OpenAi, |_| {});
    assert_eq!(
        ask(&client).unwrap_err().to_string(),
        "the provider answered 401: bad key [key]"
    );
    assert_eq!(ask(&client).unwrap().text, "[key]");
}

fn ask_at_once(client: &Client, count: usize) -> Vec<Result<Reply, Fault>> {
    thread::scope(|scope| {
        let asking: Vec<_> = (0..count).map(|_| scope.spawn(|| ask(client))).collect();
        asking
            .into_iter()
            .map(|asked| asked.join().unwrap())
            .collect()
    })
}

#[test]
fn no_more_requests_are_in_flight_than_the_model_allows() {
    let most = Arc::new(AtomicUsize::new(0));
    let (now, seen) = (AtomicUsize::new(0), Arc::clone(&most));
    let provider = Provider::start(move |number, request| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        thread::sleep(Duration::from_millis(20));
        now.fetch_sub(1, SeqCst);
        fine(number, request)
    });
    let asked = ask_at_once(
        &client(&provider, Api::OpenAi, |model| model.concurrency = 2),
        8,
    );
    assert!(asked.iter().all(Result::is_ok));
    assert!(most.load(SeqCst) <= 2);
}

#[test]
fn the_spending_cap_holds_with_requests_in_flight() {
    let provider = Provider::start(fine);
    let client = client(&provider, Api::OpenAi, |model| {
        // A reply costs 4, and could cost 5.
        (model.max_tokens, model.price) = (
            5,
            Some(Price {
                input: 0.0,
                output: 1e6,
            }),
        );
        model.spend_cap = Some(14.0);
    });
    let asked = ask_at_once(&client, 8);
    assert_eq!(
        asked
            .iter()
            .filter(|asked| **asked == Err(Fault::SpendCap))
            .count(),
        5
    );
    assert_eq!(provider.requests().len(), 3);
}

fn chose(choice: serde_json::Value, usage: serde_json::Value) -> String {
    response(
        200,
        "",
        &json!({"choices": [choice], "usage": usage}).to_string(),
    )
}

#[test]
fn a_count_of_zero_tokens_is_no_count() {
    for (input, output) in [(0, 0), (20, 0)] {
        let usage = json!({"prompt_tokens": input, "completion_tokens": output});
        let provider =
            Provider::start(move |_, _| chose(json!({"message": {"content": "8"}}), usage.clone()));
        let client = client(&provider, Api::OpenAi, |_| ());
        assert_eq!(ask(&client).unwrap().tokens, None);
    }
}

#[test]
fn reasoning_that_only_the_total_counts_is_output_and_is_held_to_the_cap() {
    let usage = json!({"prompt_tokens": 20, "completion_tokens": 20, "total_tokens": 2020});
    let provider =
        Provider::start(move |_, _| chose(json!({"message": {"content": "8"}}), usage.clone()));
    let client = client(&provider, Api::OpenAi, |model| {
        model.price = Some(Price {
            input: 0.0,
            output: 10.0,
        });
        (model.spend_cap, model.max_tokens) = (Some(0.05), 100);
    });
    for _ in 0..2 {
        assert_eq!(ask(&client).unwrap().tokens.unwrap().output, 2000);
    }
    assert_eq!(ask(&client), Err(Fault::SpendCap));
}

#[test]
fn a_reply_that_the_provider_gave_up_is_asked_for_again_and_is_never_an_answer() {
    for reason in ["abort", "insufficient_system_resource"] {
        let choice = json!({"message": {"content": "def f("}, "finish_reason": reason});
        let provider = Provider::start(move |_, _| chose(choice.clone(), json!(null)));
        let fault = ask(&client(&provider, Api::OpenAi, |_| ())).unwrap_err();
        assert!(fault.to_string().contains(reason), "{fault}");
        assert_eq!(provider.requests().len(), 3);
    }
}

#[test]
fn a_filter_that_leaves_no_content_is_a_refusal() {
    for choice in [
        json!({"finish_reason": "content_filter: RECITATION"}),
        json!({"finish_reason": "content_filter", "message": {"content": null}}),
    ] {
        let provider = Provider::start(move |_, _| chose(choice.clone(), json!(null)));
        let reply = ask(&client(&provider, Api::OpenAi, |_| ())).unwrap();
        assert_eq!((reply.stop, provider.requests().len()), (Stop::Refused, 1));
    }
}

#[test]
fn a_fault_that_no_wait_can_mend_is_not_tried_again() {
    for (headers, code) in [
        ("", "insufficient_quota"),
        ("x-should-retry: false\r\n", "other"),
    ] {
        let body = json!({"error": {"code": code, "message": "Check your plan."}}).to_string();
        let provider = Provider::start(move |_, _| response(429, headers, &body));
        let fault = ask(&client(&provider, Api::OpenAi, |_| ())).unwrap_err();
        assert!(fault.to_string().contains("Check your plan."), "{fault}");
        assert_eq!(provider.requests().len(), 1);
    }
}
