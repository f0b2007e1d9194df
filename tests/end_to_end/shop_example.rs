//! The shop example, with nothing started. `.ci/postgres` runs it against a real database.

use synsema_test_support::{Folder, repository_text};

use crate::documentation::blocks;

const REFUND: &str = ".lampson/tools/refund.syn";

fn example() -> Folder {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/shop", ".").unwrap();
    folder
}

#[test]
fn it_checks_cleanly_and_its_tests_pass_as_its_page_shows() {
    let folder = example();
    let checked = folder.run(&["check", "--deny-warnings", "--deny-notes"]).unwrap();
    assert_eq!(checked.status, 0, "{checked:#?}");

    let page = repository_text("examples/shop/README.md").unwrap();
    let block = blocks(&page).into_iter().find(|block| block.language == "sh").unwrap();
    assert_eq!(Some(&*folder.shell(block.code).unwrap().stdout), block.shown_output);
}

#[test]
fn its_tests_catch_a_wrong_payment() {
    for (right, wrong) in [
        (r#""cents": cents,"#, r#""cents": cents * 100,"#),
        ("http_post(`{API}/refunds`", "http_put(`{API}/refunds`"),
        ("[0, 429]", "[0, 402, 429]"),
    ] {
        let folder = example();
        let source = folder.read(REFUND).unwrap();
        assert!(source.contains(right), "{right}");
        folder.write(REFUND, source.replace(right, wrong)).unwrap();
        assert_eq!(folder.run(&["tools", "test", "refund"]).unwrap().status, 1, "{wrong}");
    }
}
