//! A diagnostic that does not name its file, so that the file itself can keep it.

use synsema_grammar::ast::Span;

use crate::{Diagnostic, Edit, Fix, ProjectFile, Rule, Safety};

#[derive(Clone)]
pub(super) struct Finding {
    pub(super) rule: &'static Rule,
    pub(super) span: Span,
    message: String,
    help: Option<String>,
    secondary: Option<(Span, &'static str)>,
    fix: Option<Replacement>,
}

#[derive(Clone)]
struct Replacement {
    safety: Safety,
    title: String,
    edits: Vec<(Span, String)>,
}

impl Finding {
    pub(super) fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self { rule, span, message: message.into(), help: None, secondary: None, fix: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(super) fn secondary(self, span: Span, remark: &'static str) -> Self {
        Self { secondary: Some((span, remark)), ..self }
    }

    /// Offers to write `text` in place of `span`.
    pub(super) fn fix(self, safety: Safety, title: String, span: Span, text: &str) -> Self {
        self.fix_all(safety, title, vec![(span, text.to_owned())])
    }

    /// Offers to write each text in place of its span. The spans are in order.
    pub(super) fn fix_all(self, safety: Safety, title: String, edits: Vec<(Span, String)>) -> Self {
        Self { fix: Some(Replacement { safety, title, edits }), ..self }
    }

    /// Offers to write `text` in place of what the finding points at.
    pub(super) fn rewrite(self, safety: Safety, text: &str) -> Self {
        let span = self.span;
        self.fix(safety, format!("write `{text}`"), span, text)
    }

    /// Proposes a name in place of the misspelt one that the finding points at.
    pub(super) fn suggest(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")).rewrite(Safety::Guess, name),
            None => self,
        }
    }

    pub(super) fn in_file(self, file: &ProjectFile) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(self.rule, file.place(self.span), self.message);
        diagnostic.help = self.help;
        if let Some((span, remark)) = self.secondary {
            diagnostic = diagnostic.secondary(file.place(span), remark);
        }
        if let Some(Replacement { safety, title, edits }) = self.fix {
            let edits = edits.iter().map(|(span, text)| Edit::replace(file.place(*span), text));
            diagnostic = diagnostic.fix(Fix::new(safety, title, edits));
        }
        diagnostic
    }
}
