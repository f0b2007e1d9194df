//! What follows the dot after a module or an enum, whose members are all known.

use std::sync::OnceLock;

use foldhash::HashMap;
use synsema_grammar::ast::{ExprId, ExprKind, Name, Node, StmtId, StmtKind};

use super::Finding;
use super::suggest::Guesses;
use super::unknown_name::UNKNOWN_NAME;
use super::walk::Walk;
use super::wrong_arguments::{DEFINED_HERE, Signature};
use crate::resolve::{Resolution, VariableId, bound_name};
use crate::{Diagnostic, Project, ProjectFile};

/// What a file offers to its importers, and what it asks of its modules.
#[derive(Default)]
pub(super) struct Members {
    /// Its file-level variables, exported or not.
    /// Its file-level variables, once an importer has asked for one.
    defined: OnceLock<HashMap<Box<str>, VariableId>>,
    wanted: Vec<Wanted>,
}

/// One `module.name`.
struct Wanted {
    import: StmtId,
    name: Name,
    /// The call of which it is the callee.
    call: Option<ExprId>,
}

impl Members {
    fn defined(&self, names: &Resolution) -> &HashMap<Box<str>, VariableId> {
        self.defined.get_or_init(|| {
            let file_level = names.variables().filter(|(_, variable)| variable.is_file_level);
            file_level.map(|(id, variable)| (variable.name.clone(), id)).collect()
        })
    }
}

impl Walk<'_> {
    pub(super) fn member(
        &mut self,
        id: ExprId,
        object: ExprId,
        field: &Name,
        parent: Option<Node>,
    ) {
        let Some(definition) = self.only_definition(object) else { return };
        let call = match parent {
            Some(Node::Expr(call)) if !self.names.is_variant_pattern(call) => {
                matches!(self.tree[call].kind, ExprKind::Call { callee, .. } if callee == id)
                    .then_some(call)
            }
            _ => None,
        };
        match &self.tree[definition].kind {
            StmtKind::Use { .. } if self.is_judged() => {
                self.members.wanted.push(Wanted { import: definition, name: field.clone(), call });
            }
            StmtKind::Enum { name, variants, .. } if &*field.text != "__enum" => {
                let finding = match variants.iter().rfind(|it| it.name.text == field.text) {
                    Some(variant) => call
                        .and_then(|call| Signature::of_variant(variant)?.judge(self.tree, call))
                        .map(|finding| finding.secondary(variant.name.span, DEFINED_HERE)),
                    None => {
                        let message = format!("`{}` has no variant `{}`", name.text, field.text);
                        let names = variants.iter().map(|variant| &*variant.name.text);
                        let finding = Finding::new(&UNKNOWN_NAME, field.span, message)
                            .secondary(name.span, DEFINED_HERE)
                            .help("name one of its variants");
                        Some(finding.suggest(self.guesses.nearest(&field.text, names)))
                    }
                };
                finding.into_iter().for_each(|finding| self.report(finding));
            }
            _ => {}
        }
    }
}

/// The faults in what a file asks of its modules.
pub(super) fn across_modules<'a>(
    project: &'a Project,
    file: &'a ProjectFile,
) -> impl Iterator<Item = Diagnostic> {
    let mut guesses = Guesses::default();
    file.source().lints().members.wanted.iter().filter_map(move |wanted| {
        let module = project.files().get(file.import(wanted.import)?)?;
        module.source().faults().is_empty().then(|| wanted.judge(file, module, &mut guesses))?
    })
}

impl Wanted {
    fn judge(
        &self,
        file: &ProjectFile,
        module: &ProjectFile,
        guesses: &mut Guesses,
    ) -> Option<Diagnostic> {
        let names = module.resolution();
        let defined = module.source().lints().members.defined(names);
        let not_exported = || {
            let message = format!("`{}` does not export `{}`", module.path(), self.name.text);
            Finding::new(&UNKNOWN_NAME, self.name.span, message)
        };
        let Some(variable) = defined.get(&self.name.text).map(|&id| &names[id]) else {
            let exports = defined.iter().filter(|&(_, &id)| names[id].is_exported);
            let nearest = guesses.nearest(&self.name.text, exports.map(|(name, _)| &**name));
            let finding = not_exported().help("define it there, with `export` before it");
            return Some(finding.suggest(nearest).in_file(file));
        };
        let definition = &module.tree()[variable.definition?].kind;
        let finding = if !variable.is_exported {
            not_exported().help("write `export` before its definition")
        } else if variable.is_rebound {
            return None;
        } else {
            Signature::of_definition(module.tree(), definition)?.judge(file.tree(), self.call?)?
        };
        let place = module.place(bound_name(definition)?.0.span);
        Some(finding.in_file(file).secondary(place, DEFINED_HERE))
    }
}
