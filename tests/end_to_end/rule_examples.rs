//! The examples that `synsema explain` prints do what it says of them.

use synsema_compiler::Rule;
use synsema_test_support::{Folder, Output};

use crate::documentation::file_name;

#[test]
fn each_rule_fires_on_its_wrong_example() {
    let fires = |rule: &&Rule| check(rule, "Wrong:").stdout.contains(&format!("[{}]", rule.name));
    let silent: Vec<_> = Rule::all().filter(|rule| !fires(rule)).map(|rule| rule.name).collect();
    assert!(silent.is_empty(), "these do not fire: {silent:?}");
}

#[test]
fn nothing_fires_on_a_right_example() {
    let outputs = Rule::all().map(|rule| (rule.name, check(rule, "Right:")));
    let noisy: Vec<_> = outputs.filter(|(_, it)| it.status != 0 || !it.stdout.is_empty()).collect();
    assert!(noisy.is_empty(), "{noisy:#?}");
}

fn check(rule: &Rule, label: &str) -> Output {
    let folder = Folder::new().unwrap();
    let mut arguments = vec!["check", "--lampson", "--format", "short"];
    // The right example stands for what was approved.
    if ["ceiling-widened", "policy-widened"].contains(&rule.name) {
        write_example(&folder, rule, "Right:");
        assert_eq!(folder.run(&["compile", ".", "-o", "approved"]).unwrap().status, 0);
        arguments.extend(["--baseline", "approved"]);
    }
    write_example(&folder, rule, label);
    folder.run(&arguments).unwrap()
}

/// Writes the blocks under `label`, and those that both examples share.
fn write_example(folder: &Folder, rule: &Rule, label: &str) {
    let explanation = rule.explanation();
    assert!(explanation.contains(label), "{} has no example under `{label}`", rule.name);
    let pieces: Vec<_> = explanation.split("```").collect();
    for [prose, block] in pieces.as_chunks().0 {
        let own_label = ["Wrong:", "Right:"].into_iter().find(|it| prose.trim_end().ends_with(it));
        if own_label.is_some_and(|own| own != label) {
            continue;
        }
        match block.split_once('\n') {
            Some(("synsema", code)) => folder.write(file_name(code), code).unwrap(),
            Some(("toml", policy)) => folder.write("policy.toml", policy).unwrap(),
            _ => {}
        }
    }
}
