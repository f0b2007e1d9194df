//! Bytecode that was damaged or edited is refused, or runs without harm.
#![cfg(test)]

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use synsema_bytecode::Program;
use synsema_bytecode::code::{FormatError, Operand, Registers, Unit};
use synsema_runtime::{Budgets, Gate, Host, run};

use crate::hostile_sources::for_all;
use crate::{compiled, outcome};

const SAMPLE: &[u8] = include_bytes!("../stored/till.synb");

#[test]
fn reading_and_writing_a_program_changes_no_byte() {
    assert_eq!(Program::from_bytes(SAMPLE).unwrap().to_bytes().unwrap(), SAMPLE);
}

#[test]
fn a_file_that_is_cut_short_or_added_to_is_refused() {
    for length in 0..SAMPLE.len() {
        assert!(Program::from_bytes(&SAMPLE[..length]).is_err(), "{length}");
    }
    assert!(matches!(Program::from_bytes(&[SAMPLE, &[0]].concat()), Err(FormatError::Encoding(_))));
}

#[test]
fn a_name_that_this_toolchain_lacks_is_refused_by_that_name() {
    for (known, unknown) in [("upper", "zzzzz"), ("LoadText", "LoadTeXt"), ("net", "nyt")] {
        let mut bytes = SAMPLE.to_vec();
        let at = bytes.windows(known.len()).position(|it| it == known.as_bytes()).unwrap();
        bytes[at..at + known.len()].copy_from_slice(unknown.as_bytes());
        let refusal = Program::from_bytes(&bytes).unwrap_err().to_string();
        assert!(refusal.contains(unknown), "{refusal}");
    }
}

#[test]
fn changed_bytes_are_refused_or_do_no_harm() {
    let tally = Tally::default();
    for_all(2_000, vec((any::<Index>(), prop_oneof![0..16_u8, any::<u8>()]), 1..3), |edits| {
        let mut bytes = SAMPLE.to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        tally.exercise(Program::from_bytes(&bytes).ok());
    });
    tally.assert_both_happened();
}

/// Most changed bytes stop at the decoder. These edits all reach the verifier, and many the machine.
#[test]
fn edited_instructions_are_refused_or_do_no_harm() {
    let sample = Program::from_bytes(SAMPLE).unwrap();
    let tally = Tally::default();
    let edit = (any::<[Index; 3]>(), any::<bool>(), 0..8_usize, 0..12_u16);
    for_all(4_000, vec(edit, 1..4), |edits| {
        let mut unit = Unit::clone(&sample);
        for ([function, target, source], is_copied, position, value) in edits {
            let code = &mut function.get_mut(&mut unit.functions).code;
            if is_copied {
                *target.get_mut(code) = *source.get(code);
            }
            let mut positions = 0..;
            target.get_mut(code).operands(|operand| {
                if positions.next() == Some(position) {
                    overwrite(operand, value);
                }
            });
        }
        tally.exercise(Program::verify(unit).ok());
    });
    tally.assert_both_happened();
}

#[test]
fn bytecode_that_lies_about_what_it_uses_still_meets_the_gate() {
    let honest = compiled("require env(\"SHOP\")\nenv(\"SHOP\", \"closed\")");
    outcome(&honest, Budgets::default()).result.unwrap();

    // The listed effect still names `SHOP`, which the ceiling covers.
    let mut unit = Unit::clone(&honest);
    *unit.texts.iter_mut().find(|text| *text == "SHOP").unwrap() = "BANK".into();
    let forged = Program::verify(unit).unwrap();
    assert!(forged.listing().to_string().contains(r#"needs env("SHOP")"#));
    let denial = outcome(&forged, Budgets::default()).result.unwrap_err().to_string();
    assert!(denial.contains(r#"Capability not granted: env("BANK")"#), "{denial}");
}

fn overwrite(operand: Operand<'_>, value: u16) {
    use Operand::*;
    match operand {
        Read(number) | Write(number) | Count(number) => *number = value,
        Source(source) => *source = value.into(),
        Reads(registers) => *registers = Registers { start: value, count: value % 4 },
        Forward(index) | Backward(index) | Constant(index) | Text(index) | Shape(index)
        | Global(index) | Function(index) | File(index) | Path(index) | Effect(index) => {
            *index = value.into();
        }
        Int(number) => *number = i32::from(value) - 6,
        Bool(truth) => *truth = !*truth,
        Builtin(_) | Change(_) | Float(_) => {}
    }
}

#[derive(Default)]
struct Tally {
    refused: Cell<u32>,
    ran: Cell<u32>,
}

impl Tally {
    /// Lists and runs a program, under a host that lets it do nothing but print.
    fn exercise(&self, program: Option<Program>) {
        let Some(program) = program else { return self.refused.update(|count| count + 1) };
        self.ran.update(|count| count + 1);
        let listing = program.listing().to_string();
        assert!(!listing.contains(synsema_bytecode::escape::is_deceptive), "{listing:?}");

        let mut host = Host::new("/");
        let mut budgets = Budgets::default();
        host.limit_to("stdout").unwrap();
        budgets.fuel = Some(500);
        run(&program, &mut Gate::new(host), budgets);
    }

    fn assert_both_happened(&self) {
        let refused = self.refused.get();
        let ran = self.ran.get();
        assert!(refused > 100 && ran > 100, "{refused} were refused and {ran} ran");
    }
}
