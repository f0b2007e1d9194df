//! Each rule of arithmetic is held against a second, simpler way to get the answer.

use std::cell::RefCell;
use std::num::NonZero;
use std::rc::Rc;

use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_traits::{FromPrimitive, Zero};
use proptest::prelude::*;

use super::*;
use crate::error::{Cause, Limit, Result};
use crate::value::{Globals, Module, Text};

fn shown(result: Result<Value>) -> String {
    result.map_or_else(|error| error.to_string(), |value| display(&value).to_string())
}

fn exact(digits: &str) -> Value {
    parse_decimal(digits).unwrap().into()
}

/// Small integers, those at the ends of 64 bits, and those beyond.
fn integers() -> impl Strategy<Value = BigInt> {
    let anchors = vec![0, i64::MIN.into(), i64::MAX.into(), 1 << 53, -(1i128 << 100)];
    (prop::sample::select(anchors), -3i128..4).prop_map(|(anchor, step)| (anchor + step).into())
}

fn decimals() -> impl Strategy<Value = BigDecimal> {
    (any::<i64>(), 0..63u32, 0..9i64)
        .prop_map(|(digits, shift, scale)| BigDecimal::new((digits >> shift).into(), scale))
}

proptest! {
    #[test]
    fn a_quotient_and_its_remainder_rebuild_the_dividend(
        (a, b) in prop_oneof![
            (integers(), integers()).prop_map(|(a, b)| (a.to_string(), b.to_string())),
            (decimals(), decimals()).prop_map(|(a, b)| (a.to_plain_string(), b.to_plain_string())),
        ]
    ) {
        let read = |text: &str| text.parse::<BigInt>().map_or_else(|_| exact(text), Value::from);
        let a = read(&a);
        let b = read(&b);
        prop_assume!(b.is_truthy());
        let rest = remainder(&a, &b)?;
        prop_assert!(equals(&add(multiply(&floor_divide(&a, &b)?, &b)?, &rest)?, &a)?);
        let sign = |value| Number::of(value).unwrap().sign();
        prop_assert!(!rest.is_truthy() || sign(&rest) == sign(&b));
        prop_assert_eq!(compare(&b, &rest)?, Some(sign(&b)));
    }

    #[test]
    fn a_decimal_quotient_is_a_longer_one_rounded_to_28_digits(a in decimals(), b in decimals()) {
        prop_assume!(!b.is_zero());
        let precision = NonZero::new(28).unwrap();
        let expected = (&a / &b).with_precision_round(precision, RoundingMode::HalfEven);
        prop_assert_eq!(decimal::divide(&a, &b), expected);
    }

    #[test]
    fn an_integer_and_a_float_compare_as_their_exact_decimals_do(
        integer in integers(),
        near in integers(),
        offset in -1.0..1.0,
    ) {
        let float = Number::Big(&near).to_float() + offset;
        let expected = BigDecimal::from(integer.clone()).cmp(&BigDecimal::from_f64(float).unwrap());
        let integer = Value::from(integer);
        let float = Value::from(float);
        prop_assert_eq!(compare(&integer, &float)?, Some(expected));
        prop_assert_eq!(compare(&float, &integer)?, Some(expected.reverse()));
    }

    #[test]
    fn a_float_reads_back_and_has_an_exponent_only_at_the_extremes(
        digits in 1.0..10.0f64,
        exponent in -12..22,
    ) {
        let float = digits * 10f64.powi(exponent);
        let text = display(&float.into());
        prop_assert_eq!(text.parse::<f64>()?, float);
        let written = text.split_once('e').map(|(_, exponent)| exponent.to_owned());
        let expected = (!(-4..16).contains(&exponent)).then(|| format!("{exponent:+03}"));
        prop_assert_eq!(written, expected);
    }

    #[test]
    fn quoted_text_is_what_a_json_library_writes(text in "[\\x00-\\x7fé🍞]{0,20}") {
        let mut quoted = String::new();
        write_quoted(&mut quoted, &text);
        prop_assert_eq!(quoted, serde_json::to_string(&text)?);
    }
}

