//! Fixes for variables: misspelt, unbound or repeated.

use rustc_hash::FxHashSet;

use super::Fixer;
use crate::check::{BinderId, Fault, IMPLICIT, PRINTERS, Sort, Use};
use crate::cost::{self, Cost};
use crate::patch::Change;
use crate::problem::Problem;
use crate::spelling::Lexicon;
use crate::style::Vocabulary;
use crate::syntax::{Kind, NodeId, Tag, Word, scan};

/// How many variables in scope are tried in place of a wrong one.
const CHOICES: usize = 5;

/// Keywords that are whole processes, so that a slip in one still parses.
const ATOMS: [&str; 9] = [
    "Nil",
    "true",
    "false",
    "Bool",
    "Int",
    "BigInt",
    "String",
    "Uri",
    "ByteArray",
];

/// What other languages call them.
const FOREIGN: [(&str, Kind); 4] = [
    ("null", Kind::Nil),
    ("None", Kind::Nil),
    ("undefined", Kind::Nil),
    ("Null", Kind::Nil),
];

impl Fixer<'_, '_> {
    /// How much more `written` looks like a slip than `meant` does.
    fn odder(&self, written: Word, meant: Word) -> Cost {
        let vocabulary = self
            .vocabulary
            .get_or_init(|| Vocabulary::of(self.source.text));
        let own = self.style.occurrences(written) + self.style.occurrences(meant);
        let oddness = |word| vocabulary.oddness(self.symbols.text(word), own.min(1));
        let echoed = |word| {
            let name = self.symbols.text(word);
            name.len() > 5
                && self
                    .source
                    .text
                    .matches(name)
                    .nth(self.style.occurrences(word) as usize)
                    .is_some()
        };
        0.5 * (oddness(written) - oddness(meant)) + f32::from(echoed(meant))
            - f32::from(echoed(written))
    }

    pub(super) fn respell_variable(&mut self, fault: &Fault) {
        let (tree, scopes) = (self.tree(), &self.analysis.scopes);
        let word = tree.words[fault.token];
        if word == Word::HOLE {
            return self.fill(fault.node, 0.0);
        }
        let written = self.symbols.text(word).to_owned();
        let names = scopes
            .visible(fault.token)
            .map(|(_, binder)| self.symbols.text(binder.word));
        let in_agent = std::iter::successors(Some(fault.node), |&node| tree.parent(node))
            .any(|node| tree.tag(node) == Tag::Member);
        let implicit = IMPLICIT
            .iter()
            .filter(|_| in_agent)
            .map(|implicit| implicit.0);
        let slips = Lexicon::new(names.chain(implicit).chain(ATOMS))
            .slips(&written, self.distance)
            .into_iter();
        let slips: Vec<_> = slips
            .map(|(name, cost)| {
                (
                    self.symbols.variable(name).unwrap_or(scan(name).0.into()),
                    cost,
                )
            })
            .collect();
        for (meant, cost) in slips {
            let odder = self.odder(word, meant);
            self.replace(fault.token, meant, cost - odder);
            let Some((_, binder)) = scopes
                .visible(fault.token)
                .find(|(_, binder)| binder.word == meant && binder.uses == 0)
            else {
                continue;
            };
            let reverse = Lexicon::new([&*written])
                .slips(self.symbols.text(meant), self.distance)
                .pop();
            self.replace(
                tree.first(binder.node),
                word,
                reverse.map_or(cost, |slip| slip.1) + odder + 0.5,
            );
        }
        if let sign @ (Kind::Plus | Kind::Minus) = tree.kind(fault.token + 1) {
            let bundle = if sign == Kind::Plus {
                Kind::BundleWrite
            } else {
                Kind::BundleRead
            };
            for (_, cost) in Lexicon::new([Kind::Bundle.text()]).slips(&written, self.distance) {
                self.put(fault.token..fault.token + 2, &[bundle.into()], cost);
            }
        }
        self.split_variable(fault, &written);
    }

    /// A name run together with its neighbour, with a keyword or with itself.
    fn split_variable(&mut self, fault: &Fault, written: &str) {
        for cut in (1..written.len().min(64)).filter(|&cut| written.is_char_boundary(cut)) {
            let Some(right) = self.symbols.variable(&written[cut..]) else {
                continue;
            };
            match self.symbols.variable(&written[..cut]) {
                Some(left) if left == right => self.replace(fault.token, left, cost::DOUBLED),
                Some(left) => self.put(
                    fault.token..fault.token + 1,
                    &[left, Kind::Comma.into(), right],
                    cost::SLIP,
                ),
                None if &written[..cut] == "not" => self.put(
                    fault.token..fault.token + 1,
                    &[Kind::Not.into(), right],
                    cost::SLIP,
                ),
                None => {}
            }
        }
    }

