//! Telling which values are equal, in time linear in their size.
//!
//! Invariant: no two values are ever compared. A hash table of their [`Spelling`]s finds the group.

use foldhash::HashMap;

use super::spelling::{Form, Spelling};
use crate::error::Result;
use crate::ops;
use crate::value::{Text, Value};

/// Numbers the sets of equal keys from 0, in order of first appearance.
#[derive(Default)]
pub(crate) struct Groups {
    count: usize,
    /// A text equals only text, and knows its hash, so it needs no spelling.
    texts: HashMap<Text, usize>,
    others: HashMap<Vec<u8>, Group>,
    spelling: Spelling,
}

struct Group {
    number: usize,
    /// For each number in the key, the form other than an integer that it has been seen in.
    forms: Vec<Form>,
}

impl Groups {
    /// The key's group. A new group gets the next number.
    pub(crate) fn number_of(&mut self, key: &Value) -> Result<usize> {
        let next = self.count;
        let number = match key {
            Value::Text(text) => *self.texts.entry(text.clone()).or_insert(next),
            other => self.number_by_spelling(other, next)?,
        };
        self.count += usize::from(number == next);
        Ok(number)
    }

    fn number_by_spelling(&mut self, key: &Value, next: usize) -> Result<usize> {
        if !self.spelling.spell(key) {
            return Ok(next);
        }
        let Spelling { bytes, forms, .. } = &self.spelling;
        let Some(group) = self.others.get_mut(bytes) else {
            self.others.insert(bytes.clone(), Group { number: next, forms: forms.clone() });
            return Ok(next);
        };
        for (seen, &form) in group.forms.iter_mut().zip(forms) {
            if *seen == Form::Integer {
                *seen = form;
            } else if form != Form::Integer && form != *seen {
                return Err(ops::mixed_decimal_and_float());
            }
        }
        Ok(group.number)
    }
}

#[cfg(test)]
mod tests {
    use bigdecimal::BigDecimal;
    use num_bigint::BigInt;

    use super::*;
    use crate::value::Map;

    fn numbers(keys: &[Value]) -> Result<Vec<usize>> {
        let mut groups = Groups::default();
        keys.iter().map(|key| groups.number_of(key)).collect()
    }

    fn decimal(digits: &str) -> Value {
        digits.parse::<BigDecimal>().unwrap().into()
    }

    #[test]
    fn two_values_share_a_group_exactly_when_they_are_equal() {
        let power = |exponent: u32| BigInt::from(2).pow(exponent);
        let list = |items: &[Value]| Value::from(items.to_vec());
        let map = |entries: [(&str, i64); 2]| {
            Value::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
        };
        let mut samples = vec![Value::Nothing, Value::False, Value::True, "1".into()];
        samples.extend([0, 1, i64::MIN, i64::MAX, (1 << 53) + 1].map(Value::Int));
        samples.extend([-0.0, 1.0, 0.1, 2f64.powi(53), f64::INFINITY].map(Value::from));
        samples.extend([2f64.powi(63), -(2f64.powi(63)), 2f64.powi(70)].map(Value::from));
        samples.extend([power(63), power(70), power(70) + 1, power(1100)].map(Value::from));
        samples.extend(["1.00", "0.1", "0.10", "1180591620717411303425.0"].map(decimal));
        samples.extend([b"1".to_vec().into(), list(&[]), list(&[list(&[])]), Map::new().into()]);
        samples.extend([list(&["a".into(), "b".into()]), list(&["ab".into(), "".into()])]);
        samples.extend([[("a", 1), ("b", 2)], [("b", 2), ("a", 1)], [("a", 2), ("b", 1)]].map(map));
        for left in &samples {
            for right in &samples {
                if let Ok(equal) = ops::equals(left, right) {
                    let groups = numbers(&[left.clone(), right.clone()]).unwrap();
                    let pair = (ops::display(left), ops::display(right));
                    assert_eq!(groups == [0, 0], equal, "{} and {}", pair.0, pair.1);
                }
            }
        }
    }

    #[test]
    fn a_decimal_and_a_float_are_refused_only_if_they_are_the_same_number() {
        assert!(numbers(&[Value::Int(1), decimal("1"), 1.0.into()]).is_err());
        assert!(numbers(&[vec![decimal("0.5")].into(), vec![Value::from(0.5)].into()]).is_err());
        assert_eq!(numbers(&[decimal("0.5"), 0.25.into()]).unwrap(), [0, 1]);
    }

    #[test]
    fn lists_nested_very_deep_are_grouped_by_what_is_inside() {
        let tower = |core: i64| (0..100_000).fold(Value::Int(core), |inner, _| vec![inner].into());
        assert_eq!(numbers(&[tower(1), tower(2), tower(1)]).unwrap(), [0, 1, 0]);
    }
}
