//! What `check` finds, drawn as text for a snapshot.

use synsema_compiler::{CheckOptions, Diagnostic, Edit, Label};

use crate::memory::{Memory, options};

/// The findings in a program of one file, `main.syn`. It is a tool if it has an `intent:` and
/// exports the task `main`.
pub(crate) fn check(source: &str) -> String {
    check_files(&[("main.syn", source)], &options())
}

/// The findings in these files, each given as its path and text, with the edits of every fix.
pub(crate) fn check_files(files: &[(&str, &str)], options: &CheckOptions) -> String {
    let drawn: Vec<_> = diagnostics(files, options).iter().map(draw).collect();
    drawn.join("\n")
}

/// The text of `main.syn` after the first fix whose title starts with `title`.
pub(crate) fn fixed(source: &str, title: &str) -> String {
    let found = diagnostics(&[("main.syn", source)], &options());
    let fix = found.iter().flat_map(|it| &it.fixes).find(|fix| fix.title.starts_with(title));
    let mut edits: Vec<_> = fix.iter().flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| edit.place.span);
    let mut text = source.to_owned();
    for edit in edits.iter().rev() {
        text.replace_range(edit.place.span.range(), &edit.text);
    }
    text
}

pub(crate) fn diagnostics(files: &[(&str, &str)], options: &CheckOptions) -> Vec<Diagnostic> {
    let memory = files.iter().fold(Memory::default(), |all, (path, text)| all.with(path, *text));
    let projects: Vec<_> = files.iter().map(|(path, _)| memory.project(path)).collect();
    synsema_compiler::check(&projects, options)
}

fn draw(diagnostic: &Diagnostic) -> String {
    let severity = format!("{:?}", diagnostic.severity).to_lowercase();
    let mut lines = vec![format!("{severity}[{}]: {}", diagnostic.rule.name, diagnostic.message)];
    lines.push(draw_label(&diagnostic.primary, "^"));
    lines.extend(diagnostic.secondary.iter().map(|label| draw_label(label, "-")));
    lines.extend(diagnostic.help.iter().map(|help| format!("  help: {help}")));
    for fix in &diagnostic.fixes {
        let edits: Vec<_> = fix.edits.iter().map(draw_edit).collect();
        lines.push(format!("  fix ({:?}): {}: {}", fix.safety, fix.title, edits.join(", ")));
    }
    lines.join("\n")
}

fn draw_label(Label { place, remark, .. }: &Label, mark: &str) -> String {
    let start = place.start();
    let text = place.source.text();
    let line = text.lines().nth(start.line as usize - 1).unwrap_or_default();
    let marked = text.get(place.span.range()).and_then(|it| it.lines().next()).unwrap_or_default();
    let margin = format!("  {}:{} | ", place.path, start.line);
    let indent = " ".repeat(margin.chars().count() + start.column as usize - 1);
    let marks = mark.repeat(marked.chars().count().max(1));
    format!("{margin}{line}\n{indent}{marks} {}", remark.unwrap_or_default()).trim_end().to_owned()
}

fn draw_edit(Edit { place, text, .. }: &Edit) -> String {
    let old = place.source.text().get(place.span.range()).unwrap_or_default();
    format!("line {} {old:?} -> {text:?}", place.start().line)
}
