//! Reads a page of Markdown.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::repository;

/// The languages of blocks that are not shell. Any other is refused, so that none goes unrun.
const OTHER_LANGUAGES: [&str; 8] = [
    "json", "markdown", "python", "rust", "sql", "text", "toml", "yaml",
];

#[derive(Default)]
pub struct Page {
    /// Its path in the repository.
    pub name: String,
    pub blocks: Vec<Block>,
    /// Inline code, by line.
    pub spans: Vec<(usize, String)>,
    /// The targets of links and images, by line.
    pub links: Vec<(usize, String)>,
    pub headings: Vec<String>,
}

#[derive(Default)]
pub struct Block {
    pub line: usize,
    pub language: String,
    pub text: String,
    pub markers: Markers,
}

/// What the `<!-- test: ... -->` comments before a block say.
#[derive(Default, PartialEq)]
pub struct Markers {
    /// Functions of `fixtures.sh` to call first.
    pub given: Vec<String>,
    /// It needs more than the plain tests may.
    pub needs_more: bool,
    /// The verdict of its claims depends on the machine.
    pub any_verdict: bool,
    /// The file that it is added to.
    pub file: Option<String>,
    /// How the commands that are not run begin. The empty text skips them all.
    pub skipped: Vec<String>,
}

impl Markers {
    fn add(&mut self, marker: &str) -> Result<(), String> {
        match marker.split_once(' ') {
            Some(("given", call)) => self.given.push(call.to_owned()),
            Some(("needs", _)) => self.needs_more = true,
            Some(("any", "verdict")) => self.any_verdict = true,
            Some(("file", name)) => self.file = Some(name.to_owned()),
            Some(("skip", rest)) if rest.contains("since ") => {
                let start = rest.strip_prefix('`').and_then(|it| it.split('`').next());
                self.skipped.push(start.unwrap_or_default().to_owned());
            }
            _ => {
                return Err(format!("unknown marker {marker:?}; see docs/testing.md"));
            }
        }
        Ok(())
    }
}

impl Block {
    pub fn is_shell(&self) -> bool {
        matches!(&*self.language, "sh" | "console")
    }

    pub fn skips(&self, command: &str) -> bool {
        let mut starts = self.markers.skipped.iter();
        starts.any(|start| command.trim_start().starts_with(start))
    }

    /// Its lines, with those that end in a backslash joined to the next.
    pub fn lines(&self) -> Vec<String> {
        let text = self.text.replace("\\\n", " ");
        text.lines().map(str::to_owned).collect()
    }
}

impl Page {
    /// The README, and every page under `docs/`.
    pub fn all() -> Vec<Self> {
        let (mut names, mut pending) = (vec!["README.md".to_owned()], vec!["docs".to_owned()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(repository(&folder)).unwrap().flatten() {
                let name = format!("{folder}/{}", entry.file_name().display());
                if entry.path().is_dir() {
                    pending.push(name);
                } else if name.ends_with(".md") {
                    names.push(name);
                }
            }
        }
        names.sort();
        names.iter().map(|name| Self::load(name)).collect()
    }

    pub fn load(name: &str) -> Self {
        let text = fs::read_to_string(repository(name)).unwrap();
        Self::parse(name, &text).unwrap_or_else(|problem| panic!("{problem}"))
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let mut page = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        let mut markers = Markers::default();
        let mut words = String::new();
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            let line = text[..range.start].matches('\n').count() + 1;
            let at = |problem: &str| format!("{name}:{line}: {problem}");
            match event {
                Event::Html(html) => {
                    let marker = html.trim().strip_prefix("<!-- test:").unwrap_or_default();
                    for part in marker.trim_end_matches("-->").split_terminator(';') {
                        markers.add(part.trim()).map_err(|problem| at(&problem))?;
                    }
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    let block = Block {
                        line,
                        language,
                        text: String::new(),
                        markers: std::mem::take(&mut markers),
                    };
                    if !block.is_shell() && !OTHER_LANGUAGES.contains(&&*block.language) {
                        let known = OTHER_LANGUAGES.join(", ");
                        return Err(at(&format!("fence this as sh, console, {known}")));
                    }
                    page.blocks.push(block);
                    words.clear();
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.last_mut().unwrap().text = words.clone();
                }
                Event::Start(Tag::Paragraph | Tag::Heading { .. }) => {
                    if markers != Markers::default() {
                        return Err(at("put the marker above this right before its block"));
                    }
                    words.clear();
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(words.clone()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((line, dest_url.into_string()));
                }
                Event::Text(text) => words += &text,
                Event::Code(code) => {
                    words += &code;
                    page.spans.push((line, code.into_string()));
                }
                _ => {}
            }
        }
        Ok(page)
    }

    /// `problem`, with its place.
    pub fn at(&self, line: usize, problem: impl std::fmt::Display) -> String {
        format!("{}:{line}: {problem}", self.name)
    }
}

#[test]
fn a_block_that_would_go_unrun_unnoticed_is_refused() {
    for text in [
        "```bash\nls\n```",
        "```\nls\n```",
        "    ls",
        "<!-- test: skip -->\n```sh\nls\n```",
        "<!-- test: skip `ls` -->\n```sh\nls\n```",
        "<!-- test: any verdict -->\n\nProse.\n\n```sh\nls\n```",
    ] {
        assert!(Page::parse("page", text).is_err(), "{text}");
    }
}
