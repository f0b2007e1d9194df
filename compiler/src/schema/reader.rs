//! Holding JSON against a type, and reading arguments as clients really send them.
//!
//! Invariant: values stay the text that they came in, so no number loses a digit. Reading what has
//! been read already changes nothing, so a plan's arguments can be read again at its commit.

use foldhash::{HashMap, HashSet};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::decimal::Decimal;
use super::expectation::{field_names, found, wanted};
use super::interface::{Interface, Parameter, TypeSource};
use super::types::{Bounds, Field, Type};

/// Every fault is reported at once, since each attempt costs a model a turn. But a long list that is
/// wrong throughout would say the same thing over and over.
const MAX_FAULTS: usize = 20;

/// How many values may be taken out of texts in one call. That is as many as a call may hold.
const MAX_UNQUOTED_VALUES: usize = 250_000;

/// What is wrong with a value: for each fault its path, and what would fit there.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl Interface {
    /// The arguments that the task is to be given, for a JSON object that a client has sent.
    pub fn read_arguments(&self, object: &str) -> Result<String, Mismatch> {
        let members = members(object)
            .ok_or_else(|| Mismatch("the arguments must be a JSON object".to_owned()))?;
        let mut unfilled: HashMap<_, _> =
            self.parameters.iter().map(|it| (&*it.name, it)).collect();

        let mut reader = Reader { converts: true, ..Reader::default() };
        reader.output.push('{');
        for (name, json) in &members {
            match unfilled.remove(name.as_str()) {
                None => reader.fault(|_| format!("unknown argument `{name}`")),
                // Some APIs make a model write every argument, and `null` is how it writes none.
                Some(parameter) if parameter.is_optional && *json == "null" => {}
                Some(parameter) => reader.argument(parameter, json),
            }
        }
        reader.output.push('}');

        for Parameter { name, is_optional, .. } in &self.parameters {
            if !is_optional && unfilled.contains_key(name.as_str()) {
                reader.fault(|_| format!("missing argument `{name}`"));
            }
        }
        reader.finish()
    }
}

impl Type {
    /// Whether a valid JSON value is of this type as it stands. `name` starts the path of each fault.
    pub fn check(&self, name: &str, json: &str) -> Result<(), Mismatch> {
        let mut reader = Reader { path: name.to_owned(), ..Reader::default() };
        reader.value(self, json.trim());
        reader.finish().map(drop)
    }
}

/// Copies a value to its output, part by part, for as long as the type has parts.
#[derive(Default)]
struct Reader {
    /// Whether a value that is nearly right is made right.
    converts: bool,
    unquoted_values: usize,
    /// The path of the value that is being read.
    path: String,
    output: String,
    faults: Vec<String>,
    has_more_faults: bool,
}

impl Reader {
    fn finish(mut self) -> Result<String, Mismatch> {
        if self.faults.is_empty() {
            return Ok(self.output);
        }
        if self.has_more_faults {
            self.faults.push("and more".to_owned());
        }
        Err(Mismatch(self.faults.join("; ")))
    }

    fn argument(&mut self, parameter: &Parameter, json: &str) {
        self.write_key(&parameter.name);
        self.path.clone_from(&parameter.name);
        if parameter.source == TypeSource::Declared {
            self.value(&parameter.ty, json);
        } else if !self.accept(&parameter.ty, json) {
            self.output.push_str(json);
        }
    }

    fn value(&mut self, ty: &Type, json: &str) {
        if !self.has_more_faults && !self.accept(ty, json) {
            self.fault(|path| format!("{path} must be {}, not {}", wanted(ty), found(json)));
        }
    }

    /// Writes a value and tells that it did, unless the value as a whole is not of the type. The faults
    /// of an item or a field are reported under their own paths.
    fn accept(&mut self, ty: &Type, json: &str) -> bool {
        let unquoted = self.unquote(ty, json);
        let json = unquoted.as_deref().unwrap_or(json);
        let text = || serde_json::from_str::<String>(json).ok();
        let fits = match ty {
            Type::Integer(bounds) => return self.integer(bounds, json),
            Type::List(item, bounds) => return self.list(item, bounds, json),
            Type::Record(_, fields) => return self.record(fields, json),
            Type::Any => true,
            Type::Bool => matches!(json, "true" | "false"),
            Type::Map => json.starts_with('{'),
            Type::Text(bounds) => {
                text().is_some_and(|it| bounds.contains_length(it.chars().count()))
            }
            Type::Choice(texts) => text().is_some_and(|it| texts.contains(&it)),
            Type::Number(bounds) => number(json).is_some_and(|it| bounds.contains(&it)),
        };
        if fits {
            self.output.push_str(json);
        }
        fits
    }