    pub(super) fn sort_of(&self, node: NodeId) -> Sort {
        let tree = self.tree();
        let in_name = tree
            .parent(node)
            .is_some_and(|parent| match tree.tag(parent) {
                Tag::Eval
                | Tag::Send
                | Tag::Call
                | Tag::Bind
                | Tag::Contract
                | Tag::Agent
                | Tag::Formals => true,
                _ => {
                    tree.kind(tree.first(node) + 1) == Kind::Star
                        && tree.tag(node) == Tag::Reference
                }
            });
        if in_name { Sort::Name } else { Sort::Process }
    }

    /// For each binder, how far its nearest mention is from `token`.
    fn distances(&self, token: usize) -> Vec<usize> {
        let (tree, scopes) = (self.tree(), &self.analysis.scopes);
        let mut distances = vec![usize::MAX; scopes.binders.len()];
        for node in 0..tree.len() {
            if let Some(id) = scopes.binder(node) {
                distances[id] = distances[id].min(tree.first(node).abs_diff(token));
            }
        }
        distances
    }

    /// The likeliest variables of `sort` to stand at `token`: the unused first, then the nearest.
    pub(super) fn candidates(&self, token: usize, sort: Sort) -> Vec<(BinderId, Word, Cost)> {
        let here = self.tree().words[token];
        let binders = self
            .analysis
            .scopes
            .visible(token)
            .filter(|(_, binder)| binder.sort == sort && binder.word != here);
        let mut binders: Vec<_> = binders.collect();
        // Channels tend to be declared all at once, far from where they are used.
        if sort == Sort::Name {
            let distances = self.distances(token);
            binders.sort_by_key(|&(id, _)| distances[id]);
        }
        let mut found: Vec<_> = (binders.into_iter().zip(1u16..200))
            .map(|((id, binder), rank)| {
                let (receives, sends) = self.analysis.channels.on(id);
                let one_sided = receives.is_empty() != sends.is_empty()
                    && self.analysis.channels.is_private(id);
                (
                    binder.uses > 0 && !one_sided,
                    (id, binder.word, 0.7 * cost::of(1.0 / f32::from(rank))),
                )
            })
            .collect();
        found.sort_by_key(|entry| entry.0);
        found
            .into_iter()
            .map(|entry| entry.1)
            .take(CHOICES)
            .collect()
    }

    /// Proposes other variables for the variable `node`.
    pub(super) fn other_variable(&mut self, node: NodeId, cost: Cost) {
        let token = self.tree().end(node) - 1;
        for (_, word, rank) in self.candidates(token, self.sort_of(node)) {
            self.guess(|this| this.put_plain(token..token + 1, &[word], cost + rank));
        }
    }

    /// Proposes something to stand for a wildcard or a hole.
    pub(super) fn fill(&mut self, node: NodeId, cost: Cost) {
        let (token, sort) = (self.tree().end(node) - 1, self.sort_of(node));
        let unused: Vec<_> = self
            .analysis
            .scopes
            .visible(token)
            .filter(|(_, binder)| binder.uses == 0)
            .take(CHOICES)
            .collect();
        let all_used = unused.is_empty();
        let otherwise = cost + if all_used { 0.0 } else { 6.0 };
        self.other_variable(node, otherwise);
        for ((id, binder), rank) in unused.into_iter().zip([0.0, 0.5, 0.8, 1.0, 1.2]) {
            // One of the other sort is a second mistake, which is likely if its binder looks wrong.
            let odds = self.name_odds(id) * if binder.sort == Sort::Name { 1.0 } else { -1.0 };
            let doubt = if binder.sort == sort {
                0.0
            } else if odds < 0.0 {
                -5.0
            } else {
                1.0
            };
            self.put_plain(token..token + 1, &[binder.word], cost + rank + doubt);
        }
        if sort == Sort::Process {
            let compared = [token.wrapping_sub(1), token + 1]
                .iter()
                .any(|&at| matches!(self.tree().kind(at), Kind::Equal | Kind::NotEqual));
            let cost = match compared {
                true if self.follows_lookup(node) => cost - 3.0,
                true => otherwise - 3.0,
                false => otherwise + 1.5,
            };
            let is_wildcard = self.tree().kind(token) == Kind::Wildcard;
            self.guess_unless(is_wildcard && (compared || all_used), |this| {
                this.put_plain(token..token + 1, &[Kind::Nil.into()], cost);
            });
        }
    }

