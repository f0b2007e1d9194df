//! The top-level declarations of an outline.

use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;
use synsema_grammar::ast::{Elsewhere, ExprId, ExprKind, Name, Node, StmtId, StmtKind, Task, Tree};

use super::parameters::{Parameter, input_schema};
use super::{line_of, literal};
use crate::SourceFile;

#[derive(Debug, Serialize)]
pub(super) struct Symbol<'a> {
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) line: u32,
    end_line: u32,
    #[serde(flatten)]
    details: Details<'a>,
}

/// The keys that depend on the kind. Scripts expect `returns` and `initial_state`, which are null
/// because the language has no way to write either.
#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Details<'a> {
    Task {
        params: Vec<&'a str>,
        parameters: Vec<Parameter<'a>>,
        input_schema: Value,
        returns: (),
        exported: bool,
        calls: Vec<String>,
        templates: Vec<String>,
    },
    Let {
        exported: bool,
    },
    Type {
        fields: Vec<&'a str>,
        exported: bool,
    },
    Enum {
        variants: Vec<&'a str>,
        exported: bool,
    },
    Agent {
        initial_state: (),
        exported: bool,
        calls: Vec<String>,
    },
    Serve {
        routes: usize,
        mounts: usize,
        hosts: Vec<String>,
        r#static: Vec<String>,
        auth_with: Option<String>,
    },
    Route {
        auth: bool,
        stream: bool,
        socket: bool,
        proxy: bool,
        host: Option<String>,
        calls: Vec<String>,
        templates: Vec<String>,
    },
    None {},
}

/// Adds the symbols that one top-level statement declares.
pub(super) fn declare<'a>(source: &'a SourceFile, id: StmtId, symbols: &mut Vec<Symbol<'a>>) {
    let tree = source.tree();
    let (kind, name, details): (_, &str, _) = match &tree[id].kind {
        StmtKind::Task(task) => ("task", &task.name.text, task_details(source, task)),
        &StmtKind::Let { ref name, exported, .. } => ("let", &name.text, Details::Let { exported }),
        &StmtKind::Type { ref name, ref fields, exported } => {
            let fields = words(fields.iter().map(|(field, _)| field));
            ("type", &name.text, Details::Type { fields, exported })
        }
        &StmtKind::Enum { ref name, ref variants, exported } => {
            let variants = words(variants.iter().map(|variant| &variant.name));
            ("enum", &name.text, Details::Enum { variants, exported })
        }
        StmtKind::Test { name, .. } => ("test", &name.value, Details::None {}),
        StmtKind::Invariant { label, .. } => {
            ("invariant", label.as_ref().map_or("", |label| &label.value), Details::None {})
        }
        &StmtKind::Elsewhere { ref construct, exported } => match &**construct {
            Elsewhere { keyword: "agent", binds: Some(name), body, .. } => {
                let calls = calls(tree, body);
                ("agent", &name.text, Details::Agent { initial_state: (), exported, calls })
            }
            Elsewhere { keyword: "serve", .. } => return serve(source, id, construct, symbols),
            _ => return,
        },
        _ => return,
    };
    symbols.push(Symbol::new(source, id, kind, name.to_owned(), details));
}

impl<'a> Symbol<'a> {
    fn new(
        source: &SourceFile,
        id: StmtId,
        kind: &'static str,
        name: String,
        details: Details<'a>,
    ) -> Self {
        let tree = source.tree();
        let spans = tree.descendants(Node::Stmt(id)).map(|node| match node {
            Node::Stmt(inner) => tree[inner].span,
            Node::Expr(inner) => tree[inner].span,
        });
        let end_line = line_of(source, spans.fold(tree[id].span, Ord::max));
        Self { kind, name, line: line_of(source, tree[id].span), end_line, details }
    }
}

fn task_details<'a>(source: &SourceFile, task: &'a Task) -> Details<'a> {
    let tree = source.tree();
    let parameters: Vec<_> = task.parameters.iter().map(|it| Parameter::new(tree, it)).collect();
    Details::Task {
        params: words(task.parameters.iter().map(|parameter| &parameter.name)),
        input_schema: input_schema(&parameters),
        parameters,
        returns: (),
        exported: task.exported,
        calls: calls(tree, &task.body),
        templates: templates(source, &task.body),
    }
}

