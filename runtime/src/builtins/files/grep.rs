//! `grep`: the lines of a file, or of a folder's files, that hold a pattern.
//!
//! Invariant: one line is in memory at a time, besides the matches.

use std::ops::ControlFlow;

use regex::{Regex, RegexBuilder};
use synsema_bytecode::capability::glob_matches;
use synsema_bytecode::escape::visible;

use super::Options;
use crate::builtins::Args;
use crate::error::{Error, Result};
use crate::gate::files::Files;
use crate::value::{Map, Text, Value};

pub(super) fn grep(args: &Args, files: &Files) -> Result<Value> {
    let options = Options::read(args, 2, &["regex", "ignore_case", "glob", "max_results"])?;
    let pattern = pattern(args.text(1)?, &options)?;
    let most = options.count("max_results")?.and_then(|most| usize::try_from(most).ok());
    let glob = match options.get("glob") {
        Value::Nothing => "*",
        Value::Text(glob) => glob,
        other => fail!("grep: 'glob' must be text, got {}", other.type_name()),
    };

    let mut matches = Vec::new();
    let mut skipped: Vec<Value> = Vec::new();
    let room = |matches: &[Value]| match most {
        Some(most) if matches.len() >= most => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let wanted = |name: &str| glob_matches(glob, name);
    files.each_file(args.text(0)?, wanted, |file| {
        let path = Text::from(file.path());
        let mut has_skipped_a_line = false;
        file.lines(|number, line| {
            room(&matches)?;
            match line {
                Ok(line) => matches.extend(search(&pattern, &path, number, line)),
                Err(_) => has_skipped_a_line = true,
            }
            ControlFlow::Continue(())
        })?;
        if has_skipped_a_line {
            skipped.push(path.into());
        }
        Ok(room(&matches))
    })?;
    let truncated = room(&matches).is_break();
    let mut found = Map::from_iter([("matches", matches.into()), ("truncated", truncated.into())]);
    if !skipped.is_empty() {
        found.insert("skipped", skipped);
    }
    Ok(found.into())
}

fn pattern(text: &str, options: &Options) -> Result<Regex> {
    if text.is_empty() {
        fail!("grep: empty pattern");
    }
    let source = if options.flag("regex")? { text.to_owned() } else { regex::escape(text) };
    let built = RegexBuilder::new(&source).case_insensitive(options.flag("ignore_case")?).build();
    built.map_err(|fault| {
        // The lines before the last only draw the pattern.
        let fault = fault.to_string();
        let cause = fault.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!("grep: invalid regex: {}", visible(cause)))
    })
}

fn search(pattern: &Regex, path: &Text, number: u64, line: &str) -> Option<Value> {
    let line = line.lines().next().unwrap_or_default();
    let before = line.get(..pattern.find(line)?.start())?;
    Some(Value::Map(Map::from_iter([
        ("file", path.clone().into()),
        ("line", i64::try_from(number).ok().into()),
        ("col", (before.chars().count() + 1).into()),
        ("text", line.into()),
    ])))
}
