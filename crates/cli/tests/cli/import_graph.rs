//! The crates import each other in one direction only.

use std::fs;

use crate::support::repository;

/// What each crate may import, beside the leaf crate `types`.
const ALLOWED: &[(&str, &[&str])] = &[
    ("no-schema", &[]),
    ("types", &["no-schema"]),
    ("ledger", &[]),
    ("gate", &[]),
    ("adapter", &[]),
    ("load", &[]),
    ("exec", &["load"]),
    ("pipeline", &[]),
    ("corpus", &["ledger"]),
    ("scoring", &["corpus", "gate"]),
    ("text", &["corpus", "gate", "scoring"]),
    ("speech", &["corpus", "gate", "scoring", "text"]),
    ("vision", &["corpus", "gate", "scoring", "text"]),
    ("rholang", &["corpus", "gate", "scoring", "text"]),
    ("cpct", &["rholang"]),
    ("models", &["corpus", "exec", "gate", "scoring"]),
    ("codegen", &["corpus", "exec", "gate", "scoring", "models"]),
    (
        "tasks",
        &[
            "corpus", "gate", "scoring", "text", "speech", "vision", "rholang", "models", "codegen",
        ],
    ),
    ("claim", &["ledger", "gate"]),
    (
        "runner",
        &[
            "ledger", "gate", "corpus", "load", "exec", "scoring", "tasks", "claim",
        ],
    ),
    ("report", &["claim", "gate", "ledger"]),
    (
        "cli",
        &[
            "ledger", "gate", "corpus", "exec", "pipeline", "scoring", "tasks", "claim", "runner",
            "report", "cpct",
        ],
    ),
];

/// The workspace crates that any table of dependencies names, for any target, tests included.
fn imports(table: &toml::Table) -> Vec<&str> {
    let mut found = Vec::new();
    for (key, inner) in table
        .iter()
        .filter_map(|(key, value)| Some((key, value.as_table()?)))
    {
        if key.ends_with("dependencies") {
            found.extend(
                inner
                    .keys()
                    .filter_map(|name| name.strip_prefix("benchclaim-")),
            );
        } else {
            found.extend(imports(inner));
        }
    }
    found
}

#[test]
fn each_crate_imports_only_what_the_architecture_allows() {
    for entry in fs::read_dir(repository("crates")).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        let (_, allowed) = ALLOWED
            .iter()
            .find(|(known, _)| *known == name)
            .expect("a crate with no rule");
        let manifest = fs::read_to_string(entry.path().join("Cargo.toml"))
            .unwrap()
            .parse()
            .unwrap();
        let imports = imports(&manifest);
        assert!(
            name != "cli" || imports.contains(&"runner"),
            "the manifests were not understood"
        );
        for import in imports {
            assert!(
                import == "types" || allowed.contains(&import),
                "{name} imports {import}"
            );
        }
    }
}
