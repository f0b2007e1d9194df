//! Parts of the language that this runtime does not run.

use synsema_bytecode::catalog::elsewhere::Unsupported;
use synsema_grammar::ast::{Elsewhere, Quoted, Span};

use super::Finding;
use crate::project::module_path;

rule! {
    /// A construct, builtin or package that belongs to the language and does not run here.
    ///
    /// The file loads, and the line fails when it is reached. That holds too for a `stop` that is
    /// meant to end a loop in the task's caller.
    ///
    /// ```synsema,wrong
    /// use "money" as money
    /// print(money.round_cents(2.499))
    /// ```
    ///
    /// ```synsema,right
    /// print(round_to(2.499, 2))
    /// ```
    UNSUPPORTED = "unsupported", program: Warning, tool: Error
}

const HELP: &str = "do without it, or run this file on a runtime that has it";

pub(super) fn builtin(builtin: Unsupported, span: Span) -> Finding {
    Finding::new(&UNSUPPORTED, span, builtin.to_string()).help(HELP)
}

pub(super) fn construct(Elsewhere { keyword, keyword_span, .. }: &Elsewhere) -> Finding {
    let message = format!("`{keyword}` is not supported: this runtime does not run it");
    Finding::new(&UNSUPPORTED, *keyword_span, message).help(HELP)
}

pub(super) fn package(path: &Quoted) -> Option<Finding> {
    matches!(module_path(&path.value), Ok(None)).then(|| {
        let message = format!(
            "`{}` is not supported: this runtime runs no packages or trusted modules",
            path.value
        );
        Finding::new(&UNSUPPORTED, path.span, message)
            .help("copy the code into the project, and `use` it by a path that ends in `.syn`")
    })
}

pub(super) fn stop_without_loop(span: Span) -> Finding {
    Finding::new(&UNSUPPORTED, span, "this `stop` has no loop around it, and ends the program")
        .help("`give` a value that tells the caller to stop")
}
