//! Public-key tokens and signatures, with the keys and the tests in `tests/keys`.

use synsema_test_support::Folder;

#[test]
fn tokens_and_signatures_verify_only_as_they_were_made() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("tests/keys", ".").unwrap();
    let output = folder.run(&["test", "signing.syn"]).unwrap();
    assert!(
        output.status == 0 && output.stdout.contains("10 passed"),
        "{}{}",
        output.stdout,
        output.stderr
    );
}