    /// Whether `node` is the right operand to a call of `get`, which gives `Nil` for a missing key.
    fn follows_lookup(&self, node: NodeId) -> bool {
        let tree = self.tree();
        tree.parent(node).is_some_and(|parent| {
            let left = tree.child(parent, 0);
            tree.tag(left) == Tag::Method
                && self.symbols.text(tree.words[tree.operator(left)]) == "get"
        })
    }

    pub(super) fn unbound(&mut self, fault: &Fault) {
        let (tree, scopes) = (self.tree(), &self.analysis.scopes);
        let word = tree.words[fault.token];
        if word == Word::HOLE {
            return;
        }
        let written = self.symbols.text(word).to_owned();
        if let Some(inner) = written
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
        {
            let text = self.symbols.intern(Kind::Text, format!("\"{inner}\""));
            self.replace(fault.token, text, cost::SLIP - 2.0);
        }
        if let Some(&(_, kind)) = FOREIGN.iter().find(|foreign| foreign.0 == written) {
            self.replace(fault.token, kind, cost::SLIP);
        }
        // Other explanations must also account for a word that is so near a known one.
        let once = self.style.occurrences(word) == 1;
        let misspelt = self.fixes.iter().any(|fix| {
            let at_binder = fix[0].at != fault.token;
            fix[0].cost < cost::SLIP + 4.0 && (once || at_binder)
        });
        if misspelt {
            return;
        }
        let sort = self.sort_of(fault.node);
        if sort == Sort::Name || tree.kind(fault.token.wrapping_sub(1)) == Kind::At {
            self.declare(fault.node, &[word]);
            self.declare_respelled(fault, &written);
        }
        // Several free names, or one in capitals, are the mark of a fragment or a template.
        let mut free = self
            .analysis
            .faults
            .iter()
            .filter(|other| other.problem == Problem::Unbound);
        let meant = free.any(|other| tree.words[other.token] != word)
            || written.starts_with(char::is_uppercase)
            || sort == Sort::Name
                && scopes
                    .visible(fault.token)
                    .all(|(_, binder)| binder.uses > 0);
        let doubt = if meant { cost::FAULT } else { 0.0 };
        self.other_variable(
            fault.node,
            cost::SLIP + 10.0 + self.style.occurrences(word).min(4) as Cost + doubt,
        );
        let unused = scopes
            .visible(fault.token)
            .filter(|(_, binder)| binder.uses == 0 && binder.sort == sort);
        for (_, binder) in unused.take(2) {
            let hides = scopes
                .visible(fault.token)
                .filter(|other| other.1.word == binder.word)
                .count()
                > 1;
            let cost = cost::SLIP + if hides { 6.0 } else { 10.0 + doubt };
            self.guess_unless(hides, |this| {
                this.replace(tree.first(binder.node), word, cost)
            });
        }
    }

    /// Declares another free name, and makes this one a slip for it.
    fn declare_respelled(&mut self, fault: &Fault, written: &str) {
        let words = &self.tree().words;
        let free = (self.analysis.faults.iter())
            .filter(|other| other.problem == Problem::Unbound)
            .map(|other| self.symbols.text(words[other.token]));
        let slips = Lexicon::new(free).slips(written, self.distance);
        let Some((Some(meant), cost)) = slips
            .first()
            .map(|&(name, cost)| (self.symbols.variable(name), cost))
        else {
            return;
        };
        let cost = cost - self.odder(words[fault.token], meant);
        let first = self.fixes.len();
        self.declare(fault.node, &[meant, words[fault.token]]);
        for fix in &mut self.fixes[first..] {
            fix.push(Change::plain(fault.token..fault.token + 1, &[meant], cost));
        }
    }

    /// Whether a new channel for the free name with these `spellings` would only be sent on, or
    /// only be waited on. Such a name comes from outside, and declaring it would hide that.
    /// What stands behind a wait on the channel does not count, since it cannot end that wait.
    fn would_hang(&self, spellings: &[Word]) -> bool {
        let tree = self.tree();
        let mentions = (self.analysis.faults.iter()).filter(|free| {
            free.problem == Problem::Unbound && spellings.contains(&tree.words[free.token])
        });
        let usage = |free: &Fault| {
            let mut above =
                std::iter::successors(Some(free.node), |&node| tree.parent(node)).skip(1);
            let user = above
                .find(|&node| !matches!(tree.tag(node), Tag::Quote | Tag::Eval | Tag::Block))?;
            let (channel, _, sends) = Use::parts(tree, user)?;
            tree.contains(channel, free.node).then_some((user, sends))
        };
        let mentions: Vec<_> = mentions.map(|free| (free.node, usage(free))).collect();
        let above = |node| std::iter::successors(Some(node), |&node| tree.parent(node));
        let waits = mentions.iter().filter_map(|&(_, usage)| {
            let (user, _) = usage.filter(|&(_, sends)| !sends)?;
            above(user).find(|&node| matches!(tree.tag(node), Tag::For | Tag::Contract))
        });
        let bodies: FxHashSet<_> = waits.map(|wait| tree.body(wait)).collect();
        let mut directions = (mentions.iter())
            .filter(|&&(node, _)| !above(node).any(|node| bodies.contains(&node)))
            .map(|&(_, usage)| usage.map(|(_, sends)| sends));
        let first = directions.next().flatten();
        first.is_some() && directions.all(|direction| direction == first)
    }

