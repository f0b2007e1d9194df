//! A tool's parameters and result, from its signature and its tags together.

use foldhash::HashMap;
use serde_json::Value;
use synsema_grammar::ast::{self, ExprId, ExprKind, Number, Span, StmtId, Tree};

use super::inlining::{Inliner, InliningError};
use super::tags::{Subject, Tag};
use super::types::Type;
use crate::outline::literal;
use crate::{Project, SourceFile};

/// What a tool takes and gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Interface {
    /// In the order of the signature.
    pub parameters: Vec<Parameter>,
    /// What its `@gives` says, if that has a type.
    pub result: Option<ResultType>,
    /// The tool's task.
    pub(crate) statement: StmtId,
    pub(crate) faults: Vec<TagFault>,
}

/// One parameter of an [`Interface`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// The name of its argument.
    pub name: String,
    /// [`Type::Any`] if nothing gives it a type.
    pub ty: Type,
    /// What gives it that type.
    pub source: TypeSource,
    /// Whether it has a default.
    pub is_optional: bool,
    pub(super) description: Option<String>,
    /// Its default, if that is a literal other than `nothing`.
    pub(super) default: Option<Value>,
    pub(crate) span: Span,
}

/// Where a parameter's type comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeSource {
    /// A tag or the signature. An argument must fit it.
    Declared,
    /// The default. An argument that does not fit is passed all the same.
    Default,
    /// Nowhere.
    Missing,
}

/// What a tool says that it gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResultType {
    /// The type of every result.
    pub ty: Type,
    pub(super) description: Option<String>,
}

/// Why a tag enforces nothing.
#[derive(Debug)]
pub(crate) struct TagFault {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: &'static str,
}

impl Interface {
    /// The interface of the exported task that is named like the entry file, if there is one.
    pub(crate) fn of(project: &Project) -> Option<Self> {
        let source = project.entry().source();
        // Of two tasks with one name, the later is the one that a host calls.
        let tagged = source.tagged_tasks().iter().rfind(|tagged| {
            tagged.task(source).is_some_and(|task| *task.name.text == *project.name())
        })?;
        let task = tagged.task(source)?;

        let mut builder = Builder { source, inliner: Inliner::new(project), faults: Vec::new() };
        let mut tags_by_name: HashMap<_, Option<&Tag>> =
            task.parameters.iter().map(|parameter| (&parameter.name.text, None)).collect();
        let mut result_tag = None;
        for tag in &tagged.tags {
            let place = match &tag.subject {
                Subject::Parameter(name) => tags_by_name.get_mut(&name.text),
                Subject::Result => Some(&mut result_tag),
            };
            builder.assign(tag, place);
        }

        let mut parameters = Vec::new();
        for parameter in &task.parameters {
            let tag = tags_by_name.get(&parameter.name.text).copied().flatten();
            parameters.push(builder.parameter(parameter, tag));
        }
        let result = result_tag.and_then(|tag| builder.result(tag));
        Some(Self { parameters, result, statement: tagged.statement, faults: builder.faults })
    }
}

struct Builder<'a> {
    source: &'a SourceFile,
    inliner: Inliner<'a>,
    faults: Vec<TagFault>,
}

/// What one tag says.
#[derive(Default)]
struct Meaning {
    ty: Option<Type>,
    description: Option<String>,
}

