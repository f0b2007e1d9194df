//! What a variable can hold.
//!
//! Invariant: a value is a tag and one machine word, and every payload is an integer or a thin
//! pointer. That lets the compiler keep a value in two registers instead of copying it through
//! memory, which is why the bools are variants and a float is stored as its bits.
//!
//! Invariant: lists and maps are shared until written, and a write to a shared one copies it first.
//! So data is never cyclic: every cycle passes through a [`Cell`] or a [`Module`].

mod cell;
mod keys;
mod list;
mod map;
mod module;
mod secret;
mod task;
mod teardown;
mod text;

use std::hint::cold_path;
use std::mem;
use std::rc::Rc;

use bigdecimal::BigDecimal;
use num_bigint::BigInt;

use crate::time::{Datetime, Duration, Time};

pub(crate) use cell::Cell;
pub(crate) use keys::Keys;
pub(crate) use list::List;
pub(crate) use map::Map;
pub(crate) use module::{Globals, Module};
pub(crate) use secret::{Part, Piece, Secret, Source, common_hosts};
pub(crate) use task::{Aggregate, Closure, Constructor, Native};
pub(crate) use text::Text;

/// The scalars come first, so that "needs no drop" is one comparison.
#[derive(Default)]
pub(crate) enum Value {
    /// A variable whose `let` has not run, or an omitted argument. Programs never see it.
    Unbound,
    #[default]
    Nothing,
    False,
    True,
    Int(i64),
    Float(Float),
    /// Always outside the range of `Int`; build it with `Value::from`.
    Big(Rc<BigInt>),
    Decimal(Rc<BigDecimal>),
    Text(Text),
    Bytes(Rc<Vec<u8>>),
    Secret(Rc<Secret>),
    List(List),
    Map(Map),
    /// A map to programs; see [`Value::to_map`].
    Module(Rc<Module>),
    Closure(Rc<Closure>),
    Native(Rc<Native>),
    /// A variable that closures share. Programs never see it.
    Cell(Cell),
    /// A date, a datetime or a duration.
    Time(Rc<Time>),
}

const _: () = assert!(size_of::<Value>() == 16);

/// A derived clone jumps through a table even for a number.
impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        if !self.is_scalar() {
            cold_path();
            return self.shared();
        }
        match *self {
            Self::Int(number) => Self::Int(number),
            Self::Float(number) => Self::Float(number),
            Self::True => Self::True,
            Self::False => Self::False,
            Self::Nothing => Self::Nothing,
            _ => Self::Unbound,
        }
    }
}

/// An `f64`, kept as its bits.
#[derive(Clone, Copy)]
pub(crate) struct Float(u64);

