//! From a name to its definition, through modules, enums and the variables that stand for them.

use foldhash::HashMap;
use synsema_grammar::ast::{ExprId, ExprKind, Span, StmtId, StmtKind};

use crate::Project;
use crate::resolve::VariableId;

/// How many dots and `let`s one lookup follows. Variables can stand for each other in a circle.
const MAX_STEPS: u32 = 64;

/// What sort of thing a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the language's own word")]
pub enum NameKind {
    Module,
    Task,
    Parameter,
    Variable,
    Type,
    Field,
    Enum,
    Variant,
    Test,
    Builtin,
    Constant,
    Capability,
}

impl NameKind {
    /// The kind of the name that a statement binds.
    pub(super) fn bound_by(statement: &StmtKind) -> Self {
        match statement {
            StmtKind::Use { .. } => Self::Module,
            StmtKind::Task(_) => Self::Task,
            StmtKind::Type { .. } => Self::Type,
            StmtKind::Enum { .. } => Self::Enum,
            _ => Self::Variable,
        }
    }
}

/// The place where a name is first bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Definition {
    /// An index into the project's files.
    pub(super) file: usize,
    pub(super) span: Span,
    pub(super) kind: NameKind,
    /// The statement that binds it; for a variant or a field, its `enum` or `type`.
    pub(super) statement: Option<StmtId>,
    /// Variants and fields are not variables.
    pub(super) variable: Option<VariableId>,
}

impl Definition {
    pub(super) fn name(self, project: &Project) -> &str {
        let file = project.file(self.file);
        self.variable.map_or(file.source().excerpt(self.span), |id| &file.resolution()[id].name)
    }

    /// Whether no other file has a way to name it. A named argument names a parameter.
    pub(super) fn is_local(self, project: &Project) -> bool {
        let names = project.file(self.file).resolution();
        self.variable.is_some_and(|id| !names[id].is_file_level && !names[id].is_parameter)
    }
}

/// Finds definitions in one project.
pub(super) struct Lookup<'p> {
    project: &'p Project,
    /// The file-level variables of each module that was asked for one.
    members: HashMap<usize, HashMap<&'p str, VariableId>>,
    steps_left: u32,
}

impl<'p> Lookup<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        Self { project, members: HashMap::default(), steps_left: 0 }
    }

    pub(super) fn variable(&self, file: usize, id: VariableId) -> Definition {
        let source = self.project.file(file);
        let variable = &source.resolution()[id];
        let kind = match variable.definition {
            Some(statement) => NameKind::bound_by(&source.tree()[statement].kind),
            None if variable.is_parameter => NameKind::Parameter,
            None => NameKind::Variable,
        };
        let span = variable.span;
        let statement = variable.definition;
        Definition { file, span, kind, statement, variable: Some(id) }
    }

    /// The definition of a name, or of what follows the dot after a module or an enum.
    pub(super) fn expression(&mut self, file: usize, id: ExprId) -> Option<Definition> {
        self.steps_left = MAX_STEPS;
        self.written(file, id)
    }

    /// Like [`Self::expression`], but looks through a `let` that only gives another name to it.
    pub(super) fn origin(&mut self, file: usize, id: ExprId) -> Option<Definition> {
        self.steps_left = MAX_STEPS;
        self.behind(file, id)
    }

    /// The parameter that a named argument of `callee` fills.
    pub(super) fn parameter(
        &mut self,
        file: usize,
        callee: ExprId,
        name: &str,
    ) -> Option<Definition> {
        let callee = self.origin(file, callee)?;
        let source = self.project.file(callee.file);
        let parameter = match self.statement(callee)? {
            StmtKind::Task(task) => {
                task.parameters.iter().map(|it| &it.name).find(|it| &*it.text == name)
            }
            StmtKind::Let { value, .. } => match &source.tree()[*value].kind {
                ExprKind::Lambda { parameters, .. } => {
                    parameters.iter().find(|it| &*it.text == name)
                }
                _ => None,
            },
            _ => None,
        };
        Some(self.variable(callee.file, source.resolution().binding(parameter?.span)?))
    }

    pub(super) fn statement(&self, definition: Definition) -> Option<&'p StmtKind> {
        Some(&self.project.file(definition.file).tree()[definition.statement?].kind)
    }

    fn written(&mut self, file: usize, id: ExprId) -> Option<Definition> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let source = self.project.file(file);
        if let ExprKind::Member { object, field } = &source.tree()[id].kind {
            let owner = self.behind(file, *object)?;
            return self.member(owner, &field.text);
        }
        Some(self.variable(file, source.resolution().reference(id)?.variables().next()?))
    }

    fn behind(&mut self, file: usize, id: ExprId) -> Option<Definition> {
        let found = self.written(file, id)?;
        let names = self.project.file(found.file).resolution();
        match (self.statement(found), found.variable) {
            (Some(StmtKind::Let { value, .. }), Some(variable)) if !names[variable].is_rebound => {
                self.behind(found.file, *value).or(Some(found))
            }
            _ => Some(found),
        }
    }

    /// A name that a module forgot to export is found too: that is where it has to be mended.
    fn member(&mut self, owner: Definition, name: &str) -> Option<Definition> {
        match (owner.kind, self.statement(owner)?) {
            (NameKind::Module, _) => {
                let module = self.project.file(owner.file).import(owner.statement?)?;
                let names = self.project.file(module).resolution();
                let members = self.members.entry(module).or_insert_with(|| {
                    let file_level = names.variables().filter(|(_, it)| it.is_file_level);
                    file_level.map(|(id, variable)| (&*variable.name, id)).collect()
                });
                let id = *members.get(name)?;
                Some(self.variable(module, id))
            }
            (NameKind::Enum, StmtKind::Enum { variants, .. }) => {
                let span = variants.iter().rfind(|it| &*it.name.text == name)?.name.span;
                Some(Definition { span, kind: NameKind::Variant, variable: None, ..owner })
            }
            _ => None,
        }
    }
}
