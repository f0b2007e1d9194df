//! Compiled code: the instructions, the unit that holds them, and the verifier.

mod instruction;
mod liveness;
mod operand;
mod program;
mod verify;

pub use instruction::Instruction;
pub use liveness::{Live, Liveness};
pub use operand::{Change, MAX_REGISTERS, Operand, Register, Registers, Source};
pub use program::{
    Constant, Effect, Export, File, Function, Handler, Parameter, ParameterDefault, Path, Root,
    Site, Step, Unit,
};
pub use verify::{Program, VerifyError};
