//! Rebuilds the binary when a recipe, which it embeds, is added or changed.

fn main() {
    println!("cargo::rerun-if-changed=recipes");
}
