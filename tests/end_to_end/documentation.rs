//! Runs the examples in the README, the manual and the builtins' help.
//!
//! Each `synsema` block must run to its end and pass its tests. One that opens with `-- NAME.syn`
//! stays under that name for the rest of its page. A `text` block straight after an example, or
//! after an `sh` block that calls the binary, is exactly what that prints. A line of `...` stands for
//! lines that the page leaves out.

use std::path::Path;

use regex::Regex;
use synsema_bytecode::catalog::Builtin;
use synsema_test_support::{Folder, Output, repository_files, repository_path, repository_text};

use crate::reference;

#[test]
fn the_readme_shows_what_its_commands_print() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples", "examples").unwrap();
    let shown = run_examples("README.md", &repository_text("README.md").unwrap(), &folder);
    assert!(shown.iter().any(|output| output.stdout.contains("Capability not granted")));
}

#[test]
fn the_examples_in_the_manual_run_as_shown() {
    let pages = repository_files("docs", ".md").unwrap();
    let written = pages.iter().filter(|page| !reference::PAGES.contains(&page.path.as_str()));
    let runs = written.map(|page| run_examples(&page.path, &page.text, &Folder::new().unwrap()));
    assert_ne!(runs.flatten().count(), 0);
}

#[test]
fn the_examples_in_the_help_of_builtins_run() {
    let runs = Builtin::all()
        .map(Builtin::entry)
        .map(|entry| run_examples(entry.name, &entry.help(), &Folder::new().unwrap()));
    assert_ne!(runs.flatten().count(), 0);
}

#[test]
fn the_bakery_passes_the_commands_for_continuous_integration_but_for_its_open_tool() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/bakery", ".").unwrap();
    // The tutorial needs a tool that reaches any host, and no comment silences a warning of that.
    let strict =
        folder.run(&["check", ".lampson/tools", "--deny-warnings", "--format", "short"]).unwrap();
    assert!(strict.status == 1 && strict.stdout.contains("read_page.syn"), "{strict:#?}");
    let removal = r#"cd .lampson/tools && rm read_page.syn && sed -i.old 's/"read_page", //' policy.toml && rm *.old"#;
    assert_eq!(folder.shell(removal).unwrap().status, 0);

    let page = repository_text("docs/ci.md").unwrap();
    let lines = page.lines().map(|line| line.trim().trim_start_matches("run: "));
    let commands: Vec<_> = lines.filter_map(|line| line.strip_prefix("synsema ")).collect();
    assert_ne!(commands.len(), 0);
    for command in commands {
        // There is no shell here to expand the glob or to redirect the output.
        let words = command.split(' ').take_while(|&word| word != ">");
        let arguments: Vec<_> = words.map(|word| word.trim_end_matches("/*.syn")).collect();
        let output = folder.run(&arguments).unwrap();
        assert_eq!(output.status, 0, "{command}\n{output:#?}");
    }
}

#[test]
#[expect(clippy::disallowed_methods, reason = "a link may lead to any file")]
fn links_in_the_manual_lead_to_files_and_headings() {
    let mut pages = vec!["README.md".to_owned(), "SECURITY.md".to_owned()];
    pages.extend(["bakery", "shop", "workshop"].map(|name| format!("examples/{name}/README.md")));
    pages.extend(
        repository_files("docs", ".md").unwrap().iter().map(|it| format!("docs/{}", it.path)),
    );

    for page in pages {
        for link in repository_text(&page).unwrap().split("](").skip(1) {
            let link = link.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = match file {
                "" => page.clone(),
                _ => Path::new(&page).with_file_name(file).display().to_string(),
            };
            let found = match anchor {
                "" => repository_path(&path).metadata().is_ok(),
                _ => anchors(&repository_text(&path).unwrap()).any(|it| it == anchor),
            };
            assert!(found, "{page} links to {link}");
        }
    }
}

