//! Help on builtins, tasks and `require` lines.

use insta::assert_snapshot;
use synsema_test_support::Result;

use super::{Editor, draw};

const POST: &str = "export task send(to_whom, note: text = \"Hi\")\n    give http_post(\"https://post.example/\", note)\n";

fn hover(text: &str) -> Result<String> {
    let mut editor = Editor::start(&[("the post.syn", POST)])?;
    editor.open("main.syn", text)?;
    let hover = editor.request("textDocument/hover", editor.cursor())?;
    let Some(contents) = hover["contents"]["value"].as_str() else { return Ok("none".into()) };
    Ok(draw(&editor.text("main.syn")?, &hover["range"], "") + contents)
}

#[test]
fn a_builtin_shows_its_signature_capability_and_help_in_a_broken_file() -> Result {
    assert_snapshot!(hover("let broken be\r\nprint(\"é🍞\", file_ex$0ists(\"a\"))\r\n")?);
    Ok(())
}

#[test]
fn a_variable_that_hides_a_builtin_does_not_get_its_help() -> Result {
    assert_eq!(hover("let length be 2\nprint(len$0gth)\n")?, "none");
    assert!(hover("print(len$0gth)\n")?.contains("```synsema\nlength("));
    Ok(())
}

#[test]
fn a_task_shows_its_effects_wherever_it_is_defined() -> Result {
    let imported = hover("use \"./the post.syn\" as post\npost.se$0nd(1)\n")?;
    let own = hover("task ro$0ll(path)\n    give [read_file(path), random()]\n")?;
    let quiet = hover("task one()\n    give 1\no$0ne()\n")?;
    assert_snapshot!([imported, own, quiet].join("\n\n"));
    Ok(())
}

#[test]
fn a_require_shows_the_calls_that_need_it() -> Result {
    let calls = "use \"./the post.syn\" as post\npost.send(1)\n\
        http_get(\"https://post.example/\")\nhttp_get(\"https://shop.example/\")\n";
    let needed = hover(&format!("require net(\"post$0.example\")\n{calls}"))?;
    let unused = hover(&format!("req$0uire random\n{calls}"))?;
    let hidden = hover("task roll()\n    require ran$0dom\n    give random()\nroll()\n")?;
    assert_snapshot!([needed, unused, hidden].join("\n\n"));
    Ok(())
}

#[test]
fn a_users_text_cannot_leave_its_code() -> Result {
    let text =
        "task o$0pen(mark = \"``` ![x](y)\")\n    give read_file(\"`[a](b)\\n# c\u{202e}\")\n";
    assert_snapshot!(hover(text)?);
    Ok(())
}
