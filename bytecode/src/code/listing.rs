//! A program as text for people: its ceiling, then each function's instructions.
//!
//! Invariant: every name and text is escaped, since edited bytecode may hold any character.

use std::fmt::{self, Display, Formatter};

use super::{Constant, Effect, Function, Operand, Program, Root, Step};
use crate::capability::{Anchors, Requirement, spell};
use crate::escape::visible;

/// A text may be used by any number of instructions, so a listing shows only its start.
const MAX_SHOWN_CHARACTERS: usize = 60;

impl Program {
    /// The listing that `synsema disasm` prints. Its layout may change in any release.
    pub fn listing(&self) -> impl Display {
        fmt::from_fn(move |out| {
            writeln!(out, "ceiling")?;
            for requirement in &self.ceiling {
                writeln!(out, "  {}", require_line(requirement))?;
            }
            self.functions.iter().enumerate().try_for_each(|(number, function)| {
                Listing { program: self, function }.write(out, number)
            })
        })
    }
}

fn require_line(requirement: &Requirement) -> String {
    let capability = requirement.capability;
    match requirement.constant_grant(&Anchors::default()) {
        Some(Ok(grant)) => grant.require_line(),
        Some(Err(_)) => format!("require {capability}(<invalid>)"),
        None => format!("require {capability}(<computed>)"),
    }
}

struct Listing<'a> {
    program: &'a Program,
    function: &'a Function,
}

#[expect(clippy::indexing_slicing, reason = "the verifier has checked every index in the program")]
impl Listing<'_> {
    fn write(&self, out: &mut Formatter<'_>, number: usize) -> fmt::Result {
        let function = self.function;
        let parameters = joined(function.parameters.iter().map(|it| brief(&it.name)));
        let name = self.function_name(number);
        let file = self.file_name(function.file);
        writeln!(out, "\n{name}({parameters}) in {file}")?;
        for (position, (mut instruction, site)) in
            function.code.iter().copied().zip(&function.sites).enumerate()
        {
            let mut operands = Vec::new();
            instruction.operands(|operand| operands.push(self.operand(operand)));
            let mut line = format!("{:<18} {}", instruction.name(), operands.join(", "));
            if let Some(handler) = function.handler_at(position) {
                line += &format!("  (recovers at @{})", handler.target);
            }
            writeln!(out, "{position:>5}  line {:<4} {}", site.line, line.trim_end())?;
        }
        Ok(())
    }

    fn operand(&self, operand: Operand<'_>) -> String {
        match operand {
            Operand::Read(register) | Operand::Write(register) => format!("r{register}"),
            Operand::Source(from) if from.is_last_use() => format!("move r{}", from.register()),
            Operand::Source(from) => format!("r{}", from.register()),
            Operand::Reads(registers) => match registers.count {
                0 => "[]".to_owned(),
                1 => format!("[r{}]", registers.start),
                _ => format!("[r{}-r{}]", registers.start, registers.range().end - 1),
            },
            Operand::Forward(target) | Operand::Backward(target) => format!("@{target}"),
            Operand::Constant(&mut at) => match &self.program.constants[at as usize] {
                Constant::Int(number) => number.to_string(),
                Constant::Big { digits, radix } => format!("{} in base {radix}", brief(digits)),
                Constant::Decimal(digits) => format!("{}d", brief(digits)),
                Constant::Builtin(builtin) => builtin.entry().name.to_owned(),
            },
            Operand::Text(&mut at) => format!("\"{}\"", self.text(at)),
            Operand::Shape(&mut at) => {
                let keys = self.program.shapes[at as usize].iter().map(|&key| self.text(key));
                format!("{{{}}}", joined(keys))
            }
            Operand::Global(&mut at) => self.global(at),
            Operand::Function(&mut at) => self.function_name(at as usize),
            Operand::File(&mut at) => self.file_name(at),
            Operand::Path(&mut at) => self.path(at),
            Operand::Effect(&mut at) => annotation(&self.function.effects[at as usize]).to_string(),
            Operand::Builtin(builtin) => builtin.entry().name.to_owned(),
            Operand::Change(change) => format!("{change:?}"),
            Operand::Count(count) => count.to_string(),
            Operand::Int(number) => number.to_string(),
            Operand::Float(&mut bytes) => format!("{:?}", f64::from_le_bytes(bytes)),
            Operand::Bool(truth) => truth.to_string(),
        }
    }

    fn path(&self, at: u32) -> String {
        let path = &self.function.paths[at as usize];
        let root = match path.root {
            Root::Register(register) => format!("r{register}"),
            Root::Cell(register) => format!("cell r{register}"),
            Root::Global(global) => self.global(global),
        };
        path.steps.iter().fold(root, |shown, step| match *step {
            Step::Field(key) => shown + "." + &self.text(key),
            Step::Index(register) => shown + &format!("[r{register}]"),
        })
    }

    fn function_name(&self, number: usize) -> String {
        let function = &self.program.functions[number];
        let is_top_level = self.program.files[function.file as usize].body as usize == number;
        let unnamed = if is_top_level { "<top level>" } else { "<lambda>" };
        format!("#{number} {}", brief(function.name.as_deref().unwrap_or(unnamed)))
    }

    fn file_name(&self, at: u32) -> String {
        brief(&self.program.files[at as usize].path)
    }

    fn global(&self, at: u32) -> String {
        self.text(self.program.globals[at as usize])
    }

    fn text(&self, at: u32) -> String {
        brief(&self.program.texts[at as usize])
    }
}

/// `http_get  ; needs net("shop.example")`
fn annotation(effect: &Effect) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_str(effect.builtin.entry().name)?;
        for (position, (capability, scope)) in effect.uses.iter().enumerate() {
            out.write_str(if position == 0 { "  ; needs " } else { ", " })?;
            spell(out, capability.name(), scope.as_deref())?;
        }
        Ok(())
    })
}

fn brief(text: &str) -> String {
    let mut characters = text.chars();
    let start: String = characters.by_ref().take(MAX_SHOWN_CHARACTERS).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("{}{ellipsis}", visible(&start.replace('\\', r"\\").replace('"', "\\\"")))
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
