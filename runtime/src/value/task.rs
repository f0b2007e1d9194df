//! Values that can be called.

use std::fmt;
use std::rc::Rc;

use synsema_bytecode::catalog::{Builtin, TablesBuiltin};

use super::teardown::Values;
use super::{Keys, Text, Value};

/// A task or lambda, with the variables it captured. It holds no rights.
pub(crate) struct Closure {
    /// Its place among the program's functions.
    pub(crate) function: u32,
    /// Its display form, such as `task area(w, h)`.
    label: Text,
    captures: Values,
}

impl Closure {
    pub(crate) fn new(function: u32, label: Text, captures: Vec<Value>) -> Self {
        Self { function, label, captures: Values(captures) }
    }

    #[inline(always)]
    pub(crate) fn captures(&self) -> &[Value] {
        &self.captures.0
    }
}

/// A task with no body in the program.
pub(crate) enum Native {
    Builtin(Builtin),
    Constructor(Constructor),
    Aggregate(Aggregate),
}

/// Builds the map of a `type`, or of an enum's variant.
pub(crate) struct Constructor {
    /// `Point`, or `Shape.box`.
    pub(crate) name: Text,
    /// A variant's keys start with `__variant`, which holds its name.
    pub(crate) keys: Rc<Keys>,
    pub(crate) is_variant: bool,
}

/// Reduces a list of rows to one value, as `sum_of("n")` does.
pub(crate) struct Aggregate {
    /// The builtin that gave it.
    pub(crate) maker: TablesBuiltin,
    /// What it reads; `count()` reads no column.
    pub(crate) column: Option<Text>,
    /// The number that `quantile_of` was given, and otherwise `nothing`.
    pub(crate) level: Value,
}

impl Aggregate {
    pub(crate) fn name(&self) -> &'static str {
        Builtin::Tables(self.maker).entry().name
    }
}

impl fmt::Display for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.fmt(f)
    }
}

impl fmt::Display for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(builtin) => write!(f, "builtin:{}", builtin.entry().name),
            Self::Constructor(constructor) => write!(f, "builtin:{}", constructor.name),
            Self::Aggregate(aggregate) => write!(f, "builtin:{}", aggregate.name()),
        }
    }
}
