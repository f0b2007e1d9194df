//! A program's literals as values, and the caches that go with them.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use num_bigint::BigInt;
use synsema_bytecode::Program;
use synsema_bytecode::code::{Constant, Function, Instruction, Liveness};

use super::linking::{Entry, Linked, Path};
use super::patterns::TAG;
use super::window::NARROW;
use crate::error::{Error, Result};
use crate::ops;
use crate::value::{Globals, Keys, Map, Module, Native, Text, Value};

pub(super) struct Tables<'p> {
    pub(super) program: &'p Program,
    pub(super) globals: Globals,
    /// Whether some function has more registers than a narrow window holds.
    pub(super) is_wide: bool,
    /// The key that names an enum value's variant.
    pub(super) tag_key: Literal,
    linked: Linked<'p>,
    literals: Vec<Literal>,
    constants: Vec<Value>,
    shapes: Vec<Rc<Keys>>,
    file_names: Vec<Rc<str>>,
    labels: Vec<OnceCell<Text>>,
    liveness: Vec<OnceCell<Liveness>>,
}

/// A text of the program. As a key, it remembers where in a map it was last found.
#[derive(Clone)]
pub(super) struct Literal {
    pub(super) text: Text,
    last_position: Cell<usize>,
}

impl Literal {
    fn new(text: &str) -> Self {
        let text = Text::from(text);
        // Two texts whose hashes are known are told apart without being read.
        text.hash_code();
        Self { text, last_position: Cell::new(0) }
    }

    #[inline(always)]
    pub(super) fn position_in(&self, map: &Map) -> Option<usize> {
        let guess = self.last_position.get();
        if map.is_slot_of(guess, &self.text) { Some(guess) } else { self.search(map) }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, map: &Map) -> Option<usize> {
        // The keys of decoded rows are in the same order each time, but are not this allocation.
        if map.key_in(self.last_position.get()) != Some(&self.text) {
            self.last_position.set(map.slot_of(&self.text)?);
        }
        Some(self.last_position.get())
    }
}

#[expect(clippy::indexing_slicing, reason = "the verifier has checked every index in the program")]
impl<'p> Tables<'p> {
    pub(super) fn load(program: &'p Program) -> Result<Self> {
        let literals: Vec<Literal> = program.texts.iter().map(|text| Literal::new(text)).collect();
        let shape = |keys: &Vec<u32>| {
            Rc::new(keys.iter().map(|&key| literals[key as usize].text.clone()).collect())
        };
        // As the program's own literal, it is found by its address.
        let tag_key = literals.iter().find(|literal| *literal.text == *TAG).cloned();
        Ok(Self {
            tag_key: tag_key.unwrap_or_else(|| Literal::new(TAG)),
            program,
            globals: program.globals.iter().map(|_| RefCell::new(Value::Unbound)).collect(),
            is_wide: program.functions.iter().any(|each| usize::from(each.registers) > NARROW),
            constants: program.constants.iter().map(constant).collect::<Result<_>>()?,
            shapes: program.shapes.iter().map(shape).collect(),
            linked: Linked::of(program, |text| literals[text as usize].clone()),
            literals,
            file_names: program.files.iter().map(|file| file.path.as_str().into()).collect(),
            labels: program.functions.iter().map(|_| OnceCell::new()).collect(),
            liveness: program.functions.iter().map(|_| OnceCell::new()).collect(),
        })
    }

    #[inline(always)]
    pub(super) fn function(&self, function: u32) -> &'p Function {
        &self.program.functions[function as usize]
    }

    #[inline(always)]
    pub(super) fn entry(&self, function: u32) -> Entry<'p> {
        self.linked.entries[function as usize]
    }

    /// Where one of the program's functions starts in [`Self::code`].
    #[inline]
    pub(super) fn start_of(&self, function: &Function) -> u32 {
        let number = self.program.functions.element_offset(function);
        number.map_or(0, |number| self.linked.entries[number].start)
    }

    #[inline(always)]
    pub(super) fn code(&self) -> &[Instruction] {
        &self.linked.code
    }

    #[inline(always)]
    pub(super) fn path(&self, path: u32) -> &Path {
        &self.linked.paths[path as usize]
    }

    pub(super) fn top_level(&self, file: u32) -> &'p Function {
        self.function(self.program.files[file as usize].body)
    }

    #[inline(always)]
    pub(super) fn literal(&self, text: u32) -> &Literal {
        &self.literals[text as usize]
    }

    #[inline(always)]
    pub(super) fn text(&self, text: u32) -> &Text {
        &self.literal(text).text
    }

    #[inline(always)]
    pub(super) fn constant(&self, constant: u32) -> &Value {
        &self.constants[constant as usize]
    }

    #[inline(always)]
    pub(super) fn shape(&self, shape: u32) -> &Rc<Keys> {
        &self.shapes[shape as usize]
    }

    #[inline(always)]
    pub(super) fn global(&self, global: u32) -> &RefCell<Value> {
        &self.globals[global as usize]
    }

    pub(super) fn file_name(&self, function: &Function) -> &Rc<str> {
        &self.file_names[function.file as usize]
    }

    /// The display form of a task or lambda.
    pub(super) fn label(&self, function: u32) -> &Text {
        self.labels[function as usize].get_or_init(|| {
            let function = self.function(function);
            let names: Vec<_> = function.parameters.iter().map(|each| &*each.name).collect();
            format!("task {}({})", name_of(function), names.join(", ")).into()
        })
    }

    pub(super) fn liveness(&self, function: &Function) -> Option<&Liveness> {
        let position = self.program.functions.element_offset(function)?;
        Some(self.liveness[position].get_or_init(|| Liveness::of(function)))
    }

    pub(super) fn module(&self, file: u32) -> Module {
        let exports = self.program.files[file as usize].exports.iter();
        let name = |global: u32| self.text(self.program.globals[global as usize]).clone();
        Module {
            names: Rc::new(exports.clone().map(|export| name(export.global)).collect()),
            exports: exports.map(|export| (export.global as usize, export.is_task)).collect(),
            globals: self.globals.clone(),
        }
    }
}

/// What messages call a task.
pub(crate) fn name_of(function: &Function) -> &str {
    function.name.as_deref().unwrap_or("<lambda>")
}

fn constant(constant: &Constant) -> Result<Value> {
    let value = match constant {
        Constant::Int(number) => Some(Value::Int(*number)),
        Constant::Big { digits, radix } => {
            BigInt::parse_bytes(digits.as_bytes(), (*radix).into()).map(Value::from)
        }
        Constant::Decimal(digits) => ops::parse_decimal(digits).map(Value::from),
        Constant::Builtin(builtin) => Some(Value::Native(Rc::new(Native::Builtin(*builtin)))),
    };
    value.ok_or_else(|| Error::new("a number in the program is too large to hold"))
}
