//! Generates the parser from the files of `src/syntax`, joined because LALRPOP has no imports.

use std::path::PathBuf;

const GRAMMAR: &str = concat!(
    include_str!("src/syntax/program.lalrpop"),
    include_str!("src/syntax/statements.lalrpop"),
    include_str!("src/syntax/expressions.lalrpop"),
    include_str!("src/syntax/elsewhere.lalrpop"),
    include_str!("src/syntax/terminals.lalrpop"),
);

#[expect(clippy::disallowed_macros, clippy::disallowed_methods, reason = "this runs at build time")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/syntax");
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("syntax.lalrpop"), GRAMMAR)?;
    lalrpop::Configuration::new().set_in_dir(&folder).set_out_dir(&folder).process()
}
