//! The reference pages, which are made from the declarations of the rules and the builtins.
//!
//! `UPDATE_DOCS=1 cargo test --test end_to_end reference` writes them again.

use std::{env, fs};

use synsema_bytecode::catalog::{Builtin, Effect, Entry};
use synsema_compiler::Rule;
use synsema_test_support::{repository_path, repository_text};

/// The pages of `docs` that are made here. Their examples are tested where they are declared.
pub(crate) const PAGES: [&str; 2] = [RULES, BUILTINS];
const RULES: &str = "rules.md";
const BUILTINS: &str = "builtins.md";

const UPDATE: &str = "UPDATE_DOCS=1 cargo test --test end_to_end reference";

#[test]
fn the_page_of_rules_is_up_to_date() {
    let mut page = "# Rules\n\n\
        What [`synsema check`](check.md) reports, and how much each finding matters in a program \
        and in a tool.\n`synsema explain RULE` prints the same text.\n\n\
        | Rule | Fires on | Program | Tool |\n|---|---|---|---|\n"
        .to_owned();
    for rule in Rule::all() {
        let name = rule.name;
        let summary = rule.summary();
        let in_program = if rule.for_tools_only { "" } else { rule.level(rule.in_program) };
        let in_tool = rule.level(rule.in_tool);
        page += &format!("| [`{name}`](#{name}) | {summary} | {in_program} | {in_tool} |\n");
    }
    for rule in Rule::all() {
        page += &format!("\n## {}\n\n{}\n", rule.name, rule.explanation());
    }
    assert_up_to_date(RULES, &page);
}

#[test]
fn the_page_of_builtins_is_up_to_date() {
    let builtins: Vec<_> = Builtin::all().collect();
    let areas = || builtins.chunk_by(|one, next| area(one) == area(next));
    let mut page = "# Builtins\n\n\
        In a signature, `x?` is optional and `x...` repeats. `x=` may be given by name, `x? = 1` \
        may also be left out,\nand `x = 1` is optional and given by name only.\n\n\
        | Area | Builtins |\n|---|---|\n"
        .to_owned();
    for builtins in areas() {
        let link = |builtin: &Builtin| format!("[`{0}`](#{0})", builtin.entry().name);
        let links: Vec<_> = builtins.iter().map(link).collect();
        page += &format!("| {} | {} |\n", area(&builtins[0]), links.join(" "));
    }
    for builtins in areas() {
        page += &format!("\n## {} builtins\n", area(&builtins[0]));
        page.extend(builtins.iter().map(|builtin| section(builtin.entry())));
    }
    assert_up_to_date(BUILTINS, &page);
}

/// The name of its variant of [`Builtin`].
fn area(builtin: &Builtin) -> String {
    format!("{builtin:?}").split('(').next().unwrap().to_owned()
}

fn section(entry: &Entry) -> String {
    let need = |effect: &Effect| match effect.scope {
        Some(parameter) => format!(" Needs `{}` for `{parameter}`.", effect.capability),
        None => format!(" Needs `{}`.", effect.capability),
    };
    let mut notes: String = entry.effects.iter().map(need).collect();
    notes.extend(entry.replaced_by.map(|new| format!(" Deprecated: use [`{new}`](#{new}).")));
    format!("\n### {0}\n\n`{0}({1})`{notes}\n\n{2}\n", entry.name, entry.signature, entry.help())
}

#[expect(clippy::disallowed_methods, reason = "it writes the page when asked to")]
fn assert_up_to_date(name: &str, page: &str) {
    let path = format!("docs/{name}");
    let page = format!("<!-- Generated; do not edit. To update: {UPDATE} -->\n\n{page}");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(repository_path(&path), &page).unwrap();
    }
    assert!(repository_text(&path).unwrap() == page, "{path} is stale; run `{UPDATE}`");
}
