//! The rules of `serve` blocks and their clauses.

use crate::SyntaxError;
use crate::ast::{Elsewhere, Span, StmtKind, Tree};
use crate::builder::Builder;

impl Builder<'_> {
    pub(crate) fn check_clause(&mut self, clause: &Elsewhere) {
        let checked = match clause.keyword {
            "serve" => serve(&self.tree, clause),
            "route" => route(&self.tree, clause),
            "routes" => routes(&self.tree, clause),
            "static" => {
                let words = clause.words.iter().map(|word| (&*word.text, word.span));
                at_most_once(["cache", "fallback"], words, clause)
            }
            "rate_limit" => rate_limit(clause),
            _ => Ok(()),
        };
        self.errors.extend(checked.err());
    }
}

type Checked = Result<(), SyntaxError>;

fn serve(tree: &Tree, serve: &Elsewhere) -> Checked {
    at_most_once(["timeout", "bind"], keywords(tree, serve), serve)?;
    let guarded = clauses(tree, serve).find(|c| c.keyword == "route" && !c.words.is_empty());
    match guarded {
        Some(route) if find(tree, serve, "auth").is_none() => {
            let message = "this route requires auth, and its `serve` block has no `auth with`";
            Err(SyntaxError::new(route.keyword_span, message)
                .help("add `auth with` and the task that checks a token"))
        }
        _ => Ok(()),
    }
}

fn route(tree: &Tree, route: &Elsewhere) -> Checked {
    let Some(label) = &route.label else { return Ok(()) };
    let method = route_method(&label.value).map_err(|message| {
        SyntaxError::new(label.span, message).help("write it like \"GET /orders/:id/*rest\"")
    })?;
    at_most_once(["timeout", "private"], keywords(tree, route), route)?;
    let Some(socket) = find(tree, route, "socket") else { return Ok(()) };
    if find(tree, route, "stream").is_some() {
        return Err(SyntaxError::new(socket, "a route cannot have both `stream` and `socket`"));
    }
    if !method.eq_ignore_ascii_case("GET") {
        return Err(SyntaxError::new(socket, "only a GET route can have a `socket`"));
    }
    Ok(())
}

/// The method of a route's text, once the whole text is found sound.
fn route_method(text: &str) -> Result<&str, &'static str> {
    let (method, path) = text
        .trim()
        .split_once(char::is_whitespace)
        .filter(|(method, _)| method.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .ok_or("a route needs a method and a path")?;
    let path = path.trim_start().strip_prefix('/').ok_or("a route's path must start with `/`")?;
    let mut segments = path.split('/').filter(|segment| !segment.is_empty());
    match segments.find(|segment| segment.starts_with('*')) {
        Some("*") => Err("a `*` segment needs a name"),
        Some(_) if segments.next().is_some() => Err("a `*` segment must be the last of its path"),
        _ => Ok(method),
    }
}

fn routes(tree: &Tree, group: &Elsewhere) -> Checked {
    // An empty body is one whose every line has an error already.
    if group.body.is_empty() || find(tree, group, "route").is_some() {
        return Ok(());
    }
    Err(SyntaxError::new(group.keyword_span, "`routes` needs at least one route"))
}

fn rate_limit(limit: &Elsewhere) -> Checked {
    match (limit.operands.first(), limit.words.first()) {
        (Some(_), Some(window)) if !matches!(&*window.text, "second" | "minute" | "hour") => {
            let message = "the window of a `rate_limit` is `second`, `minute` or `hour`";
            Err(SyntaxError::new(window.span, message))
        }
        _ => Ok(()),
    }
}

fn at_most_once<'a>(
    limited: [&str; 2],
    found: impl Iterator<Item = (&'a str, Span)> + Clone,
    owner: &Elsewhere,
) -> Checked {
    for word in limited {
        if let Some((_, span)) = found.clone().filter(|&(found, _)| found == word).nth(1) {
            let message = format!("a `{}` can have only one `{word}`", owner.keyword);
            return Err(SyntaxError::new(span, message));
        }
    }
    Ok(())
}

fn find(tree: &Tree, owner: &Elsewhere, keyword: &str) -> Option<Span> {
    keywords(tree, owner).find(|&(found, _)| found == keyword).map(|(_, span)| span)
}

fn keywords<'a>(
    tree: &'a Tree,
    owner: &'a Elsewhere,
) -> impl Iterator<Item = (&'a str, Span)> + Clone {
    clauses(tree, owner).map(|clause| (clause.keyword, clause.keyword_span))
}

fn clauses<'a>(
    tree: &'a Tree,
    owner: &'a Elsewhere,
) -> impl Iterator<Item = &'a Elsewhere> + Clone {
    owner.body.iter().filter_map(|&id| match &tree[id].kind {
        StmtKind::Elsewhere { construct, .. } => Some(&**construct),
        _ => None,
    })
}
