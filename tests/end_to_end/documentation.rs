//! Runs the examples in the README, the manual and the builtins' help.
//!
//! Each `synsema` block must run to its end and pass its tests. One that opens with `-- NAME.syn`
//! stays under that name for the rest of its page. A `text` block straight after an example, or
//! after an `sh` block that calls the binary, is exactly what that prints.

use synsema_bytecode::catalog::Builtin;
use synsema_test_support::{Folder, Output, repository_files, repository_path, repository_text};

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples", "examples").unwrap();
    let shown = run_examples("README.md", &repository_text("README.md").unwrap(), &folder);
    assert!(shown.iter().any(|output| output.stdout.contains("Capability not granted")));
}

#[test]
fn the_examples_in_the_manual_run_as_shown() {
    let pages = repository_files("docs", ".md").unwrap();
    let runs =
        pages.iter().map(|page| run_examples(&page.path, &page.text, &Folder::new().unwrap()));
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
fn links_in_the_manual_lead_to_files() {
    for page in repository_files("docs", ".md").unwrap() {
        for link in page.text.split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let found = repository_path("docs").join(target).metadata().is_ok();
            assert!(found, "{} links to {target}", page.path);
        }
    }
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
                let comment = code.lines().next().and_then(|line| line.strip_prefix("-- "));
                let file = comment.filter(|name| name.ends_with(".syn")).unwrap_or("main.syn");
                folder.write(file, code).unwrap();
                if code.contains("\ntest \"") {
                    succeed(&["test", file], code);
                }
                succeed(&["run", file], code)
            }
            "sh" if shown_output.is_some() => {
                let command = code.strip_prefix("cargo run -- ").or(code.strip_prefix("synsema "));
                succeed(&command.unwrap().split_whitespace().collect::<Vec<_>>(), code)
            }
            _ => continue,
        };
        if let Some(shown) = shown_output {
            assert_eq!(output.stdout, shown, "in {page}:\n{code}");
        }
        outputs.push(output);
    }
    outputs
}

struct Block<'a> {
    language: &'a str,
    code: &'a str,
    shown_output: Option<&'a str>,
}

fn blocks(markdown: &str) -> Vec<Block<'_>> {
    // Cut at the fences, the pieces alternate between prose and code.
    let pieces: Vec<_> = markdown.split("```").collect();
    let block = |at: usize| {
        let (language, code) = pieces[at].split_once('\n').unwrap();
        let next = pieces.get(at + 2).filter(|_| pieces[at + 1].trim().is_empty());
        Block { language, code, shown_output: next.and_then(|next| next.strip_prefix("text\n")) }
    };
    (1..pieces.len()).step_by(2).map(block).collect()
}
