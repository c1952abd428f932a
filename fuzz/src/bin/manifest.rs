//! A manifest: its fast reader against the TOML parser, and its writer against both.
#![no_main]

use benchclaim_corpus::Manifest;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = |text: &str| Manifest::parse(text, "c.toml".as_ref()).ok();
    let manifest = read(text);
    // `[[ clips ]]` means the same, but only the TOML parser reads it.
    let slowly = read(&text.replace("\n[[clips]]", "\n[[ clips ]]"));
    if !text.contains("'''") && !text.contains(r#"""""#) {
        let digest = |manifest: &Option<Manifest>| manifest.as_ref().map(Manifest::digest);
        assert_eq!(digest(&manifest), digest(&slowly));
    }
    if let Some(manifest) = manifest {
        assert_eq!(
            read(&manifest.to_toml()).unwrap().digest(),
            manifest.digest()
        );
    }
});