/// Adds a `serve` block, and after it its routes, those of its hosts included.
fn serve<'a>(source: &SourceFile, id: StmtId, block: &Elsewhere, symbols: &mut Vec<Symbol<'a>>) {
    let tree = source.tree();
    let operand = |clause: &Elsewhere| {
        let &first = clause.operands.first()?;
        literal::text(source, first).or_else(|| dotted_name(tree, first))
    };
    let own = |keyword| clauses(tree, block, keyword).map(|(_, clause)| clause);

    let mut routes: Vec<_> = clauses(tree, block, "route").map(|it| (it, None)).collect();
    for host in own("host") {
        routes.extend(clauses(tree, host, "route").map(|it| (it, operand(host))));
    }
    routes.sort_by_key(|((id, _), _)| tree[*id].span);

    let details = Details::Serve {
        routes: routes.len(),
        mounts: own("mount").count(),
        hosts: own("host").filter_map(operand).collect(),
        r#static: own("static").filter_map(operand).collect(),
        auth_with: own("auth").find_map(operand),
    };
    let name = operand(block).map_or_else(|| "serve".to_owned(), |port| format!("serve {port}"));
    symbols.push(Symbol::new(source, id, "serve", name, details));
    symbols.extend(routes.into_iter().map(|((id, clause), host)| route(source, id, clause, host)));
}

fn route<'a>(
    source: &SourceFile,
    id: StmtId,
    route: &Elsewhere,
    host: Option<String>,
) -> Symbol<'a> {
    let has = |keyword| clauses(source.tree(), route, keyword).next().is_some();
    let details = Details::Route {
        auth: route.words.iter().any(|word| &*word.text == "auth"),
        stream: has("stream"),
        socket: has("socket"),
        proxy: has("proxy"),
        host,
        calls: calls(source.tree(), &route.body),
        templates: templates(source, &route.body),
    };
    let label = route.label.as_ref().map_or("", |label| label.value.trim());
    let (method, path) = label.split_once(char::is_whitespace).unwrap_or((label, ""));
    let name = format!("{} {}", method.to_uppercase(), path.trim_start());
    Symbol::new(source, id, "route", name, details)
}

fn clauses<'a>(
    tree: &'a Tree,
    block: &'a Elsewhere,
    keyword: &'static str,
) -> impl Iterator<Item = (StmtId, &'a Elsewhere)> {
    block.body.iter().filter_map(move |&id| match &tree[id].kind {
        StmtKind::Elsewhere { construct, .. } if construct.keyword == keyword => {
            Some((id, &**construct))
        }
        _ => None,
    })
}

fn words<'a>(names: impl Iterator<Item = &'a Name>) -> Vec<&'a str> {
    names.map(|name| &*name.text).collect()
}

fn calls(tree: &Tree, body: &[StmtId]) -> Vec<String> {
    once_each(named_calls(tree, body).map(|(name, _)| name))
}

fn templates(source: &SourceFile, body: &[StmtId]) -> Vec<String> {
    let renders = named_calls(source.tree(), body).filter(|(name, _)| name == "render");
    once_each(renders.filter_map(|(_, first)| literal::text(source, first?)))
}

/// Each call of a name, with its first argument. An outer call comes before its arguments.
fn named_calls(tree: &Tree, body: &[StmtId]) -> impl Iterator<Item = (String, Option<ExprId>)> {
    body.iter().flat_map(|&id| tree.descendants(Node::Stmt(id))).filter_map(|node| {
        let Node::Expr(id) = node else { return None };
        let ExprKind::Call { callee, arguments, .. } = &tree[id].kind else { return None };
        Some((dotted_name(tree, *callee)?, arguments.first().map(|argument| argument.value)))
    })
}

/// `name` or `module.name`.
fn dotted_name(tree: &Tree, mut id: ExprId) -> Option<String> {
    let mut parts = Vec::new();
    while let ExprKind::Member { object, field } = &tree[id].kind {
        parts.push(&*field.text);
        id = *object;
    }
    let ExprKind::Name(first) = &tree[id].kind else { return None };
    parts.push(first);
    parts.reverse();
    Some(parts.join("."))
}

fn once_each(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::default();
    names.filter(|name| seen.insert(name.clone())).collect()
}