#[test]
fn the_index_lists_every_page() {
    let index = repository_text("docs/README.md").unwrap();
    for page in repository_files("docs", ".md").unwrap() {
        let is_listed = index.contains(&format!("]({})", page.path));
        assert!(is_listed || page.path == "README.md", "{} is not in the index", page.path);
    }
}

#[test]
fn the_example_in_the_reference_of_the_policy_is_valid() {
    let page = repository_text("docs/policy.md").unwrap();
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/bakery", ".").unwrap();
    folder.write(".lampson/tools/policy.toml", blocks(&page)[0].code).unwrap();
    let output = folder.run(&["check", ".lampson/tools", "--format", "short"]).unwrap();
    assert!(output.status == 0 && !output.stdout.contains("policy-slip"), "{output:#?}");
}

/// What a link writes after `#` to reach each heading of a page.
fn anchors(markdown: &str) -> impl Iterator<Item = String> {
    let headings = markdown.lines().filter(|line| line.starts_with('#'));
    headings.map(|line| {
        let mut anchor = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        anchor.retain(|it| it.is_alphanumeric() || "-_".contains(it));
        anchor
    })
}

fn run_examples(page: &str, markdown: &str, folder: &Folder) -> Vec<Output> {
    let succeed = |arguments: &[&str], code: &str| {
        let output = folder.run(arguments).unwrap();
        assert_eq!(output.status, 0, "in {page}:\n{code}\n{output:#?}");
        output
    };
    let mut outputs = Vec::new();
    for Block { language, code, shown_output } in blocks(markdown) {
        let output = match language {
            "synsema" => {
                let file = file_name(code);
                folder.write(file, code).unwrap();
                if code.contains("\ntest \"") {
                    succeed(&["test", file], code);
                }
                succeed(&["run", file], code)
            }
            "sh" if shown_output.is_some() => {
                let command = code.strip_prefix("cargo run -- ").or(code.strip_prefix("synsema "));
                let arguments: Vec<_> = command.unwrap().split_whitespace().collect();
                let output = folder.run(&arguments).unwrap();
                // Only a check whose errors the page shows may fail.
                let shows_errors = shown_output.is_some_and(|shown| shown.contains("] Error: "));
                assert_eq!(
                    output.status,
                    i32::from(shows_errors),
                    "in {page}:\n{code}\n{output:#?}"
                );
                output
            }
            _ => continue,
        };
        if let Some(shown) = shown_output {
            assert_shown(shown, &output.stdout);
        }
        outputs.push(output);
    }
    outputs
}

/// Compares what a page shows with what was printed. Spaces at the end of a printed line do not count,
/// since editors remove them from a page.
#[track_caller]
pub(crate) fn assert_shown(shown: &str, printed: &str) {
    let lines = shown.lines().map(|line| match line {
        "..." => "(.*\n)+".to_owned(),
        _ => regex::escape(line) + " *\n",
    });
    let pattern = Regex::new(&format!("^{}$", String::from_iter(lines))).unwrap();
    assert!(pattern.is_match(printed), "the page shows:\n{shown}\nthe run gave:\n{printed}");
}

/// The name that a block's opening comment gives it, or `main.syn`.
pub(crate) fn file_name(code: &str) -> &str {
    let comment = code.lines().next().and_then(|line| line.strip_prefix("-- "));
    comment.filter(|name| name.ends_with(".syn")).unwrap_or("main.syn")
}

pub(crate) struct Block<'a> {
    pub(crate) language: &'a str,
    pub(crate) code: &'a str,
    pub(crate) shown_output: Option<&'a str>,
}

pub(crate) fn blocks(markdown: &str) -> Vec<Block<'_>> {
    // Cut at the fences, the pieces alternate between prose and code.
    let pieces: Vec<_> = markdown.split("```").collect();
    let block = |at: usize| {
        let (language, code) = pieces[at].split_once('\n').unwrap();
        let next = pieces.get(at + 2).filter(|_| pieces[at + 1].trim().is_empty());
        Block { language, code, shown_output: next.and_then(|next| next.strip_prefix("text\n")) }
    };
    (1..pieces.len()).step_by(2).map(block).collect()
}
