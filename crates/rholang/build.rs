//! Builds the Rholang parse tables, so that no run of the scorer or of CPCT+ pays for them.

use std::{env, fs, path::PathBuf};

use cfgrammar::yacc::{YaccGrammar, YaccKind, YaccOriginalActionKind};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for dialect in ["rchain", "f1r3fly"] {
        let source = format!("src/lang/{dialect}.y");
        println!("cargo::rerun-if-changed={source}");
        let kind = YaccKind::Original(YaccOriginalActionKind::NoAction);
        let grammar = YaccGrammar::<u16>::new_with_storaget(kind, &fs::read_to_string(&source)?)
            .map_err(|errors| format!("{source}: {errors:?}"))?;
        let (_, table) = lrtable::from_yacc(&grammar, lrtable::Minimiser::Pager)?;
        let file = folder.join(dialect);
        fs::write(
            file.with_extension("grammar"),
            wincode::serialize(&grammar)?,
        )?;
        fs::write(file.with_extension("table"), wincode::serialize(&table)?)?;
    }
    Ok(())
}
