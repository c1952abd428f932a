//! A small tree for XML and for the loose HTML in which hOCR is often written.

use benchclaim_types::text::line_at;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Real pages nest about ten deep. The limit keeps the recursive readers within the stack.
pub(super) const MAX_DEPTH: usize = 200;

/// HTML elements that need no end tag.
const VOID: [&str; 8] = ["area", "base", "br", "col", "hr", "img", "link", "meta"];

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub(crate) struct BadMarkup {
    line: usize,
    problem: String,
}

#[derive(Default)]
pub(super) struct Element {
    /// Without its namespace prefix, since each version of PAGE and ALTO has its own.
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) nodes: Vec<Node>,
}

pub(super) enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        let found = self
            .attributes
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Element> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.children().filter(move |child| child.name == name)
    }

    /// This element and all inside it, in the order of the file.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let start = pending.len();
            pending.extend(next.children());
            pending[start..].reverse();
            Some(next)
        })
    }

    pub(super) fn own_text(&self) -> String {
        let texts = self.nodes.iter().filter_map(|node| match node {
            Node::Text(text) => Some(text.as_str()),
            Node::Element(_) => None,
        });
        texts.collect()
    }

    fn push_text(&mut self, more: &str) {
        match self.nodes.last_mut() {
            Some(Node::Text(text)) => text.push_str(more),
            _ => self.nodes.push(Node::Text(more.to_owned())),
        }
    }
}

/// The name of the first element, if `text` opens as markup does.
pub(super) fn root_name(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(lossy(tag.local_name().as_ref())),
            Event::Text(text) if text.iter().all(u8::is_ascii_whitespace) => {}
            Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_) => {}
            _ => return None,
        }
    }
}

/// Reads `text` into a nameless element that holds the document. Entities are never expanded
/// from a DTD, and nothing is fetched.
pub(super) fn parse(text: &str, html: bool) -> Result<Element, BadMarkup> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.expand_empty_elements = true;
    config.check_end_names = !html;
    config.allow_unmatched_ends = html;
    config.allow_dangling_amp = html;
    let mut tree = Tree {
        current: Element::default(),
        parents: Vec::new(),
        html,
    };
    loop {
        let step = match reader.read_event() {
            Ok(Event::Eof) if tree.parents.is_empty() => return Ok(tree.current),
            Ok(Event::Eof) => Err(format!("the file ends inside <{}>", tree.current.name)),
            Ok(event) => tree.take(event),
            Err(error) => Err(error.to_string()),
        };
        step.map_err(|problem| BadMarkup {
            line: line_at(text.as_bytes(), reader.buffer_position() as usize),
            problem,
        })?;
    }
}

struct Tree {
    current: Element,
    parents: Vec<Element>,
    html: bool,
}

impl Tree {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        match event {
            Event::Start(tag) => self.open(&tag)?,
            Event::End(tag) => self.close(&self.name(tag.local_name().as_ref())),
            Event::Text(text) => self.current.push_text(&lossy(&text)),
            Event::CData(text) => self.current.push_text(&lossy(&text)),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", lossy(&name));
                let text = html_escape::decode_html_entities(&reference);
                if text == reference && !self.html {
                    return Err(format!("{reference} is not a known character reference"));
                }
                self.current.push_text(&text);
            }
            _ => {}
        }
        Ok(())
    }

    fn name(&self, name: &[u8]) -> String {
        if self.html {
            lossy(name).to_ascii_lowercase()
        } else {
            lossy(name)
        }
    }

    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        if self.parents.len() >= MAX_DEPTH {
            return Err(format!("elements nest more than {MAX_DEPTH} deep"));
        }
        let mut element = Element {
            name: self.name(tag.local_name().as_ref()),
            ..Element::default()
        };
        for attribute in if self.html {
            tag.html_attributes()
        } else {
            tag.attributes()
        } {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let value = html_escape::decode_html_entities(&lossy(&attribute.value)).into_owned();
            element
                .attributes
                .push((lossy(attribute.key.local_name().as_ref()), value));
        }
        if self.html && element.name == "p" {
            self.close("p");
        }
        if self.html && VOID.contains(&element.name.as_str()) {
            self.current.nodes.push(Node::Element(element));
        } else {
            self.parents
                .push(std::mem::replace(&mut self.current, element));
        }
        Ok(())
    }

    /// Ends the innermost open element of this name, and with it any that HTML left open.
    fn close(&mut self, name: &str) {
        if self.current.name != name && !self.parents.iter().any(|open| open.name == name) {
            return;
        }
        while let Some(parent) = self.parents.pop() {
            let closed = std::mem::replace(&mut self.current, parent);
            let done = closed.name == name;
            self.current.nodes.push(Node::Element(closed));
            if done {
                break;
            }
        }
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
