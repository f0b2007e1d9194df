//! The instruction set: three-operand code over registers.
//!
//! Invariant: no instruction grants a capability, and every jump that can go backward costs fuel.
//! The list is written once; the verifier, liveness and listings read it through [`Operand`].

use serde::{Deserialize, Serialize};

use super::{Change, Operand, Register, Registers, Source};
use crate::catalog::Builtin;

#[rustfmt::skip]
macro_rules! operand_type {
    (Read) => { Register };
    (Write) => { Register };
    (Source) => { Source };
    (Reads) => { Registers };
    (Builtin) => { Builtin };
    (Change) => { Change };
    (Count) => { u16 };
    (Int) => { i32 };
    (Float) => { [u8; 8] };
    (Bool) => { bool };
    ($index:ident) => { u32 };
}

macro_rules! instructions {
    ($($(#[$doc:meta])+ $name:ident { $($field:ident: $role:ident),* },)+) => {
        /// One step of a function. A conditional jump is taken when its test gives `when`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[expect(missing_docs, reason = "each instruction's comment names its operands")]
        pub enum Instruction {
            $($(#[$doc])+ $name { $($field: operand_type!($role)),* },)+
        }

        impl Instruction {
            /// Each instruction's name and the roles of its operands, which stored files rely on.
            #[cfg(test)]
            pub(super) const LAYOUTS: &[&str] =
                &[$(concat!(stringify!($name) $(, " ", stringify!($role))*),)+];

            /// Its name, for listings.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)+
                }
            }

            /// Visits its operands in order.
            #[inline]
            pub fn operands(&mut self, mut visit: impl FnMut(Operand)) {
                match self {
                    $(Self::$name { $($field),* } => { $(visit(Operand::$role($field));)* })+
                }
            }
        }
    };
}

instructions! {
    /// `to = from`
    Copy { to: Write, from: Source },
    /// Marks a variable whose `let` has not run, or an omitted argument.
    LoadUnbound { to: Write },
    /// `to = nothing`
    LoadNothing { to: Write },
    /// `to = value`
    LoadBool { to: Write, value: Bool },
    /// `to = value`
    LoadInt { to: Write, value: Int },
    /// `to = value`
    LoadFloat { to: Write, value: Float },
    /// `to = text`
    LoadText { to: Write, text: Text },
    /// `to = constant`
    LoadConstant { to: Write, constant: Constant },
    /// `to = global`
    LoadGlobal { to: Write, global: Global },
    /// `global = from`
    StoreGlobal { global: Global, from: Source },
    /// Reads what the running closure captured: a value, or the cell of a shared variable.
    LoadCapture { to: Write, capture: Count },
    /// Reads a shared variable that the running closure captured.
    LoadShared { to: Write, capture: Count },
    /// Writes a shared variable that the running closure captured.
    StoreShared { capture: Count, from: Source },
    /// Puts a register's value in a new cell, so that closures can share the variable.
    NewCell { variable: Read },
    /// Reads a cell.
    LoadCell { to: Write, cell: Read },
    /// Writes a cell.
    StoreCell { cell: Read, from: Source },

    /// `to = left + right`, in place if this is the last use of `left`.
    Add { to: Write, left: Source, right: Read },
    /// `to = left - right`
    Subtract { to: Write, left: Read, right: Read },
    /// `to = left * right`
    Multiply { to: Write, left: Read, right: Read },
    /// `to = left / right`
    Divide { to: Write, left: Read, right: Read },
    /// `to = left // right`
    FloorDivide { to: Write, left: Read, right: Read },
    /// `to = left % right`
    Remainder { to: Write, left: Read, right: Read },
    /// `to = left ** right`
    Power { to: Write, left: Read, right: Read },
    /// `to = left + right`
    AddInt { to: Write, left: Read, right: Int },
    /// `to = left - right`
    SubtractInt { to: Write, left: Read, right: Int },
    /// `to = left * right`
    MultiplyInt { to: Write, left: Read, right: Int },
    /// `to = left // right`
    FloorDivideInt { to: Write, left: Read, right: Int },
    /// `to = left % right`
    RemainderInt { to: Write, left: Read, right: Int },
    /// `to = -value`
    Negate { to: Write, value: Read },
    /// `to = item in container`
    In { to: Write, item: Read, container: Read },

    /// Goes on at `target`.
    Jump { target: Forward },
    /// Starts the next turn of a `while`.
    Loop { target: Backward },
    /// Tests truthiness.
    JumpIf { value: Read, when: Bool, target: Forward },
    /// Tests whether a variable or parameter has a value.
    JumpIfBound { value: Read, when: Bool, target: Forward },
    /// Tests `value == nothing`.
    JumpIfNothing { value: Read, when: Bool, target: Forward },
    /// Tests `left == right`.
    JumpIfEqual { left: Read, right: Read, when: Bool, target: Forward },
    /// Tests `left < right`.
    JumpIfLess { left: Read, right: Read, when: Bool, target: Forward },
    /// Tests `left <= right`.
    JumpIfAtMost { left: Read, right: Read, when: Bool, target: Forward },
    /// Tests `left == right`.
    JumpIfEqualText { left: Read, right: Text, when: Bool, target: Forward },
    /// Tests `left == right`.
    JumpIfEqualInt { left: Read, right: Int, when: Bool, target: Forward },
    /// Tests `left < right`.
    JumpIfLessInt { left: Read, right: Int, when: Bool, target: Forward },
    /// Tests `left <= right`.
    JumpIfAtMostInt { left: Read, right: Int, when: Bool, target: Forward },
    /// Tests `left > right`.
    JumpIfGreaterInt { left: Read, right: Int, when: Bool, target: Forward },
    /// Tests `left >= right`.
    JumpIfAtLeastInt { left: Read, right: Int, when: Bool, target: Forward },

    /// Checks the start, end and step of an `each` over `range`, which builds no list.
    RangeStart { bounds: Reads },
    /// Starts a turn with the next integer of the range, if there is one.
    RangeNext { bounds: Reads, variable: Write, target: Backward },
    /// `RangeNext`, for a step of one.
    CountNext { next: Read, end: Read, variable: Write, target: Backward },
    /// Checks that `each` can walk the collection.
    EachStart { collection: Read, position: Write },
    /// Starts a turn with the next item, or lets go of the collection.
    EachNext { collection: Read, position: Read, variable: Write, target: Backward },

    /// `to = [items]`
    NewList { to: Write, items: Reads },
    /// Adds more items to a long list literal.
    ExtendList { list: Read, items: Reads },
    /// A map with the keys of `shape`.
    NewRecord { to: Write, values: Reads, shape: Shape },
    /// The display forms of the parts, joined.
    Concat { to: Write, parts: Reads },
    /// A task or lambda with its captures.
    NewClosure { to: Write, captures: Reads, function: Function },
    /// The constructor of a `type` or a variant.
    NewConstructor { to: Write, name: Text, shape: Shape, is_variant: Bool },

    /// `to = object[index]`
    GetIndex { to: Write, object: Read, index: Read },
    /// `to = object[index + offset]`, or with `subtracts`, `object[index - offset]`
    GetNear { to: Write, object: Read, index: Read, offset: Int, subtracts: Bool },
    /// `to = object[outer][inner]`
    GetNested { to: Write, object: Read, outer: Read, inner: Read },
    /// `to = object[index]`
    GetItem { to: Write, object: Read, index: Int },
    /// `to = object.field`
    GetField { to: Write, object: Read, field: Text },
    /// `to = object[index].field`
    GetIndexField { to: Write, object: Read, index: Read, field: Text },
    /// `to = object.field[index]`
    GetFieldIndex { to: Write, object: Read, field: Text, index: Read },
    /// Reads through several steps without holding the containers on the way.
    GetPath { to: Write, path: Path },
    /// `set object[index] to from`
    SetIndex { object: Read, index: Read, from: Source },
    /// `set object.field to from`
    SetField { object: Read, field: Text, from: Source },
    /// `set list to append(list, item)`
    Push { list: Read, item: Source },
    /// Any other `set`. A failure leaves the place as it was.
    Store { path: Path, change: Change, operands: Reads },
    /// `set path to builtin(arguments)`, in place if the path holds the first argument.
    StoreCall { path: Path, builtin: Builtin, arguments: Reads },
    /// `Concat` into a path, in place if the path holds the first part.
    StoreConcat { path: Path, parts: Reads },
    /// `set path to first + second + …`, in place if the path holds the first operand.
    StoreSum { path: Path, operands: Reads },
    /// `set path to path - right`, where `right` is one register.
    StoreDifference { path: Path, right: Reads },
    /// Fails if a `Store` of this change would fail to add the other operands to the first.
    CheckUpdate { change: Change, operands: Reads },

    /// `to = length(value)`
    Length { to: Write, value: Read },
    /// `to = sqrt(value)`
    Sqrt { to: Write, value: Read },
    /// `to = contains(container, item)`
    Contains { to: Write, container: Read, item: Read },
    /// `to = get(container, key, default)`
    Get { to: Write, container: Read, key: Read, default: Read },

    /// Goes to `target` unless the value is a list of this length, or with `or_more` a longer one.
    MatchList { value: Read, length: Int, or_more: Bool, target: Forward },
    /// The list without its first and last items.
    ListRest { to: Write, list: Read, before: Count, after: Count },
    /// Goes to `target` unless the value is a map.
    MatchMap { value: Read, target: Forward },
    /// Goes to `target` unless the map has the key.
    MatchKey { map: Read, key: Text, target: Forward },
    /// Goes to `target` unless the value is of the variant with this full name.
    MatchTag { value: Read, tag: Text, target: Forward },
    /// Goes to `target` unless the value is of that variant, or equals what is no constructor.
    MatchVariant { value: Read, variant: Read, target: Forward },
    /// One field of a matched variant, which must have `count` of them.
    VariantField { to: Write, value: Read, variant: Read, position: Count, count: Count },

    /// Calls the first of the registers with the rest. They become the callee's first registers.
    Call { to: Write, callee_and_arguments: Reads },
    /// `Call`, where the last arguments go by the names of `names`.
    CallNamed { to: Write, callee_and_arguments: Reads, names: Shape },
    /// Calls a function that captures nothing, with one argument for each parameter.
    CallDirect { to: Write, arguments: Reads, function: Function },
    /// Calls a builtin that has no effect.
    CallBuiltin { to: Write, arguments: Reads, builtin: Builtin },
    /// Calls a builtin that uses a capability. The annotation explains; the gate decides.
    CallEffect { to: Write, arguments: Reads, effect: Effect },
    /// The `log` statement.
    Log { value: Read, effect: Effect },
    /// Gives a value to the caller.
    Return { from: Source },
    /// Has the host check what a tool's task is about to give. Only a tool's tests are compiled with it.
    CheckResult { value: Read },
    /// Runs a module's top level unless it has run, and gives the module.
    Import { to: Write, file: File },
    /// Raises the value's display form.
    Raise { message: Read },
    /// Ends the program with an error that `try` does not catch.
    Abort { message: Text },

    /// Takes every capability away.
    EnterSandbox {},
    /// Narrows the capabilities to those of a map.
    EnterSandboxUnder { map: Read },
    /// Ends the innermost sandbox that this call entered.
    LeaveSandbox {},
}

const _: () = assert!(size_of::<Instruction>() == 12);

impl Instruction {
    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        use Instruction::{Abort, Jump, Loop, Raise, Return};
        !matches!(self, Jump { .. } | Loop { .. } | Return { .. } | Raise { .. } | Abort { .. })
    }
}
