//! Parameters that Lampson misreads.

use synsema_grammar::ast::{Span, Task};

use super::Finding;
use crate::{Safety, SourceFile};

rule! {
    /// A tool's parameter with a type, or with a default that holds `,` or `)`.
    ///
    /// Stock Lampson cuts the parameters out of the source text at those characters, and takes a
    /// type for part of the name, so the model is offered arguments that the task rejects. It is
    /// reported only with `--lampson`.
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
    let mut found = Vec::new();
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
