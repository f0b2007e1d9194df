//! Names that nothing binds.

use synsema_bytecode::catalog::{Builtin, elsewhere};
use synsema_grammar::ast::{ExprId, ExprKind, Node, Span};

use super::walk::Walk;
use super::{Finding, unsupported};
use crate::Safety;
use crate::resolve::{CONSTANTS, FunctionId, bound_name};

rule! {
    /// A name, export or variant that does not exist where it is used.
    ///
    /// Names are looked up when a line runs, so the mistake would otherwise wait for the first call
    /// that takes that branch. Nothing is reported in the argument of `assert_error`, or inside a
    /// construct that does not run here. `test_ctx` and the other `test_` builtins exist only in a
    /// `test` block, and in the tasks that only tests call.
    ///
    /// ```synsema,wrong
    /// print(len(["rye", "spelt"]))
    /// ```
    ///
    /// ```synsema,right
    /// print(length(["rye", "spelt"]))
    /// ```
    UNKNOWN_NAME = "unknown-name", program: Error, tool: Error
}

impl<'a> Walk<'a> {
    pub(super) fn unbound_name(&mut self, id: ExprId, name: &str, parent: Option<Node>) {
        let span = self.tree[id].span;
        if let Some(builtin) = elsewhere::lookup(name) {
            return self.findings.push(unsupported::builtin(builtin, span));
        }
        if !self.is_judged() {
            return;
        }
        let finding = Finding::new(&UNKNOWN_NAME, span, format!("`{name}` is not defined"));
        let finding = if self.is_map_key(id, parent) {
            finding
                .help("a bare key is read as a variable; put it in quotes")
                .rewrite(Safety::Guess, &format!("\"{name}\""))
        } else if let Some(definition) = self.out_of_reach(name) {
            finding
                .secondary(definition, "this does not reach it")
                .help("a name exists from the line that binds it to the end of its scope")
        } else if let Some(ours) = our_word_for(name) {
            finding.suggest(Some(ours))
        } else if let Some(advice) = advice_on(name) {
            finding.help(advice)
        } else if let Some(nearest) = self.nearest_name(name) {
            finding.suggest(Some(nearest))
        } else {
            finding.help(format!("define it first, as in `let {name} be …`"))
        };
        self.findings.push(finding);
    }

    fn is_map_key(&self, id: ExprId, parent: Option<Node>) -> bool {
        let Some(Node::Expr(parent)) = parent else { return false };
        let ExprKind::Map(entries) = &self.tree[parent].kind else { return false };
        entries.binary_search_by_key(&self.tree[id].span, |&(key, _)| self.tree[key].span).is_ok()
    }

    /// A definition of this very name, which comes too late or in another scope.
    fn out_of_reach(&mut self, name: &str) -> Option<Span> {
        if !self.binds(name) || !self.guesses.take() {
            return None;
        }
        let mut namesakes = self.names.variables().filter(|(_, it)| *it.name == *name);
        namesakes.find_map(|(id, _)| Some(bound_name(self.definition(id)?)?.0.span))
    }

    fn nearest_name(&mut self, name: &str) -> Option<&'a str> {
        let function = self.around.function.unwrap_or(FunctionId::TOP_LEVEL);
        let variables = self.names.variables().map(|(_, variable)| variable);
        let near = variables.filter(|it| it.is_file_level || it.owner == function);
        let builtins = Builtin::all().map(Builtin::entry).filter(|it| it.replaced_by.is_none());
        let candidates = near
            .map(|variable| &*variable.name)
            .filter(|&candidate| candidate != name)
            .chain(builtins.map(|entry| entry.name))
            .chain(CONSTANTS.iter().map(|&(constant, _)| constant));
        self.guesses.nearest(name, candidates)
    }
}

/// The word that stands where Python or JavaScript has this one.
fn our_word_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "len" => "length",
        "str" | "String" => "text",
        "Number" | "parseFloat" => "number",
        "parseInt" => "int",
        "None" | "null" | "nil" | "undefined" | "pass" => "nothing",
        "True" => "true",
        "False" => "false",
        "typeof" => "type_of",
        "sorted" => "sort",
        "reversed" => "reverse",
        "push" => "append",
        "strip" => "trim",
        "input" => "read_line",
        "break" => "stop",
        "return" => "give",
        "throw" => "raise",
        _ => return None,
    })
}

/// What to write for a habit that takes more than another word.
fn advice_on(name: &str) -> Option<&'static str> {
    Some(match name {
        "console" => "write `print(value)`",
        "JSON" | "json" => "call `json_encode` or `json_decode`",
        "Math" | "math" => "call `sqrt`, `floor` and the like by their own names",
        "os" | "process" => "read a variable with `env(name)`",
        "requests" => "call `http_get(url)` or `http_post(url, body)`",
        "open" => "call `read_file(path)` or `write_file(path, content)`",
        "map" => "write `apply(items, (x) => …)`",
        "filter" => "write `where(items, (x) => …)`",
        "isinstance" => "compare `type_of(value)` with the name of a type",
        "continue" => "put the rest of the loop's body under a `when`",
        _ => return None,
    })
}
