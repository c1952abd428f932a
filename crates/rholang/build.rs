//! Builds the Rholang parse tables, so that no run of the scorer or of CPCT+ pays for them.
//!
//! Each is written twice: as plain arrays for the suite's parser, and in the form that `lrpar` reads.

use std::{env, fs, path::PathBuf};

use cfgrammar::yacc::{YaccGrammar, YaccKind, YaccOriginalActionKind};
use lrtable::Action;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for dialect in ["rchain", "f1r3fly"] {
        let source = format!("src/lang/{dialect}.y");
        println!("cargo::rerun-if-changed={source}");
        let kind = YaccKind::Original(YaccOriginalActionKind::NoAction);
        let grammar = YaccGrammar::<u16>::new_with_storaget(kind, &fs::read_to_string(&source)?)
            .map_err(|errors| format!("{source}: {errors:?}"))?;
        let (graph, table) = lrtable::from_yacc(&grammar, lrtable::Minimiser::Pager)?;
        let file = folder.join(dialect);
        fs::write(
            file.with_extension("grammar"),
            wincode::serialize(&grammar)?,
        )?;
        fs::write(file.with_extension("table"), wincode::serialize(&table)?)?;

        // A row has a cell for each terminal and then for each rule. src/lang/table.rs reads them.
        let mut cells = Vec::new();
        for state in graph.iter_stidxs() {
            let actions = grammar.iter_tidxs().map(|it| table.action(state, it));
            let gotos = grammar.iter_rules().map(|it| table.goto(state, it));
            for action in actions.chain(gotos.map(|to| to.map_or(Action::Error, Action::Shift))) {
                let (kind, number) = match action {
                    Action::Error => (0, 0),
                    Action::Shift(to) => (1, usize::from(to)),
                    Action::Reduce(production) => (2, usize::from(production)),
                    Action::Accept => (3, 0),
                };
                cells.extend(u16::try_from(4 * number + kind)?.to_le_bytes());
            }
        }
        fs::write(file.with_extension("cells"), cells)?;
        let name = |terminal| grammar.token_name(terminal).unwrap_or("");
        let terminals = Vec::from_iter(grammar.iter_tidxs().map(name));
        let rules = Vec::from_iter(grammar.iter_rules().map(|it| grammar.rule_name_str(it)));
        let shape = |it| (grammar.prod_to_rule(it).0, grammar.prod(it).len());
        let productions = Vec::from_iter(grammar.iter_pidxs().map(shape));
        let (start, end) = (usize::from(table.start_state()), grammar.eof_token_idx().0);
        fs::write(
            file.with_extension("rs"),
            format!(
                "Shape {{ terminals: &{terminals:?}, rules: &{rules:?}, \
                 productions: &{productions:?}, start: {start}, end: {end} }}"
            ),
        )?;
    }
    Ok(())
}