    /// The JSON inside a text that was sent in place of a value of another type.
    fn unquote(&mut self, ty: &Type, json: &str) -> Option<String> {
        if !self.converts || matches!(ty, Type::Any | Type::Text(_) | Type::Choice(_)) {
            return None;
        }
        let text: String = serde_json::from_str(json).ok()?;
        // One of these marks comes before every value but the outermost.
        self.unquoted_values += text.matches([',', '[', '{']).count();
        if self.unquoted_values > MAX_UNQUOTED_VALUES {
            return None;
        }
        // Parsing it in full also holds it to the limits on depth and on the size of a number.
        serde_json::from_str::<Value>(&text).ok()?;
        Some(text.trim().to_owned())
    }

    /// `42.0` is an integer to JSON Schema, and would be a float to the task.
    fn integer(&mut self, bounds: &Bounds, json: &str) -> bool {
        let Some(value) = number(json) else { return false };
        if !value.is_whole() || !bounds.contains(&value) {
            return false;
        }
        self.output.push_str(value.to_plain_digits().as_deref().unwrap_or(json));
        true
    }

    fn list(&mut self, item_type: &Type, bounds: &Bounds, json: &str) -> bool {
        let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) else { return false };
        if !bounds.contains_length(items.len()) {
            return false;
        }
        self.output.push('[');
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.output.push(',');
            }
            self.under(&format!("[{index}]"), |reader| reader.value(item_type, item.get()));
        }
        self.output.push(']');
        true
    }

    fn record(&mut self, fields: &[Field], json: &str) -> bool {
        let Some(members) = members(json) else { return false };
        let mut unfilled: HashMap<_, _> = fields.iter().map(|it| (&*it.name, &it.ty)).collect();
        self.output.push('{');
        for (name, value) in &members {
            self.write_key(name);
            self.under(&format!(".{name}"), |reader| match unfilled.remove(name.as_str()) {
                Some(ty) => reader.value(ty, value),
                None => reader.fault(|path| {
                    format!("{path} is unknown: the fields are {}", field_names(fields))
                }),
            });
        }
        self.output.push('}');

        for Field { name, ty, .. } in fields.iter().filter(|it| unfilled.contains_key(&*it.name)) {
            self.fault(|path| format!("{path}.{name} is missing, and must be {}", wanted(ty)));
        }
        true
    }

    fn write_key(&mut self, name: &str) {
        if !self.output.ends_with('{') {
            self.output.push(',');
        }
        self.output.push_str(&Value::from(name).to_string());
        self.output.push(':');
    }

    /// Reads with one more step on the path.
    fn under(&mut self, step: &str, read: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push_str(step);
        read(self);
        self.path.truncate(length);
    }

    /// `describe` is given the path.
    fn fault(&mut self, describe: impl FnOnce(&str) -> String) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(describe(&self.path));
        } else {
            self.has_more_faults = true;
        }
    }
}

fn number(json: &str) -> Option<Decimal> {
    let is_number = json.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    if is_number { Some(Decimal::of_json(json)) } else { None }
}

/// The members of an object, in order. Of two with one name only the later is kept, so the task cannot
/// be given a value that was not checked.
fn members(json: &str) -> Option<Vec<(String, &str)>> {
    let mut members = serde_json::Deserializer::from_str(json).deserialize_map(Members).ok()?;
    let mut seen = HashSet::default();
    members.reverse();
    members.retain(|(name, _)| seen.insert(name.clone()));
    members.reverse();
    Some(members)
}

struct Members;

impl<'json> Visitor<'json> for Members {
    type Value = Vec<(String, &'json str)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'json>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((name, value)) = object.next_entry::<String, &RawValue>()? {
            members.push((name, value.get()));
        }
        Ok(members)
    }
}