impl Float {
    #[inline(always)]
    pub(crate) fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl Value {
    /// What `type_of` gives.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Unbound | Self::Nothing | Self::Cell(_) => "nothing",
            Self::False | Self::True => "bool",
            Self::Int(_) | Self::Float(_) | Self::Big(_) => "number",
            Self::Decimal(_) => "decimal",
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
            Self::Secret(_) => "secret",
            Self::List(_) => "list",
            Self::Map(_) | Self::Module(_) => "map",
            Self::Closure(_) | Self::Native(_) => "task",
            Self::Time(time) => time.type_name(),
        }
    }

    /// What a builtin calls an argument of the wrong type. A float is told from an integer.
    pub(crate) fn name_in_mismatch(&self) -> &'static str {
        match self {
            Self::Float(_) => "float",
            other => other.type_name(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Self::True => true,
            Self::False => false,
            other => other.is_filled(),
        }
    }

    #[inline(never)]
    fn is_filled(&self) -> bool {
        match self {
            Self::Unbound | Self::Nothing | Self::False | Self::Cell(_) => false,
            Self::True | Self::Big(_) | Self::Closure(_) | Self::Native(_) | Self::Time(_) => true,
            Self::Int(number) => *number != 0,
            Self::Float(number) => number.get() != 0.0,
            Self::Decimal(number) => !num_traits::Zero::is_zero(&**number),
            Self::Text(text) => !text.is_empty(),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::Secret(secret) => !secret.is_empty(),
            Self::List(list) => !list.is_empty(),
            Self::Map(map) => !map.is_empty(),
            Self::Module(module) => !module.is_empty(),
        }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    pub(crate) fn is_task(&self) -> bool {
        matches!(self, Self::Closure(_) | Self::Native(_))
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self {
            Self::True => Some(true),
            Self::False => Some(false),
            _ => None,
        }
    }

    pub(crate) fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    /// The map, or a module's exports as they are at this moment.
    pub(crate) fn to_map(&self) -> Option<Map> {
        match self {
            Self::Map(map) => Some(map.clone()),
            Self::Module(module) => Some(module.snapshot()),
            _ => None,
        }
    }

    /// The items of a list or the slots of a map, for writing, if nothing else holds it.
    #[inline(always)]
    pub(crate) fn parts_mut(&mut self) -> Option<&mut [Value]> {
        match self {
            Self::List(list) => list.get_mut().map(Vec::as_mut_slice),
            Self::Map(map) => map.unshared_slots(),
            _ => None,
        }
    }

    /// Whether the two are one list, map, text or bytes in memory.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(one), Self::List(other)) => one.is(other),
            (Self::Map(one), Self::Map(other)) => one.address() == other.address(),
            (Self::Text(one), Self::Text(other)) => one.is(other),
            (Self::Bytes(one), Self::Bytes(other)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_scalar(&self) -> bool {
        use Value::{False, Float, Int, Nothing, True, Unbound};
        matches!(self, Unbound | Nothing | False | True | Int(_) | Float(_))
    }

    /// Another reference to a value that is no scalar.
    #[inline(always)]
    fn shared(&self) -> Self {
        match self {
            Self::Big(it) => Self::Big(it.clone()),
            Self::Decimal(it) => Self::Decimal(it.clone()),
            Self::Text(it) => Self::Text(it.clone()),
            Self::Bytes(it) => Self::Bytes(it.clone()),
            Self::Secret(it) => Self::Secret(it.clone()),
            Self::List(it) => Self::List(it.clone()),
            Self::Map(it) => Self::Map(it.clone()),
            Self::Module(it) => Self::Module(it.clone()),
            Self::Closure(it) => Self::Closure(it.clone()),
            Self::Native(it) => Self::Native(it.clone()),
            Self::Cell(it) => Self::Cell(it.clone()),
            Self::Time(it) => Self::Time(it.clone()),
            Self::Unbound
            | Self::Nothing
            | Self::False
            | Self::True
            | Self::Int(_)
            | Self::Float(_) => Self::Nothing,
        }
    }

    /// Moves the value out and leaves `nothing`.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> Self {
        mem::take(self)
    }

    /// Assigns, keeping the drop of a heap value out of line: plain `=` costs a call every time.
    #[inline(always)]
    pub(crate) fn set(&mut self, value: Self) {
        #[inline(never)]
        fn overwrite(place: &mut Value, value: Value) {
            mem::replace(place, value).release();
        }
        if self.is_scalar() {
            mem::forget(mem::replace(self, value));
        } else {
            cold_path();
            overwrite(self, value);
        }
    }

    /// Drops the value, with no call if it is a scalar.
    #[inline(always)]
    pub(crate) fn discard(self) {
        #[inline(never)]
        fn release(value: Value) {
            value.release();
        }
        if self.is_scalar() { mem::forget(self) } else { release(self) }
    }

    /// Drops the value. Testing for the usual kinds is quicker than a jump through a table.
    #[inline(always)]
    fn release(self) {
        match self {
            Self::Map(map) => drop(map),
            Self::List(list) => drop(list),
            Self::Text(text) => drop(text),
            other => drop(other),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => |$it:ident| $value:expr,)+) => {$(
        impl From<$from> for Value {
            #[inline(always)]
            fn from($it: $from) -> Self {
                $value
            }
        }
    )+};
}

conversions! {
    bool => |truth| if truth { Self::True } else { Self::False },
    i64 => |number| Self::Int(number),
    usize => |count| i64::try_from(count).map_or_else(|_| BigInt::from(count).into(), Self::Int),
    f64 => |number| Self::Float(Float(number.to_bits())),
    BigInt => |big| i64::try_from(&big).map_or_else(|_| Self::Big(Rc::new(big)), Self::Int),
    BigDecimal => |number| Self::Decimal(Rc::new(number)),
    Text => |text| Self::Text(text),
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text.into()),
    Vec<u8> => |bytes| Self::Bytes(Rc::new(bytes)),
    Secret => |secret| Self::Secret(Rc::new(secret)),
    List => |list| Self::List(list),
    Vec<Value> => |items| Self::List(items.into()),
    Map => |map| Self::Map(map),
    Time => |time| Self::Time(Rc::new(time)),
    jiff::civil::Date => |date| Time::Date(date).into(),
    Datetime => |datetime| Time::Datetime(datetime).into(),
    Duration => |duration| Time::Duration(duration).into(),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nothing, Into::into)
    }
}
