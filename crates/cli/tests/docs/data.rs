//! Blocks of TOML and JSON.

use std::path::Path;

use benchclaim_corpus::Manifest;
use benchclaim_runner::Config;

use crate::check_pages;
use crate::page::Block;

/// `text` with what a page leaves out of a manifest: its head, a clip, and the digits of hashes.
fn whole_manifest(text: &str) -> String {
    let digits = |count| format!("\"{}\"", "a".repeat(count));
    let mut text = text.to_owned();
    if !text.contains("[[clips]]") {
        text += "[[clips]]\nid = 'a'\npath = 'a'\nsha256 = \"...\"\nsplit = 'holdout'\n";
    }
    if !text.contains("\ntask = ") {
        text.insert_str(0, "name = 'a'\nversion = 1\ntask = 'output'\n");
    }
    text.replace("commit = \"...\"", &format!("commit = {}", digits(40)))
        .replace("\"...\"", &digits(64))
}

/// Both formats refuse unknown keys, so a block that loads as either is what it says it is.
fn load(block: &Block) -> Result<(), String> {
    match &*block.language {
        "json" => serde_json::from_str::<serde_json::Value>(&block.text)
            .map(drop)
            .map_err(|error| error.to_string()),
        "toml" if !block.skips("") => {
            let Err(as_config) = Config::parse(&block.text, Path::new("as bench.toml")) else {
                return Ok(());
            };
            let manifest =
                Manifest::parse(&whole_manifest(&block.text), Path::new("as a manifest"))
                    .map_err(|as_manifest| format!("{as_config}\n{as_manifest}"))?;
            // A manifest only carries its bounds, which are read like those of a config.
            let bounds = toml::Table::from_iter(manifest.gate.map(|it| ("gate".into(), it.into())));
            Config::parse(&bounds.to_string(), Path::new("its [gate]"))
                .map(drop)
                .map_err(|error| error.to_string())
        }
        _ => Ok(()),
    }
}

#[test]
fn json_parses_and_toml_loads_as_a_config_or_a_manifest() {
    check_pages(|page| {
        let problem = |block: &Block| Some(page.at(block.line, load(block).err()?));
        page.blocks.iter().filter_map(problem).collect()
    });
}

#[test]
fn a_misspelt_key_loads_as_neither() {
    for text in ["[gate]\nspeed.max_ration = 1\n", "[[sauce]]\nurl = 'a'\n"] {
        let block = Block {
            language: "toml".into(),
            text: text.into(),
            ..Block::default()
        };
        assert!(load(&block).is_err(), "{text}");
    }
}
