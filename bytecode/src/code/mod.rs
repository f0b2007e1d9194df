//! Compiled code: the instructions, the unit that holds them, the verifier and the file format.

mod instruction;
mod listing;
mod liveness;
mod operand;
mod program;
mod stored;
mod verify;

pub use instruction::Instruction;
pub use liveness::{Live, Liveness};
pub use operand::{Change, MAX_REGISTERS, Operand, Register, Registers, Source};
pub use program::{
    Constant, Effect, Export, File, Function, Handler, Parameter, ParameterDefault, Path, Root,
    Site, Step, Unit,
};
pub use stored::FormatError;
pub use verify::{Program, VerifyError};
