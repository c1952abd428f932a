//! Builds the Rholang parse table, so that no run of the scorer or of CPCT+ pays for it.

use std::{env, fs, path::PathBuf};

use cfgrammar::yacc::{YaccGrammar, YaccKind, YaccOriginalActionKind};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = "src/lang/rholang.y";
    println!("cargo::rerun-if-changed={source}");
    let kind = YaccKind::Original(YaccOriginalActionKind::NoAction);
    let grammar = YaccGrammar::<u16>::new_with_storaget(kind, &fs::read_to_string(source)?)
        .map_err(|errors| format!("{source}: {errors:?}"))?;
    let (_, table) = lrtable::from_yacc(&grammar, lrtable::Minimiser::Pager)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(
        folder.join("rholang.grammar"),
        wincode::serialize(&grammar)?,
    )?;
    fs::write(folder.join("rholang.table"), wincode::serialize(&table)?)?;
    Ok(())
}
