//! The editor's help inside `@param` and `@gives` tags.

use synsema_grammar::Lexeme;
use synsema_grammar::ast::{Span, StmtKind, Task};
use synsema_grammar::line_ends;

use super::{Completion, NameKind};
use crate::check::Kind;
use crate::schema::{GIVES, PARAM, Subject, TaggedTask, Type, TypeSource};
use crate::{CheckOptions, Project, SourceFile};

/// The name of each parameter of a tool that has no type from a tag, the signature or a default.
#[doc(hidden)]
pub fn untyped_parameters<'a>(
    project: &'a Project,
    options: &CheckOptions,
) -> Vec<(Span, &'a str)> {
    if Kind::of(project.entry(), options) != Kind::Tool {
        return Vec::new();
    }
    let parameters = project.interface().into_iter().flat_map(|interface| &interface.parameters);
    let untyped = parameters.filter(|parameter| parameter.source == TypeSource::Missing);
    untyped.map(|parameter| (parameter.span, parameter.name.as_str())).collect()
}

/// The keywords, texts and numbers of every tag in a file.
pub(super) fn lexemes(source: &SourceFile) -> Vec<(Span, Lexeme)> {
    let mut found = Vec::new();
    for tag in source.tagged_tasks().iter().flat_map(|tagged| &tagged.tags) {
        found.push((tag.keyword, Lexeme::Keyword));
        if let Ok(notation) = &tag.notation {
            found.extend(&notation.lexemes);
        }
    }
    found
}

/// As [`completions`](super::completions), if `offset` is in a tag and before its description.
pub(super) fn completions(project: &Project, offset: u32) -> Option<(Span, Vec<Completion>)> {
    let source = project.entry().source();
    let holds_cursor = |it: &&TaggedTask| (it.comments.start..it.comments.end).contains(&offset);
    let tagged = source.tagged_tasks().iter().find(holds_cursor)?;
    let before = source.excerpt(Span { start: tagged.comments.start, end: offset });
    let line = before.rsplit(line_ends::CHARACTERS).next()?;
    let comment = line.trim_start().strip_prefix("--")?.trim_start();

    let settled = comment.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
    let mut typed = Span { start: offset - (comment.len() - settled.len()) as u32, end: offset };
    let found = match settled.split_once(char::is_whitespace) {
        None if settled == "@" => {
            typed.start -= 1;
            vec![Completion::new(PARAM, None), Completion::new(GIVES, None)]
        }
        Some((PARAM, rest)) => match rest.trim_start().split_once(char::is_whitespace) {
            Some((_name, start_of_type)) => types(project, start_of_type.trim_start())?,
            None => parameters_without_tag(tagged, tagged.task(source)?, offset),
        },
        Some((GIVES, start_of_type)) => types(project, start_of_type.trim_start())?,
        _ => return None,
    };
    Some((typed, found))
}

/// The tag that is being written does not count.
fn parameters_without_tag(tagged: &TaggedTask, task: &Task, offset: u32) -> Vec<Completion> {
    let mut taken = foldhash::HashSet::default();
    for tag in &tagged.tags {
        if let Subject::Parameter(name) = &tag.subject
            && !(name.span.start..=name.span.end).contains(&offset)
        {
            taken.insert(&name.text);
        }
    }
    let names = task.parameters.iter().map(|parameter| &parameter.name.text);
    let free = names.filter(|name| !taken.contains(name));
    free.map(|name| Completion::new(name, NameKind::Parameter)).collect()
}

/// What can follow the start of a type.
fn types(project: &Project, start: &str) -> Option<Vec<Completion>> {
    // Two spaces have ended the type, and this is the description.
    if start.contains("  ") || start.contains('\t') {
        return None;
    }
    let entry = project.entry();
    let last_word = start.split_whitespace().next_back().unwrap_or("of");
    if let Some(alias) = last_word.strip_suffix('.') {
        let module = entry.import(entry.source().type_scope().module_named(alias)?)?;
        let exports = project.file(module).source().top_level().filter_map(|it| match &it.kind {
            StmtKind::Type { name, exported: true, .. } => Some(&name.text),
            _ => None,
        });
        return Some(exports.map(|name| Completion::new(name, NameKind::Type)).collect());
    }
    if last_word == "list" || last_word.starts_with("list(") && last_word.ends_with(')') {
        return Some(vec![Completion::new("of", None)]);
    }
    if last_word != "of" {
        return None;
    }

    let mut found = Vec::from(Type::WORDS.map(|word| Completion::new(word, None)));
    for statement in entry.source().top_level() {
        match &statement.kind {
            StmtKind::Type { name, .. } => found.push(Completion::new(&name.text, NameKind::Type)),
            StmtKind::Use { alias, .. } => {
                found.push(Completion::new(&alias.text, NameKind::Module))
            }
            _ => {}
        }
    }
    Some(found)
}