impl Builder<'_> {
    /// Puts a tag in its subject's place, if there is such a place and it is free.
    fn assign<'t>(&mut self, tag: &'t Tag, place: Option<&mut Option<&'t Tag>>) {
        const NAME_HELP: &str = "write the name of one of the task's parameters after `@param`";
        match (place, &tag.subject) {
            (Some(place @ None), _) => *place = Some(tag),
            (Some(Some(_)), _) => {
                self.fault(tag.keyword, "an earlier tag describes the same thing", "keep only one");
            }
            (None, Subject::Parameter(name)) if !name.text.is_empty() => {
                let message = format!("the task has no parameter `{}`", name.text);
                self.fault(name.span, message, NAME_HELP);
            }
            (None, _) => self.fault(tag.keyword, "the tag names no parameter", NAME_HELP),
        }
    }

    fn parameter(&mut self, written: &ast::Parameter, tag: Option<&Tag>) -> Parameter {
        let tree = self.source.tree();
        let mut meaning = tag.map(|tag| self.read(tag)).unwrap_or_default();
        if let (Some(tag), Some(ty)) = (tag, &meaning.ty)
            && let Some(message) = contradiction(tree, written, ty)
        {
            self.fault(
                tag.type_span,
                message,
                "change the tag or the signature, so that they agree",
            );
            meaning.ty = None;
        }

        let declared = meaning.ty.or_else(|| type_in_signature(written));
        let of_default = written.default.and_then(|default| type_of_default(tree, default));
        let (ty, source) = match (declared, of_default) {
            (Some(ty), _) => (ty, TypeSource::Declared),
            (None, Some(ty)) => (ty, TypeSource::Default),
            (None, None) => (Type::Any, TypeSource::Missing),
        };
        let default = written.default.and_then(|default| literal::json(tree, default));
        Parameter {
            name: written.name.text.to_string(),
            ty,
            source,
            is_optional: written.default.is_some(),
            description: meaning.description,
            default: default.filter(|default| !default.is_null()),
            span: written.name.span,
        }
    }

    fn result(&mut self, tag: &Tag) -> Option<ResultType> {
        let meaning = self.read(tag);
        Some(ResultType { ty: meaning.ty?, description: meaning.description })
    }

    fn read(&mut self, tag: &Tag) -> Meaning {
        const TYPE_HELP: &str =
            "write a type such as `text` or `integer(1..9)`, and two spaces before the description";
        const RECORD_HELP: &str = "change the `type`, or write `map` for a value of any shape";
        let message = match tag.notation.as_ref().map(|notation| self.inliner.inline(notation)) {
            Ok(Ok(ty)) => {
                return Meaning { ty: Some(ty), description: self.join(&tag.description) };
            }
            Ok(Err(error @ InliningError::Unknown(_))) => error.to_string(),
            Ok(Err(error)) => {
                self.fault(tag.type_span, error.to_string(), RECORD_HELP);
                return Meaning { ty: None, description: self.join(&tag.description) };
            }
            Err(error) => error.to_string(),
        };

        // What stands in the place of the type is the start of the description.
        let is_blank = tag.type_span.range().is_empty();
        self.fault(if is_blank { tag.keyword } else { tag.type_span }, message, TYPE_HELP);
        let whole = [&[tag.type_span], tag.description.as_slice()].concat();
        Meaning { ty: None, description: self.join(&whole) }
    }

    fn join(&self, pieces: &[Span]) -> Option<String> {
        let texts = pieces.iter().map(|&piece| self.source.excerpt(piece));
        let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        if texts.is_empty() { None } else { Some(texts.join(" ")) }
    }

    fn fault(&mut self, span: Span, message: impl Into<String>, help: &'static str) {
        self.faults.push(TagFault { span, message: message.into(), help });
    }
}

/// How a tag's type disagrees with its parameter, if it does.
fn contradiction(tree: &Tree, parameter: &ast::Parameter, tagged: &Type) -> Option<String> {
    let name = &parameter.name.text;
    if let Some(declared) = type_in_signature(parameter)
        && declared != tagged.widened()
    {
        return Some(format!("the signature says that `{name}` is of type `{declared}`"));
    }

    let default = parameter.default?;
    match literal::json(tree, default) {
        // `nothing` is how a task tells that an argument was left out.
        Some(Value::Null) => None,
        Some(value) => {
            let mismatch = tagged.check(name, &value.to_string()).err()?;
            Some(format!("the default does not fit the tag: {mismatch}"))
        }
        None => {
            let found = type_of_default(tree, default)?;
            if *tagged == Type::Any || found == tagged.widened() {
                return None;
            }
            Some(format!("the default of `{name}` is of type `{found}`"))
        }
    }
}

fn type_in_signature(parameter: &ast::Parameter) -> Option<Type> {
    Type::of_word(&parameter.declared_type.as_ref()?.text)
}

/// The type that Lampson reads from a default. A decimal has none, since it may be meant to arrive as a text.
fn type_of_default(tree: &Tree, default: ExprId) -> Option<Type> {
    let is_plain_number = |id: ExprId| matches!(&tree[id].kind, ExprKind::Number(number) if !matches!(number, Number::Decimal(_)));
    Type::of_word(match tree[default].kind {
        ExprKind::Bool(_) => "bool",
        ExprKind::Text(_) => "text",
        ExprKind::Number(_) if is_plain_number(default) => "number",
        ExprKind::Negate(operand) if is_plain_number(operand) => "number",
        ExprKind::List(_) => "list",
        ExprKind::Map(_) => "map",
        _ => return None,
    })
}
