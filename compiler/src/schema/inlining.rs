//! From a type as it is written to the type itself, with each `type` that it names written out.
//!
//! Invariant: every field is paid for before it is built. Twenty types that each name the next one
//! twice have a million fields, and are refused after a few thousand.

use foldhash::{HashMap, HashSet};
use synsema_grammar::ast::{Name, StmtId, StmtKind};
use synsema_grammar::line_ends;

use super::notation::{Item, Notation, TypeName};
use super::types::{Field, Type};
use crate::{Project, SourceFile};

/// How many lists and `type`s may lie inside each other.
const MAX_DEPTH: usize = 16;

/// About how large the types of one tool may be as JSON Schema. A model reads them with every request.
const MAX_BYTES: usize = 200_000;

/// What a field adds to a schema beside its name and its description.
const FIELD_BYTES: usize = 40;

/// The top-level names of one file that a tag or a field can use. Of two with one name, the later counts.
#[derive(Debug, Default)]
pub(crate) struct TypeScope {
    types: HashMap<Box<str>, StmtId>,
    modules: HashMap<Box<str>, StmtId>,
}

impl TypeScope {
    pub(crate) fn of(source: &SourceFile) -> Self {
        let mut scope = Self::default();
        for &id in &source.tree().body {
            match &source.tree()[id].kind {
                StmtKind::Type { name, .. } if Type::of_word(&name.text).is_none() => {
                    scope.types.insert(name.text.clone(), id);
                }
                StmtKind::Use { alias, .. } => {
                    scope.modules.insert(alias.text.clone(), id);
                }
                _ => {}
            }
        }
        scope
    }

    /// The `type` statement of this name.
    pub(crate) fn type_named(&self, name: &str) -> Option<StmtId> {
        self.types.get(name).copied()
    }

    /// The `use` statement with this alias.
    pub(crate) fn module_named(&self, alias: &str) -> Option<StmtId> {
        self.modules.get(alias).copied()
    }
}

impl TypeName {
    /// The file and the `type` statement that this name means in a file of the project, exported or not.
    pub(crate) fn find(&self, project: &Project, file: usize) -> Option<(usize, StmtId)> {
        let user = project.file(file);
        let home = match &self.module {
            Some(alias) => user.import(user.source().type_scope().module_named(&alias.text)?)?,
            None => file,
        };
        Some((home, project.file(home).source().type_scope().type_named(&self.name.text)?))
    }
}

/// Why a well-formed type cannot be written out.
#[derive(Debug, thiserror::Error)]
pub(super) enum InliningError {
    #[error("`{0}` is not a type")]
    Unknown(Box<str>),
    #[error("the module does not export `{0}`")]
    NotExported(Box<str>),
    #[error("`{ty}`, the type of the field `{field}`, is not one that a tag can name")]
    UnknownInField { field: Box<str>, ty: Box<str> },
    #[error("`{0}` contains itself")]
    Recursive(Box<str>),
    #[error("the type nests more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("written out, the tool's types would take more than {MAX_BYTES} bytes")]
    TooLarge,
}

type Result<T> = std::result::Result<T, InliningError>;

/// Writes out the types of one tool, within one budget.
pub(super) struct Inliner<'a> {
    project: &'a Project,
    bytes_left: usize,
    /// The `type`s that are being written out, outermost first, each with its file.
    open: Vec<(usize, StmtId)>,
}

impl<'a> Inliner<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, bytes_left: MAX_BYTES, open: Vec::new() }
    }

    /// The type that a tag of the entry file writes. One that is refused leaves the budget to the others.
    pub(super) fn inline(&mut self, notation: &Notation) -> Result<Type> {
        let depth_left =
            MAX_DEPTH.checked_sub(notation.lists.len()).ok_or(InliningError::TooDeep)?;
        let mut ty = match &notation.item {
            Item::Builtin(builtin) => builtin.clone(),
            Item::Named(name) => {
                let mut attempt = Self { open: Vec::new(), ..*self };
                let record = attempt.named(name, depth_left)?;
                self.bytes_left = attempt.bytes_left;
                record
            }
        };
        for bounds in notation.lists.iter().rev() {
            ty = Type::List(Box::new(ty), bounds.clone());
        }
        Ok(ty)
    }

    fn named(&mut self, written: &TypeName, depth_left: usize) -> Result<Type> {
        let name = || written.name.text.clone();
        let (file, id) =
            written.find(self.project, 0).ok_or_else(|| InliningError::Unknown(name()))?;
        let statement = &self.project.file(file).tree()[id].kind;
        if written.module.is_some() && !matches!(statement, StmtKind::Type { exported: true, .. }) {
            return Err(InliningError::NotExported(name()));
        }
        self.record(file, id, depth_left)
    }

    fn record(&mut self, file: usize, id: StmtId, depth_left: usize) -> Result<Type> {
        let StmtKind::Type { name, fields: written, .. } = &self.project.file(file).tree()[id].kind
        else {
            return Ok(Type::Map);
        };
        if self.open.contains(&(file, id)) {
            return Err(InliningError::Recursive(name.text.clone()));
        }
        let depth_left = depth_left.checked_sub(1).ok_or(InliningError::TooDeep)?;

        self.open.push((file, id));
        let mut fields = Vec::new();
        for (field, ty) in written {
            fields.push(self.field(file, field, ty, depth_left)?);
        }
        self.open.pop();

        // A field that is written twice counts once, as in the value that the `type` builds.
        let mut seen = HashSet::default();
        fields.retain(|field| seen.insert(field.name.clone()));
        Ok(Type::Record(name.text.to_string(), fields))
    }

    fn field(&mut self, file: usize, name: &Name, ty: &Name, depth_left: usize) -> Result<Field> {
        let source = self.project.file(file).source();
        let description = trailing_comment(source, ty.span.end);
        let bytes = FIELD_BYTES + name.text.len() + ty.text.len() + description.map_or(0, str::len);
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(InliningError::TooLarge)?;

        let unknown =
            || InliningError::UnknownInField { field: name.text.clone(), ty: ty.text.clone() };
        let ty = match source.type_scope().type_named(&ty.text) {
            Some(inner) => self.record(file, inner, depth_left)?,
            None => Type::of_word(&ty.text).ok_or_else(unknown)?,
        };
        Ok(Field { name: name.text.to_string(), ty, description: description.map(str::to_owned) })
    }
}

/// The text of the comment that follows `offset` on its line.
fn trailing_comment(source: &SourceFile, offset: u32) -> Option<&str> {
    let rest_of_line = line_ends::lines(source.text().get(offset as usize..)?).next()?;
    let comment = rest_of_line.trim_start().strip_prefix("--")?.trim();
    if comment.is_empty() { None } else { Some(comment) }
}
