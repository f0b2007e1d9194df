//! A compiled program: its ceiling, its functions and the tables that they share.
//!
//! The order of these fields and the names of these variants are the [stored format](super::stored).

use serde::{Deserialize, Serialize};

use super::{Instruction, Register};
use crate::capability::{Capability, Requirement};
use crate::catalog::Builtin;

/// A program's parts, before anything has checked that they fit together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The entry file's top-level `require` lines: all that the program may ever touch.
    pub ceiling: Vec<Requirement>,
    /// The entry file, then its modules.
    pub files: Vec<File>,
    /// Every top level, task, lambda and test.
    pub functions: Vec<Function>,
    /// The entry file's `test` blocks, each a function named as the test is.
    pub tests: Vec<u32>,
    /// Literals, keys and names.
    pub texts: Vec<String>,
    /// Literals that fit no instruction.
    pub constants: Vec<Constant>,
    /// Lists of distinct texts: the keys of records, and the names of arguments.
    pub shapes: Vec<Vec<u32>>,
    /// The name of each global.
    pub globals: Vec<u32>,
}

impl Unit {
    /// Whether it can reach a builtin that has an effect, by a direct call or as a value.
    pub fn names(&self, builtin: Builtin) -> bool {
        let mut effects = self.functions.iter().flat_map(|function| &function.effects);
        effects.any(|effect| effect.builtin == builtin)
            || self.constants.contains(&Constant::Builtin(builtin))
    }
}

/// One source file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Its name in messages.
    pub path: String,
    /// The function that runs its top level.
    pub body: u32,
    /// What it exports, in the order declared.
    pub exports: Vec<Export>,
}

/// A global that importers can reach by its name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// The global.
    pub global: u32,
    /// Importers cannot replace a task.
    pub is_task: bool,
}

/// A value that is built once, at load.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    /// An integer beyond 32 bits.
    Int(i64),
    /// An integer beyond 64 bits.
    Big {
        /// Its digits.
        digits: String,
        /// Their base.
        radix: u8,
    },
    /// A decimal, as written before its `d`.
    Decimal(String),
    /// A builtin, as a value.
    Builtin(Builtin),
}

/// A file's top level, a task, a lambda or a test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The instructions.
    pub code: Vec<Instruction>,
    /// The size of its frame.
    pub registers: u16,
    /// Its parameters, which arrive in the registers from 1.
    pub parameters: Vec<Parameter>,
    /// The places that it reads or writes through several steps.
    pub paths: Vec<Path>,
    /// Every effect that it performs directly.
    pub effects: Vec<Effect>,
    /// Its `recover` blocks.
    pub handlers: Vec<Handler>,
    /// One for each instruction.
    pub sites: Vec<Site>,
    /// The `require` lines directly in its body, which only `call_tool` reads.
    pub declarations: Vec<Requirement>,
    /// The name of a task or test.
    pub name: Option<String>,
    /// The file that it is in.
    pub file: u32,
}

/// A parameter of a task or lambda.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// The type that `call` checks, as `type_of` names it.
    pub declared_type: Option<String>,
    /// What it is when omitted.
    pub default: ParameterDefault,
}

/// Whether a parameter may be omitted. The function's own first instructions fill it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterDefault {
    /// It may not.
    None,
    /// The literal `nothing`, which a typed parameter then also accepts.
    Nothing,
    /// Any other expression.
    Computed,
}

/// A variable, and the steps from it to a value inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// The variable.
    pub root: Root,
    /// The steps.
    pub steps: Vec<Step>,
}

/// Where a path's variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Root {
    /// In a register.
    Register(Register),
    /// In the cell that a register holds.
    Cell(Register),
    /// In a global.
    Global(u32),
}

/// One step of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A key that is one of the program's texts.
    Field(u32),
    /// A key or position held in a register.
    Index(Register),
}

/// The annotation on a direct call of an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// The builtin.
    pub builtin: Builtin,
    /// The names of the last arguments, as a shape.
    pub names: u32,
    /// What the call uses, each with its scope if the source fixes it.
    pub uses: Vec<(Capability, Option<String>)>,
}

/// Where an error inside a `try` goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    /// The first instruction of the `recover` block.
    pub target: u32,
    /// The register that gets the message.
    pub message: Register,
    /// How many of this call's sandboxes are open around the `try`.
    pub sandboxes: u16,
}

/// What is known about an instruction and needed only when it fails or has an effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The innermost handler around it. Entering a `try` therefore costs nothing.
    pub handler: Option<u32>,
}

impl Function {
    /// The handler that catches an error at an instruction.
    pub fn handler_at(&self, position: usize) -> Option<&Handler> {
        self.handlers.get(self.sites.get(position)?.handler? as usize)
    }
}
