//! Any bytes, as a `.synb` file: they are refused, or they run within their fuel and print nothing.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use synsema_bytecode::Program;
use synsema_bytecode::catalog::Builtin;
use synsema_bytecode::code::{Instruction, Unit};
use synsema_bytecode::escape::is_deceptive;
use synsema_runtime::{Budgets, Gate, Host, run_tests};

const FUEL: u64 = 500;

fuzz_target!(|bytes: &[u8]| {
    let Ok(program) = Program::from_bytes(bytes) else { return };
    assert!(!program.listing().to_string().contains(is_deceptive));

    let mut host = Host::new("/");
    let mut budgets = Budgets::default();
    host.ceiling = Some(Vec::new());
    budgets.fuel = Some(FUEL);
    let mut gate = Gate::new(host);
    let outcome = run_tests(&program, &mut gate, budgets, &mut |_, _| {});
    assert!(outcome.steps <= FUEL);
    assert!(gate.output().iter().next().is_none(), "it printed with no grant");
});

// Instructions and builtins are stored by name, so changing bytes hardly ever turns one into another.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let edited = seed.is_multiple_of(2).then(|| edit_instruction(&data[..size], seed as usize / 2));
    match edited.flatten().filter(|edited| edited.len() <= max_size) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

/// Gives a call another builtin, or writes one instruction over another, if the verifier agrees.
fn edit_instruction(stored: &[u8], seed: usize) -> Option<Vec<u8>> {
    let mut unit = Unit::clone(&*Program::from_bytes(stored).ok()?);
    let mut code: Vec<_> = unit.functions.iter_mut().flat_map(|it| &mut it.code).collect();
    let place = seed % code.len();
    let choice = seed / code.len();
    let other = *code[choice % code.len()];
    match &mut code[place] {
        Instruction::CallBuiltin { builtin, .. } => {
            *builtin = Builtin::all().nth(choice % Builtin::all().count())?;
        }
        instruction => **instruction = other,
    }
    Program::verify(unit).ok()?.to_bytes().ok()
}
