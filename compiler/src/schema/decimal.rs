//! A JSON number, read exactly. A float would let 9007199254740993 pass a bound of one less.

use std::cmp::Ordering;

use serde_json::Number;

/// The digits of the largest float. A JSON reader refuses a longer number.
const MAX_WHOLE_DIGITS: usize = 309;

/// The value `0.DIGITS` times ten to the power `exponent`. Each value has one representation.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Decimal {
    is_negative: bool,
    /// With no leading or trailing zero, so zero has none.
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads the text of a valid JSON number.
    pub(super) fn of_json(json: &str) -> Self {
        let unsigned = json.trim_start_matches('-');
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = [whole, fraction].concat();
        let significant = all_digits.trim_start_matches('0');
        if significant.is_empty() {
            return Self::default();
        }

        let overflow = if power.starts_with('-') { i64::MIN } else { i64::MAX };
        let point = significant.len() as i64 - fraction.len() as i64;
        Self {
            is_negative: json.starts_with('-'),
            digits: significant.trim_end_matches('0').to_owned(),
            exponent: power.parse().unwrap_or(overflow).saturating_add(point),
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.exponent >= self.digits.len() as i64
    }

    /// A whole number with no fraction and no exponent, unless that would be too long.
    pub(super) fn to_plain_digits(&self) -> Option<String> {
        let width = usize::try_from(self.exponent).ok()?.max(1);
        if !self.is_whole() || width > MAX_WHOLE_DIGITS {
            return None;
        }
        let sign = if self.is_negative { "-" } else { "" };
        Some(format!("{sign}{:0<width$}", self.digits))
    }

    /// A key that sorts by distance from zero.
    fn magnitude(&self) -> (bool, i64, &str) {
        (!self.digits.is_empty(), self.exponent, &self.digits)
    }
}

impl From<&Number> for Decimal {
    fn from(number: &Number) -> Self {
        Self::of_json(&number.to_string())
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.is_negative, other.is_negative) {
            (false, false) => self.magnitude().cmp(&other.magnitude()),
            (true, true) => other.magnitude().cmp(&self.magnitude()),
            (true, false) => Ordering::Less,
            (false, true) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Decimal;

    /// So few digits that a float tells any two of these apart.
    const SHORT_NUMBER: &str = r"-?(0|[1-9][0-9]{0,2})(\.[0-9]{1,3})?([eE][+-]?[0-4])?";

    proptest! {
        #[test]
        fn short_numbers_compare_as_floats_do(left in SHORT_NUMBER, right in SHORT_NUMBER) {
            let float = |json: &str| json.parse::<f64>().unwrap();
            let order = Decimal::of_json(&left).partial_cmp(&Decimal::of_json(&right));
            prop_assert_eq!(order, float(&left).partial_cmp(&float(&right)));
        }

        #[test]
        fn a_whole_number_has_the_digits_of_its_integer(json in SHORT_NUMBER) {
            let float: f64 = json.parse().unwrap();
            let wanted = if float.fract() == 0.0 { Some((float as i64).to_string()) } else { None };
            prop_assert_eq!(Decimal::of_json(&json).to_plain_digits(), wanted);
        }
    }

    #[test]
    fn numbers_that_share_a_float_are_told_apart() {
        assert!(Decimal::of_json("9007199254740993") > Decimal::of_json("9007199254740992"));
        assert!(!Decimal::of_json("1.00000000000000000001").is_whole());
    }

    #[test]
    fn a_huge_exponent_is_not_written_out() {
        assert_eq!(Decimal::of_json("1e99999999999999999999").to_plain_digits(), None);
        assert_eq!(Decimal::of_json("0e99999999999999999999").to_plain_digits().unwrap(), "0");
        assert!(!Decimal::of_json("1e-99999999999999999999").is_whole());
    }
}
