//! The effects beside each task's header.

use insta::assert_snapshot;
use serde_json::json;
use synsema_test_support::Result;

use super::{Editor, draw};

const TASKS: &str = r#"task día(note = "🍞)") -- the clock (and no more)
    give now()
task quiet()
    print(1)
task stamp(
    path, -- where (exactly)
    extra = (1)
)
    write_file("log/" + path, día())
task all(url)
    give [stamp("a"), http_get(url), random(), env("HOME"), env("USER")]
let broken be
"#;

fn hints(text: &str, lines: [u32; 2]) -> Result<String> {
    let mut editor = Editor::start(&[])?;
    editor.open("main.syn", text)?;
    let [start, end] = lines.map(|line| json!({"line": line, "character": 0}));
    let mut params = editor.document("main.syn");
    params["range"] = json!({"start": start, "end": end});
    let hints = editor.request("textDocument/inlayHint", params)?;
    let hints = hints.as_array().into_iter().flatten();
    Ok(hints
        .map(|it| draw(text, &it["position"], it["label"].as_str().unwrap_or_default()))
        .collect())
}

#[test]
fn each_task_shows_what_it_can_reach() -> Result {
    let shown = hints(TASKS, [0, 99])?;
    assert_eq!(hints(&TASKS.replace('\n', "\r\n"), [0, 99])?, shown);
    assert_snapshot!(shown);
    Ok(())
}

#[test]
fn only_the_lines_that_are_asked_for_get_hints() -> Result {
    assert_eq!(hints(TASKS, [2, 9])?.matches("can touch").count(), 1);
    Ok(())
}

/// Effects travel in batches of 64, and a cycle takes more than one pass.
#[test]
fn every_effect_of_a_long_ring_of_tasks_is_counted() -> Result {
    const TASKS: usize = 150;
    let task = |number| {
        let next = (number + 1) % TASKS;
        format!("task t{number}()\n    give env(\"V{number}\") + t{next}()\n")
    };
    let ring: String = (0..TASKS).map(task).collect();
    assert_eq!(hints(&ring, [0, 999])?.matches("and 146 more").count(), TASKS);

    let chain = hints(&ring.replace(" + t0()", ""), [0, 999])?;
    for omitted in [1, 60, 61, 146] {
        assert_eq!(chain.matches(&format!("and {omitted} more")).count(), 1);
    }
    Ok(())
}
