//! A model's typed settings are exactly what a line holds.

use benchclaim_claim::Spec;
use serde_json::json;

#[test]
fn settings_are_written_back_as_they_were_read() -> Result<(), serde_json::Error> {
    let model = json!({ "name": "m", "api": "mock", "max_tokens": 2048, "timeout": "5 min" });
    let language =
        json!({ "name": "c", "files": ["cc"], "run": ["./a.out"], "limits": { "time": "1 s" } });
    for (settings, attempts) in [
        (
            json!({ "model": model, "prompt": "Say {input}", "system": null }),
            1,
        ),
        (
            json!({ "model": model, "language": language, "attempts": 3 }),
            3,
        ),
    ] {
        let stored: Spec = serde_json::from_value(json!({
            "name": "a", "drive": "api", "command": [], "timeout_ns": 1, "load_timeout_ns": 1,
            "max_output": 1, "optional": false, "deterministic": false, "settings": settings,
        }))?;
        let mut again = Spec {
            settings: Default::default(),
            ..stored.clone()
        };
        assert_eq!(again.model(), None);
        again.set_model(&stored.model().expect("it is a model"));
        assert_eq!(again, stored);
        assert!(stored.is_mock());
        assert_eq!(stored.model().map(|own| own.attempts()), Some(attempts));
    }
    Ok(())
}
