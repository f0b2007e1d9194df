//! Parameters that Lampson misreads.

use synsema_grammar::ast::{Span, Task};
use synsema_grammar::{Lexeme, lexemes};

use super::Finding;
use crate::{Safety, SourceFile};

rule! {
    /// A tool's signature that Lampson misreads, so the model is offered the wrong arguments.
    ///
    /// Stock Lampson finds the first `export task NAME` in the source text, even in a comment or on
    /// an earlier task of that name. It reads from the next `(` to the next `)`, and cuts that at
    /// each comma. So it also misreads a type, a comment among the parameters, and a default that
    /// holds `,` or `)`. This is reported only with `--lampson`.
    ///
    /// ```synsema,wrong
    /// intent: "Greets a customer."
    /// export task main(name: text)
    ///     give "Hello, " + name
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Greets a customer."
    /// export task main(name)
    ///     give "Hello, " + text(name)
    /// ```
    LAMPSON_SIGNATURE = "lampson-signature", tool: Warning
}

pub(super) fn find(source: &SourceFile, task: &Task) -> Vec<Finding> {
    let mut found = Vec::from_iter(misread_text(source, task));
    for parameter in &task.parameters {
        let name = &parameter.name;
        if let Some(declared) = &parameter.declared_type {
            let message = format!("Lampson takes the type of `{}` for part of its name", name.text);
            let annotation = Span { start: name.span.end, end: declared.span.end };
            found.push(
                Finding::new(&LAMPSON_SIGNATURE, declared.span, message)
                    .help("remove the type, and check the value in the task")
                    .fix(Safety::Guess, "remove the type".to_owned(), annotation, ""),
            );
        }
        let Some(span) = parameter.default.map(|it| source.tree()[it].span) else { continue };
        if let Some(cut) = source.excerpt(span).matches([',', ')']).next() {
            let message = format!("Lampson cuts the default of `{}` at its `{cut}`", name.text);
            let help = "bind the value with a top-level `let`, and make that name the default";
            found.push(Finding::new(&LAMPSON_SIGNATURE, span, message).help(help));
        }
    }
    found
}

/// Whether the text that Lampson cuts out is anything but the task's parameters.
fn misread_text(source: &SourceFile, task: &Task) -> Option<Finding> {
    let heading = format!("export task {}", task.name.text);
    let Some(first) = first_mention(source.text(), &heading) else {
        let message = format!("Lampson looks for the text `{heading}`, and does not find it");
        let finding = Finding::new(&LAMPSON_SIGNATURE, task.name.span, message);
        return Some(finding.help("put one space between those words"));
    };
    let own = parameter_text(source.text(), task.name.span.end)?;
    let read = parameter_text(source.text(), first.end)?;
    if source.excerpt(read) != source.excerpt(own) {
        let message = format!("Lampson reads the parameters after this first `{heading}`");
        let finding = Finding::new(&LAMPSON_SIGNATURE, first, message)
            .secondary(task.name.span, "this is the task that runs");
        return Some(finding.help("remove or reword the earlier one"));
    }
    let (comment, _) = lexemes(source.text()).into_iter().find(|&(span, lexeme)| {
        lexeme == Lexeme::Comment && (own.start..own.end).contains(&span.start)
    })?;
    let message = "Lampson takes this comment for part of the parameters";
    Some(Finding::new(&LAMPSON_SIGNATURE, comment, message).help("move it above the task"))
}

/// The first place where `heading` stands, and is not the start of a longer name.
fn first_mention(text: &str, heading: &str) -> Option<Span> {
    let is_name_character = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(heading).find_map(|(start, _)| {
        let end = start + heading.len();
        if text.get(end..)?.starts_with(is_name_character) {
            return None;
        }
        Some(Span { start: start as u32, end: end as u32 })
    })
}

/// From the first `(` after `offset` to the next `)`.
fn parameter_text(text: &str, offset: u32) -> Option<Span> {
    let start = offset as usize + text.get(offset as usize..)?.find('(')?;
    let end = start + text.get(start..)?.find(')')?;
    Some(Span { start: start as u32, end: end as u32 })
}
