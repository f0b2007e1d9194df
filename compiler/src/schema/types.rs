//! The types that a tag can name, with every `type` written out in place.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Number, Value};

use super::decimal::Decimal;

/// A set of JSON values. Its depth and size are bounded, so it may be walked by recursion.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `any`
    Any,
    /// `bool`
    Bool,
    /// `map`
    Map,
    /// `text`, with bounds on its length in characters.
    Text(Bounds),
    /// `number`
    Number(Bounds),
    /// `integer`
    Integer(Bounds),
    /// `"a" | "b"`
    Choice(Vec<String>),
    /// `list of T`, with bounds on its length.
    List(Box<Type>, Bounds),
    /// A `type`, by its name. It has all of its fields and no others.
    Record(String, Vec<Field>),
}

/// One field of a `type`.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) description: Option<String>,
}

/// `MIN..MAX`, which includes both ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    pub(super) min: Option<Number>,
    pub(super) max: Option<Number>,
}

impl Type {
    /// The words that are types in every file. They win over a `type` of the same name.
    pub(crate) const WORDS: [&str; 7] = ["text", "number", "integer", "bool", "list", "map", "any"];

    /// The type that one of [`Self::WORDS`] stands for.
    pub(super) fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "text" => Self::Text(Bounds::default()),
            "number" => Self::Number(Bounds::default()),
            "integer" => Self::Integer(Bounds::default()),
            "bool" => Self::Bool,
            "list" => Self::List(Box::new(Self::Any), Bounds::default()),
            "map" => Self::Map,
            "any" => Self::Any,
            _ => return None,
        })
    }

    /// The nearest of the five types that a signature can declare, or `any`.
    pub(super) fn widened(&self) -> Self {
        match self {
            Self::Any => Self::Any,
            Self::Bool => Self::Bool,
            Self::Text(_) | Self::Choice(_) => Self::Text(Bounds::default()),
            Self::Number(_) | Self::Integer(_) => Self::Number(Bounds::default()),
            Self::List(..) => Self::List(Box::new(Self::Any), Bounds::default()),
            Self::Map | Self::Record(..) => Self::Map,
        }
    }

    /// Makes a text of each field with one of these names, at any depth, as a mask does to a value.
    pub fn mask(&mut self, names: &BTreeSet<String>) {
        match self {
            Self::List(item, _) => item.mask(names),
            Self::Record(_, fields) => {
                for field in fields {
                    if names.contains(&field.name) {
                        field.ty = Self::Text(Bounds::default());
                    } else {
                        field.ty.mask(names);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Bounds {
    pub(super) fn is_open(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }

    pub(super) fn contains(&self, value: &Decimal) -> bool {
        self.min.as_ref().is_none_or(|min| Decimal::from(min) <= *value)
            && self.max.as_ref().is_none_or(|max| *value <= Decimal::from(max))
    }

    pub(super) fn contains_length(&self, length: usize) -> bool {
        self.is_open() || self.contains(&Decimal::from(&Number::from(length)))
    }
}

/// As a tag would write it, with the fields of each `type` after its name.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Map => f.write_str("map"),
            Self::Text(bounds) => write!(f, "text{bounds}"),
            Self::Number(bounds) => write!(f, "number{bounds}"),
            Self::Integer(bounds) => write!(f, "integer{bounds}"),
            Self::Choice(texts) => f.write_str(&quoted(texts).join(" | ")),
            Self::List(item, bounds) if **item == Self::Any => write!(f, "list{bounds}"),
            Self::List(item, bounds) => write!(f, "list{bounds} of {item}"),
            Self::Record(name, fields) => {
                let fields = fields.iter().map(|field| format!("{}: {}", field.name, field.ty));
                write!(f, "{name} {{{}}}", Vec::from_iter(fields).join(", "))
            }
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.min, &self.max) {
            (None, None) => Ok(()),
            (Some(min), None) => write!(f, "({min}..)"),
            (None, Some(max)) => write!(f, "(..{max})"),
            (Some(min), Some(max)) => write!(f, "({min}..{max})"),
        }
    }
}

/// Each text as a JSON string.
pub(super) fn quoted(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| Value::from(text.as_str()).to_string()).collect()
}
