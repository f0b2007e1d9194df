//! A value as bytes that can be hashed and compared.
//!
//! Invariant: two values have the same spelling exactly when they have the same exact value, as `==`
//! sees it, except that all NaNs are one. Spelling uses no recursion.
//!
//! Programs may store what `hash` makes of a spelling, so a new tag goes last.

use std::rc::Rc;

use bigdecimal::BigDecimal;
use num_bigint::{BigInt, ToBigInt};
use num_traits::{FromPrimitive, ToPrimitive};

use crate::value::{Map, Module, Value};

/// The latest value that was spelt. Its buffers serve each value in turn.
#[derive(Default)]
pub(in crate::builtins) struct Spelling {
    pub(in crate::builtins) bytes: Vec<u8>,
    /// How each number in it was written, which the bytes leave out.
    pub(super) forms: Vec<Form>,
    /// What is still to be spelt, last first.
    pending: Vec<Value>,
    /// A module can hold itself, so each is opened once.
    opened: Vec<Rc<Module>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Integer,
    Float,
    Decimal,
}

/// What the next word of a spelling stands for.
enum Tag {
    Nothing,
    Integer,
    Float,
    Digits,
    Text,
    Bytes,
    Time,
    List,
    Map,
    OpenedModule,
}

impl Spelling {
    /// Gives `false` for a value that holds a task, which is equal to no value, or a secret, whose
    /// content is never hashed.
    pub(in crate::builtins) fn spell(&mut self, value: &Value) -> bool {
        self.bytes.clear();
        self.forms.clear();
        self.opened.clear();
        self.pending.clear();
        self.pending.push(value.clone());
        while let Some(value) = self.pending.pop() {
            match value {
                Value::Unbound | Value::Nothing | Value::Cell(_) => self.word(Tag::Nothing, 0),
                Value::False => self.integer(0, Form::Integer),
                Value::True => self.integer(1, Form::Integer),
                Value::Int(number) => self.integer(number, Form::Integer),
                Value::Big(number) => self.big_integer(&number, Form::Integer),
                Value::Float(number) => self.float(number.get(), Form::Float),
                Value::Decimal(number) => self.decimal(&number),
                Value::Text(text) => self.run(Tag::Text, text.as_bytes()),
                Value::Bytes(bytes) => self.run(Tag::Bytes, &bytes),
                Value::Time(time) => {
                    self.run(Tag::Time, time.type_name().as_bytes());
                    self.bytes.extend(time.position().nanoseconds().to_le_bytes());
                }
                Value::List(list) => {
                    self.word(Tag::List, list.len() as u64);
                    self.pending.extend_from_slice(&list);
                }
                Value::Map(map) => self.map(&map),
                Value::Module(module) => self.module(module),
                Value::Closure(_) | Value::Native(_) | Value::Secret(_) => return false,
            }
        }
        true
    }

    fn map(&mut self, map: &Map) {
        self.word(Tag::Map, map.len() as u64);
        let mut entries: Vec<_> = map.iter().collect();
        entries.sort_unstable_by_key(|&(key, _)| key.as_str());
        for (key, value) in entries {
            self.run(Tag::Text, key.as_bytes());
            self.pending.push(value.clone());
        }
    }

    fn module(&mut self, module: Rc<Module>) {
        if let Some(position) = self.opened.iter().position(|each| Rc::ptr_eq(each, &module)) {
            return self.word(Tag::OpenedModule, position as u64);
        }
        self.map(&module.snapshot());
        self.opened.push(module);
    }

    // A number is spelt as the first of these that holds it exactly: an `i64`, an `f64`, its digits.

    fn integer(&mut self, number: i64, form: Form) {
        self.forms.push(form);
        self.word(Tag::Integer, number.cast_unsigned());
    }

    fn float(&mut self, number: f64, form: Form) {
        if let Some(whole) = number.to_i64().filter(|_| number.fract() == 0.0) {
            return self.integer(whole, form);
        }
        self.forms.push(form);
        self.word(Tag::Float, if number.is_nan() { f64::NAN } else { number }.to_bits());
    }

    fn big_integer(&mut self, number: &BigInt, form: Form) {
        let is_exact = |&float: &f64| BigInt::from_f64(float).as_ref() == Some(number);
        match (number.to_i64(), number.to_f64().filter(is_exact)) {
            (Some(small), _) => self.integer(small, form),
            (None, Some(float)) => self.float(float, form),
            (None, None) => self.digits(number, 0, form),
        }
    }

    fn decimal(&mut self, number: &BigDecimal) {
        let is_exact = |&float: &f64| BigDecimal::from_f64(float).as_ref() == Some(number);
        if let Some(whole) = number.to_bigint().filter(|_| number.is_integer()) {
            self.big_integer(&whole, Form::Decimal);
        } else if let Some(float) = number.to_f64().filter(is_exact) {
            self.float(float, Form::Decimal);
        } else {
            let (digits, scale) = number.normalized().into_bigint_and_scale();
            self.digits(&digits, scale, Form::Decimal);
        }
    }

    fn digits(&mut self, digits: &BigInt, scale: i64, form: Form) {
        self.forms.push(form);
        self.word(Tag::Digits, scale.cast_unsigned());
        self.run(Tag::Bytes, &digits.to_signed_bytes_le());
    }

    fn run(&mut self, tag: Tag, bytes: &[u8]) {
        self.word(tag, bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    fn word(&mut self, tag: Tag, word: u64) {
        self.bytes.push(tag as u8);
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }
}
