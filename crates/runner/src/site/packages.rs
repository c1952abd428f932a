//! Which language package a file belongs to.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use benchclaim_claim::Package;
use benchclaim_types::fs::{entries, read_text};
use serde_json::Value;

/// What the folders of Python's packages are called.
const SITES: [&str; 2] = ["site-packages", "dist-packages"];

/// A package, and whether it was installed from a folder of this machine.
#[derive(Clone)]
pub(crate) struct Installed {
    pub(crate) package: Package,
    pub(crate) is_local: bool,
    pub(crate) is_python: bool,
    /// The address that a Python package was installed from, if that was no index.
    pub(crate) origin: Option<String>,
}

/// The packages of each Python installation, by the files that they list.
#[derive(Default)]
pub(crate) struct Packages(HashMap<PathBuf, HashMap<OsString, Installed>>);

fn is_called(folder: &Path, names: &[&str]) -> bool {
    folder
        .file_name()
        .is_some_and(|own| names.iter().any(|name| own == *name))
}

/// The source of a file in Python's bytecode cache, if that is there.
pub(crate) fn python_source(path: &Path) -> Option<PathBuf> {
    let cache = path
        .parent()
        .filter(|cache| is_called(cache, &["__pycache__"]))?;
    let (module, _) = path.file_name()?.to_str()?.split_once('.')?;
    Some(cache.with_file_name(format!("{module}.py"))).filter(|source| source.is_file())
}

/// The files that the distributions in the folder `site` list in their `RECORD`.
fn distributions(site: &Path) -> HashMap<OsString, Installed> {
    let mut owners = HashMap::new();
    for folder in entries(site).unwrap_or_default() {
        let name = folder.file_name().and_then(|name| name.to_str());
        let stem = name.and_then(|name| {
            name.strip_suffix(".dist-info")
                .or(name.strip_suffix(".egg-info"))
        });
        let Some((name, version)) = stem.and_then(|stem| stem.split_once('-')) else {
            continue;
        };
        let origin = read_text(&folder.join("direct_url.json")).unwrap_or_default();
        let installed = Installed {
            package: Package {
                name: name.to_lowercase().replace('_', "-"),
                version: version.split('-').next().unwrap_or(version).to_owned(),
            },
            is_local: origin.contains("file://"),
            is_python: true,
            // Conda's packages name the folder that they were built in.
            origin: (serde_json::from_str::<Value>(&origin).ok())
                .filter(|_| {
                    !read_text(&folder.join("INSTALLER")).is_ok_and(|it| it.trim() == "conda")
                })
                .and_then(|origin| Some(origin["url"].as_str()?.to_owned())),
        };
        // A system's packages have no RECORD, and name only their top folders.
        let listed =
            read_text(&folder.join("RECORD")).or_else(|_| read_text(&folder.join("top_level.txt")));
        let listed = listed.unwrap_or_else(|_| name.to_owned());
        let paths = listed
            .lines()
            .filter_map(|line| line.rsplitn(3, ',').last());
        owners.extend(paths.map(|path| (path.trim_matches('"').into(), installed.clone())));
    }
    owners
}

fn node_package(path: &Path) -> Option<Package> {
    let is_root = |folder: &&Path| {
        let mut above = folder.ancestors().skip(1);
        let is_scope = |scope: &Path| {
            scope
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"@"))
        };
        let parent = above.next().and_then(|parent| {
            if is_scope(parent) {
                above.next()
            } else {
                Some(parent)
            }
        });
        parent.is_some_and(|parent| is_called(parent, &["node_modules"]))
    };
    let root = path.ancestors().skip(1).find(is_root)?;
    let manifest: Value =
        serde_json::from_str(&read_text(&root.join("package.json")).ok()?).ok()?;
    let field = |name: &str| Some(manifest[name].as_str()?.to_owned());
    Some(Package {
        name: field("name")?,
        version: field("version")?,
    })
}

fn gem(path: &Path) -> Option<Package> {
    let is_root = |folder: &&Path| {
        folder
            .parent()
            .is_some_and(|parent| is_called(parent, &["gems"]))
    };
    let name = path
        .ancestors()
        .skip(1)
        .find(is_root)?
        .file_name()?
        .to_str()?;
    let mut dashes = name.match_indices('-').map(|(at, _)| at);
    let at = dashes.find(|at| name[at + 1..].starts_with(|c: char| c.is_ascii_digit()))?;
    Some(Package {
        name: name[..at].to_owned(),
        version: name[at + 1..].to_owned(),
    })
}

/// The folder of Python's packages that holds `path`.
pub(crate) fn site_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_called(folder, &SITES))
}

impl Packages {
    fn owners(&mut self, site: &Path) -> &HashMap<OsString, Installed> {
        (self.0.entry(site.to_owned())).or_insert_with(|| distributions(site))
    }

    /// The Python package that has put the program at `path` into the folder `bin` of its installation.
    pub(crate) fn of_program(&mut self, path: &Path) -> Option<Installed> {
        let bin = path.parent().filter(|it| is_called(it, &["bin"]))?;
        let name = path.file_name()?;
        if bin.starts_with("/usr/bin") || name.as_encoded_bytes().starts_with(b"python") {
            return None;
        }
        let listed = Path::new("../../../bin").join(name);
        let libraries = entries(&bin.with_file_name("lib")).ok()?;
        let is_pythons = |it: &&PathBuf| {
            (it.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
        };
        let libraries = libraries.iter().filter(is_pythons);
        let mut sites = libraries.flat_map(|library| SITES.map(|site| library.join(site)));
        sites.find_map(|site| self.owners(&site).get(listed.as_os_str()).cloned())
    }

    /// The package of Python, Node or Ruby that holds `path`.
    pub(crate) fn of(&mut self, path: &Path) -> Option<Installed> {
        let Some(site) = site_of(path) else {
            let package = node_package(path).or_else(|| gem(path))?;
            return Some(Installed {
                package,
                is_local: false,
                is_python: false,
                origin: None,
            });
        };
        let owners = self.owners(site);
        let inside = path.strip_prefix(site).ok()?;
        let top = Path::new(inside.iter().next()?).file_stem()?;
        owners.get(inside.as_os_str()).or(owners.get(top)).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_of_python_node_and_ruby_are_named_with_their_versions() {
        let top = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = top.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write(
            "site-packages/PyYAML-6.0.dist-info/RECORD",
            "yaml/a.py,sha256=x,1\n",
        );
        write("dist-packages/six-1.16.0.egg-info/top_level.txt", "six\n");
        write(
            "node_modules/@s/n/package.json",
            r#"{"name":"@s/n","version":"2.0.1"}"#,
        );
        let mut packages = Packages::default();
        for (path, wanted) in [
            ("site-packages/yaml/a.py", Some("pyyaml 6.0")),
            ("site-packages/stray.py", None),
            ("dist-packages/six.py", Some("six 1.16.0")),
            ("node_modules/@s/n/lib/i.js", Some("@s/n 2.0.1")),
            (
                "gems/3.1.0/gems/net-ssh-7.2.0/lib/s.rb",
                Some("net-ssh 7.2.0"),
            ),
            ("src/a.py", None),
        ] {
            let found = packages.of(&top.path().join(path)).map(|it| it.package);
            let found = found.map(|it| format!("{} {}", it.name, it.version));
            assert_eq!(found.as_deref(), wanted, "{path}");
        }
    }
}