#[test]
fn a_decimal_quotient_keeps_its_whole_part_and_the_zeros_it_was_given() {
    let quotient = |a, b| shown(divide(&exact(a), &exact(b)));
    assert_eq!(quotient("1e30", "3"), "3".repeat(30));
    assert_eq!(quotient("10.00", "4"), "2.50");
    assert_eq!(quotient("100", "0.5"), "200");
    assert_eq!(quotient("1e30", "1000000000000000000000000000001"), format!("1.{:027}", 0));
}

#[test]
fn a_power_too_large_to_hold_is_refused_and_one_that_stays_small_is_not() {
    let huge = Value::from(BigInt::from(10).pow(30));
    for (base, exponent) in [
        (Value::Int(2), Value::Int(4_000_000_000)),
        (Value::Int(3), huge.clone()),
        (exact("0.1"), Value::Int(1_000_000_000)),
        (exact("1.0"), huge.clone()),
    ] {
        let error = power(&base, &exponent).err().unwrap();
        assert_eq!(error.cause(), &Cause::Limit(Limit::NumberSize));
    }
    assert_eq!(shown(power(&Value::Int(-1), &huge)), "1");
    assert_eq!(shown(power(&Value::Int(10), &Value::Int(5000))).len(), 5001);
}

#[test]
fn a_product_too_large_to_hold_is_refused() {
    let half = Value::from(BigInt::from(1) << (integer::MAX_BITS / 2));
    assert!(multiply(&half, &half).is_err());
    assert!(multiply(&half, &Value::Int(3)).is_ok());
}

#[test]
fn the_exponent_in_a_decimals_text_is_bounded() {
    assert!(parse_decimal("1e4300").is_some() && parse_decimal("1e-4300").is_some());
    for text in ["1e4301", "1e-999999999", "1e-9223372036854775808", "", ".", "-", "1.-5", "1e"] {
        assert!(parse_decimal(text).is_none(), "{text}");
    }
}

#[test]
fn lists_nested_very_deep_are_compared_and_displayed() {
    let tower = |core: i64| (0..100_000).fold(Value::Int(core), |inner, _| vec![inner].into());
    assert!(equals(&tower(1), &tower(1)).unwrap());
    assert!(!equals(&tower(1), &tower(2)).unwrap());
    assert_eq!(display(&tower(1)).len(), 200_001);
}

#[test]
fn a_value_with_countless_paths_is_compared_by_its_parts() {
    let doubled = |leaf: Value| (0..200).fold(leaf, |half, _| vec![half.clone(), half].into());
    // The last item is opened first, so the first is reached only once pairs are remembered.
    let pair = |first: Value| Value::from(vec![doubled(first), doubled(Value::Int(0))]);
    assert!(equals(&pair(Value::Int(1)), &pair(Value::Int(1))).unwrap());
    assert!(!equals(&pair(Value::Int(1)), &pair(Value::Int(2))).unwrap());
    let unequal_to_itself = pair(f64::NAN.into());
    assert!(!equals(&unequal_to_itself, &unequal_to_itself).unwrap());
}

#[test]
fn a_module_that_holds_itself_is_compared_and_displayed() {
    let globals: Globals = Rc::new([RefCell::default()]);
    let names = Rc::new([Text::from("me")].into_iter().collect());
    let exports = vec![(0, false)];
    let module = Value::Module(Rc::new(Module { names, exports, globals: globals.clone() }));
    globals[0].replace(vec![module.clone()].into());
    assert!(equals(&module, &module).unwrap());
    let twice = Value::from(vec![module.clone(), module]);
    assert_eq!(display(&twice).as_str(), "[{me: [{…}]}, {me: [{…}]}]");
}

#[test]
fn a_failed_addition_leaves_its_left_side_alone() {
    let mut text = Value::from("a");
    assert!(add_assign(&mut text, &Value::Nothing).is_err());
    assert_eq!(text.as_str(), Some("a"));
}
