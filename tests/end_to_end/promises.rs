//! Holds `docs/promises.md` to its word: each promise names a test, and that test exists and runs.

use synsema_test_support::repository_text;

const HEADING: &str = "| Promise | Held by |\n|---|---|\n";

#[test]
fn each_promise_names_tests_that_run() {
    let page = repository_text("docs/promises.md").unwrap();
    let tables = page.split(HEADING).skip(1);
    let rows = Vec::from_iter(tables.flat_map(|it| it.lines().take_while(|row| !row.is_empty())));
    assert_ne!(rows.len(), 0);
    for row in rows {
        let (_, tests) = row.trim_end_matches(" |").rsplit_once(" | ").unwrap();
        for link in tests.split("; ") {
            let (title, path) = link.trim_matches(['[', ')']).split_once("](../").expect(row);
            assert!(runs(title, path), "{path} runs no test called `{title}`");
        }
    }
}

/// Whether a file has a test of this title. A function's title is its name, with spaces.
fn runs(title: &str, path: &str) -> bool {
    let file = repository_text(path).unwrap();
    if path.ends_with(".cases") {
        return file.contains(&format!("=== {title}\n"));
    }
    let mut functions = file.split("#[test]").skip(1).filter_map(|it| it.split_once("fn "));
    functions.any(|(_, rest)| rest.starts_with(&format!("{}(", title.replace(' ', "_"))))
}
