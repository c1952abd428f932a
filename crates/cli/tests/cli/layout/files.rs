//! No circle of files, and the order of the folders of `runner`.

use std::fs;
use std::path::Path;

use super::imports::{in_circles, of_crate};
use crate::support::{Project, repository};

/// Each folder of `runner` imports only those before it.
const FOLDERS: [&str; 6] = ["base", "site", "plan", "measure", "record", "flows"];

#[test]
fn each_folder_of_the_runner_imports_only_those_before_it() {
    let source = repository("crates/runner/src");
    let rank = |file: &Path| {
        let rank = FOLDERS
            .iter()
            .position(|it| file.starts_with(source.join(it)));
        rank.unwrap_or_else(|| panic!("{} is in none of the folders", file.display()))
    };
    let mut imports = of_crate(&source.join("lib.rs"));
    imports.remove(&source.join("lib.rs"));
    let mut crossings = 0;
    for (file, others) in &imports {
        for (other, item) in others {
            assert!(
                rank(other) <= rank(file),
                "{} imports {item} from {}",
                file.display(),
                other.display()
            );
            crossings += usize::from(rank(other) < rank(file));
        }
    }
    assert!(crossings > 0, "the imports were not understood");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let crates = fs::read_dir(repository("crates")).unwrap().flatten();
    let circles = crates.flat_map(|entry| {
        let roots = ["src/lib.rs", "src/main.rs"].map(|root| entry.path().join(root));
        in_circles(&of_crate(roots.iter().find(|root| root.exists()).unwrap()))
    });
    assert_eq!(circles.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn a_circle_is_found_through_re_exports_globs_and_macros_but_not_through_tests() {
    let project = Project::new();
    project.write("lib.rs", "mod a; mod b; pub use a::A; pub use b::inner::*;");
    project.write("a.rs", "pub struct A; fn f() { crate::g() }");
    project.write("b/mod.rs", "pub mod inner;");
    for (inner, imports_in_circles) in [
        ("", 0),
        ("#[cfg(test)] mod tests { use crate::A; }", 0),
        ("use crate::{A as B};", 2),
        ("fn h() { vec![super::super::a::A]; }", 2),
    ] {
        project.write("b/inner.rs", format!("pub fn g() {{}} {inner}"));
        let found = in_circles(&of_crate(&project.path("lib.rs")));
        assert_eq!(found.len(), imports_in_circles, "{inner}");
    }
}
