//! Reads `data/grammar.txt`.

use crate::{Result, kind::Kind, terminal};

/// Symbols below this number are tokens.
pub const TERMINALS: usize = Kind::ALL.len();

/// A set of tokens, a bit for each.
pub type Tokens = u128;

pub struct Rule {
    pub left: usize,
    pub right: Vec<usize>,
    pub tag: Option<String>,
}

pub struct Grammar {
    pub rules: Vec<Rule>,
    /// The tokens that are shifted where a reduction is possible too.
    pub greedy: Tokens,
    /// For each symbol, the tokens that can begin it and whether it can be empty.
    starts: Vec<(Tokens, bool)>,
}

impl Grammar {
    pub fn read(text: &str) -> Result<Self> {
        let (declarations, lines): (Vec<Vec<&str>>, Vec<_>) = (text.lines())
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .partition(|words| words[0] == "%greedy");
        let mut greedy = 0;
        for word in declarations.iter().flat_map(|words| &words[1..]) {
            greedy |= 1 << terminal(word)?;
        }
        let mut names: Vec<&str> = lines.iter().map(|words| words[0]).collect();
        names.sort_unstable();
        names.dedup();
        let symbol = |word: &&str| match names.binary_search(word) {
            Ok(index) => Ok(TERMINALS + index),
            Err(_) => terminal(word),
        };
        let mut rules = Vec::new();
        for words in &lines {
            let (right, tag) = match &words[2..] {
                [right @ .., "->", tag] => (right, Some(tag.to_string())),
                right => (right, None),
            };
            let right = right.iter().map(symbol).collect::<Result<_>>()?;
            rules.push(Rule {
                left: symbol(&words[0])?,
                right,
                tag,
            });
        }
        let mut starts: Vec<_> = (0..TERMINALS).map(|token| (1 << token, false)).collect();
        starts.resize(TERMINALS + names.len(), (0, false));
        let mut grammar = Self {
            rules,
            greedy,
            starts,
        };
        while grammar.grow_starts() {}
        Ok(grammar)
    }

    pub fn symbols(&self) -> usize {
        self.starts.len()
    }

    /// The tokens that can begin `symbols`, and whether all of them can be empty.
    pub fn start(&self, symbols: &[usize]) -> (Tokens, bool) {
        let mut tokens = 0;
        for &symbol in symbols {
            tokens |= self.starts[symbol].0;
            if !self.starts[symbol].1 {
                return (tokens, false);
            }
        }
        (tokens, true)
    }

    fn grow_starts(&mut self) -> bool {
        let before = self.starts.clone();
        for rule in &self.rules {
            let (tokens, empty) = self.start(&rule.right);
            self.starts[rule.left].0 |= tokens;
            self.starts[rule.left].1 |= empty;
        }
        before != self.starts
    }
}
