//! The faults that stop a program from loading.

use synsema_grammar::ast::{Stmt, StmtKind};

use super::imports::MODULE;
use super::{Project, ProjectFile};
use crate::{Diagnostic, Rule, grants};

rule! {
    /// Text that is not a valid program.
    ///
    /// Nothing in the file runs, not even the lines above the mistake.
    ///
    /// ```synsema,wrong
    /// let price = 3
    /// ```
    ///
    /// ```synsema,right
    /// let price be 3
    /// print(price)
    /// ```
    SYNTAX = "syntax", program: Error, tool: Error
}

impl Rule {
    /// Whether a file on which it fires cannot run at all.
    pub fn stops_loading(&self) -> bool {
        [&SYNTAX, &MODULE, &grants::UNKNOWN_CAPABILITY].iter().any(|rule| rule.name == self.name)
    }
}

impl Project {
    /// Every fault that stops the program from loading, file by file.
    pub fn load_errors(&self) -> Vec<Diagnostic> {
        let mut errors = self.load_errors_under_any_root();
        errors.extend_from_slice(&self.import_errors.escapes);
        errors
    }

    /// Those that hold of a module too, whose root is chosen by the file that imports it.
    pub(crate) fn load_errors_under_any_root(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let earlier = errors.len();
            let is_entry = index == 0;
            errors.extend(syntax_errors(file));
            errors.extend(grants::errors(file, is_entry));
            if !is_entry {
                errors.extend(file.source.top_level().filter_map(|it| not_for_a_module(file, it)));
            }
            if let Some(own) = errors.get_mut(earlier..) {
                own.sort_by_key(|error| error.primary.place.span.start);
            }
        }
        errors.extend_from_slice(&self.import_errors.others);
        errors
    }
}

fn syntax_errors(file: &ProjectFile) -> impl Iterator<Item = Diagnostic> {
    let naming = file.resolution().faults.iter();
    let naming = naming.map(|(span, message)| Diagnostic::new(&SYNTAX, file.place(*span), message));
    parse_errors(file).chain(naming)
}

pub(super) fn parse_errors(file: &ProjectFile) -> impl Iterator<Item = Diagnostic> {
    file.source.faults().iter().map(|fault| Diagnostic {
        help: fault.help.clone(),
        ..Diagnostic::new(&SYNTAX, file.place(fault.span), &fault.message)
    })
}

fn not_for_a_module(file: &ProjectFile, statement: &Stmt) -> Option<Diagnostic> {
    let (span, message) = match &statement.kind {
        StmtKind::Require(_) => (statement.span, "a module cannot have a top-level 'require'"),
        StmtKind::Elsewhere { construct, .. } if construct.keyword == "serve" => {
            (construct.keyword_span, "a module cannot have a 'serve' block")
        }
        _ => return None,
    };
    Some(Diagnostic::new(&MODULE, file.place(span), message).help("move it to the entry file"))
}
