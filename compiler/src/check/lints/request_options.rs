//! Requests with options by position that belong in a map or after their names.

use synsema_bytecode::catalog::{Builtin, HttpBuiltin};
use synsema_grammar::ast::{Argument, ExprId, ExprKind, Span};
use synsema_grammar::line_ends;

use super::Finding;
use super::deprecated::DEPRECATED;
use crate::{Safety, SourceFile};

/// How many of a request's optional arguments a reader can tell apart by position.
const MAX_OPTIONS_BY_POSITION: usize = 2;

/// The keys of the options of `fetch`, in the order in which they go by position after the URL.
const FETCH_KEYS: [&str; 4] = ["method", "headers", "body", "timeout"];

type Edits = Vec<(Span, String)>;

pub(super) fn find(source: &SourceFile, builtin: Builtin, call: ExprId) -> Option<Finding> {
    let ExprKind::Call { arguments, .. } = &source.tree()[call].kind else { return None };
    let call = Call { source, arguments, span: source.tree()[call].span };
    match builtin {
        Builtin::Http(HttpBuiltin::Fetch) => call.fetch_with_method(),
        Builtin::Http(_) => call.late_options(builtin),
        _ => None,
    }
}

struct Call<'a> {
    source: &'a SourceFile,
    arguments: &'a [Argument],
    span: Span,
}

impl Call<'_> {
    fn late_options(&self, builtin: Builtin) -> Option<Finding> {
        let first = usize::from(builtin.entry().arity.least) + MAX_OPTIONS_BY_POSITION;
        let span = self.source.tree()[self.by_position(first)?].span;
        // No argument by position may follow a named one, so all the later ones need names too.
        let parameters = builtin.entry().parameters().enumerate().skip(first);
        let late: Vec<_> = parameters
            .filter(|&(position, _)| self.by_position(position).is_some())
            .map(|(position, parameter)| (position, parameter.name))
            .collect();
        let (_, name) = late.first()?;
        let message = format!("giving `{name}` by position is deprecated");
        let named: Vec<_> = late.iter().map(|(_, name)| format!("{name} = …")).collect();
        let finding =
            Finding::new(&DEPRECATED, span, message).help(format!("write `{}`", named.join(", ")));

        let edits =
            late.iter().map(|&(position, name)| self.insert(position, format!("{name} = ")));
        Some(with_fix(finding, "name the options", edits.collect()))
    }

    fn fetch_with_method(&self) -> Option<Finding> {
        let method = &self.source.tree()[self.by_position(1)?];
        if !matches!(method.kind, ExprKind::Text(_)) {
            return None;
        }
        let finding = Finding::new(&DEPRECATED, method.span, "`fetch(url, method)` is deprecated")
            .help("put all that follows the URL in one map, as in `{\"method\": \"POST\", \"body\": …}`");
        Some(with_fix(finding, "put the options in a map", self.options_as_map()))
    }

    fn options_as_map(&self) -> Option<Edits> {
        let mut edits = Vec::new();
        for (position, argument) in self.arguments.iter().enumerate().skip(1) {
            let Some(name) = &argument.name else {
                let opening = if position == 1 { "{" } else { "" };
                let key = FETCH_KEYS.get(position - 1)?;
                edits.push(self.insert(position, format!("{opening}\"{key}\": "))?);
                continue;
            };
            // A name that is wrong or given twice fails the call, and as a key it might not.
            let key = FETCH_KEYS.iter().position(|key| **key == *name.text)?;
            if self.by_position(key + 1).is_some() {
                return None;
            }
            let end = self.offset_before(self.after(name.span.end).trim_start().strip_prefix('=')?);
            edits.push((Span { end, ..name.span }, format!("\"{}\":", name.text)));
        }
        let closer = self.span.end - 1;
        edits.push((Span { start: closer, end: closer }, "}".to_owned()));
        Some(edits)
    }

    fn by_position(&self, position: usize) -> Option<ExprId> {
        let argument = self.arguments.get(position)?;
        argument.name.is_none().then_some(argument.value)
    }

    /// The edit that writes `text` before an argument. Parentheses around an argument are not in
    /// its span, so its start is found from the comma. An argument after a pipe has no comma.
    fn insert(&self, position: usize, text: String) -> Option<(Span, String)> {
        let previous = self.arguments.get(position.checked_sub(1)?)?;
        let mut rest = skip_blanks(self.after(self.source.tree()[previous.value].span.end));
        while let Some(outside) = rest.strip_prefix(')') {
            rest = skip_blanks(outside);
        }
        let start = self.offset_before(skip_blanks(rest.strip_prefix(',')?));
        Some((Span { start, end: start }, text))
    }

    fn after(&self, offset: u32) -> &str {
        self.source.text().get(offset as usize..).unwrap_or_default()
    }

    fn offset_before(&self, rest: &str) -> u32 {
        (self.source.text().len() - rest.len()) as u32
    }
}

fn with_fix(finding: Finding, title: &str, edits: Option<Edits>) -> Finding {
    match edits {
        Some(edits) => finding.fix_all(Safety::Safe, title.to_owned(), edits),
        None => finding,
    }
}

/// The text after any white space and comments.
fn skip_blanks(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with("--") {
        rest = rest.trim_start_matches(|it| !line_ends::CHARACTERS.contains(&it)).trim_start();
    }
    rest
}
