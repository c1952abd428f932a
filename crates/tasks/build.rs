//! Builds the Rholang parse table, so that no run of the scorer or of CPCT+ pays for it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "repair")]
    write_parse_table()?;
    Ok(())
}

#[cfg(feature = "repair")]
fn write_parse_table() -> Result<(), Box<dyn std::error::Error>> {
    use cfgrammar::yacc::{YaccGrammar, YaccKind, YaccOriginalActionKind};
    use std::{env, fs, path::PathBuf};

    let source = "src/repair/lang/rholang.y";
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