    /// Adds the first of a name's `spellings` to one of the `new`s around `node`, with its URI if
    /// it is one of the system's.
    fn declare(&mut self, node: NodeId, spellings: &[Word]) {
        let (tree, word) = (self.tree(), spellings[0]);
        let mut words = vec![Kind::Comma.into(), word];
        let uri = format!("`rho:io:{}`", self.symbols.text(word));
        let system = PRINTERS.iter().any(|printer| printer.0 == uri);
        if system {
            words.extend([
                Kind::OpenParen.into(),
                self.symbols.intern(Kind::Uri, uri),
                Kind::CloseParen.into(),
            ]);
        }
        let hangs = !system && self.would_hang(spellings);
        let is_served = tree
            .parent(node)
            .is_some_and(|user| matches!(tree.tag(user), Tag::Contract | Tag::Agent));
        // A contract that nobody here calls waits in vain too, but may only be unfinished.
        if hangs && !is_served {
            return;
        }
        let is_used_again = self.style.occurrences(word) > 1;
        let doubt = if system || is_used_again { 0.0 } else { 4.0 };
        let ancestors = std::iter::successors(Some(node), |&node| tree.parent(node));
        let mut news: Vec<_> = ancestors
            .filter(|&node| tree.tag(node) == Tag::New)
            .collect();
        if system {
            news.reverse();
        }
        for (new, rank) in news.into_iter().zip([0.0, 2.0, 3.0]) {
            let end = tree.first(tree.body(new)) - 1;
            let has_comma = tree.kind(end - 1) == Kind::Comma;
            self.guess_unless(
                !hangs && (system || is_used_again || spellings.len() > 1),
                |this| {
                    this.put_plain(
                        end..end,
                        &words[usize::from(has_comma)..],
                        cost::CONFUSED + 1.0 + rank + doubt,
                    );
                },
            );
        }
    }

    /// Whether `word` is written once, and is near a name that is in scope at `token`.
    fn looks_misspelt(&self, word: Word, token: usize) -> bool {
        let visible = self.analysis.scopes.visible(token);
        let names = Lexicon::new(visible.map(|(_, binder)| self.symbols.text(binder.word)));
        self.style.occurrences(word) == 1
            && !names
                .slips(self.symbols.text(word), self.distance)
                .is_empty()
    }

    pub(super) fn repeated(&mut self, fault: &Fault) {
        let tree = self.tree();
        let hole = tree.words[fault.token] == Word::HOLE;
        let Some(binder) = self.analysis.scopes.binder(fault.node) else {
            return;
        };
        let reach = &self.analysis.scopes.binders[binder].reach;
        let unbound = self
            .analysis
            .faults
            .iter()
            .filter(|other| other.problem == Problem::Unbound && reach.contains(&other.token));
        let mut wanted: Vec<Word> = unbound
            .map(|other| tree.words[other.token])
            .take(16)
            .collect();
        wanted.dedup();
        let base = if hole { 0.0 } else { cost::CONFUSED };
        for &word in &wanted {
            let is_slip = !hole
                && tree.tag(fault.node) == Tag::Declaration
                && self.looks_misspelt(word, reach.start);
            let base = base + if is_slip { cost::CONFUSED } else { 0.0 };
            self.replace(fault.token, word, base);
            if let Some(twin) = fault.other {
                self.replace(tree.first(twin), word, base + 3.5);
            }
        }
        self.guess(|this| this.replace(fault.token, Kind::Wildcard, base + 3.0));
        let item = tree
            .parent(fault.node)
            .filter(|&parent| tree.tag(parent) == Tag::Quote)
            .unwrap_or(fault.node);
        if !hole {
            let is_redundant = tree.tag(item) == Tag::Declaration && tree.tokens(item).len() == 1;
            self.guess_unless(is_redundant, |this| this.remove_item(item, cost::CONFUSED));
        }
    }
}
