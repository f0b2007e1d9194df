//! Three lines, as two scopes and a URL or path: each verdict is held against a second way to reach it.
//!
//! Invariant: only text is judged. No name is looked up, and no socket or file is opened.
#![no_main]

mod hosts;
mod paths;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let [wide, narrow, target] = text.splitn(3, '\n').collect::<Vec<_>>()[..] {
        hosts::judge(wide, narrow, target);
        paths::judge(wide, narrow, target);
    }
});

/// Matches by keeping every count of items that the pattern so far could have taken.
fn matches<P: PartialEq, T>(
    pattern: &[P],
    star: &P,
    items: &[T],
    takes: impl Fn(&P, &T) -> bool,
) -> bool {
    let mut taken = vec![0];
    for element in pattern {
        taken = match taken.first() {
            Some(&fewest) if element == star => (fewest..=items.len()).collect(),
            _ => (taken.into_iter())
                .filter(|&count| items.get(count).is_some_and(|item| takes(element, item)))
                .map(|count| count + 1)
                .collect(),
        };
    }
    taken.contains(&items.len())
}

fn name_matches(glob: &str, name: &str) -> bool {
    let glob: Vec<char> = glob.chars().collect();
    let name: Vec<char> = name.chars().collect();
    matches(&glob, &'*', &name, |&wanted, &found| wanted == '?' || wanted == found)
}
