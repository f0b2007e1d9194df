//! `csv_parse`.
//!
//! Invariant: all that depends on a column's name is settled once, from the header. A row then costs
//! only its cells, and shares its keys with every other.

use std::rc::Rc;

use foldhash::HashSet;

use super::cells::Kind;
use super::options::{delimiter, flag, texts};
use super::records::{Field, Records};
use crate::builtins::{Args, Options};
use crate::error::{Error, Result};
use crate::ops::excerpt;
use crate::value::{Keys, Map, Text, Value};

/// How much of the header an error shows.
const MAX_LISTED_NAMES: usize = 12;

pub(super) fn parse(args: &Args) -> Result<Value> {
    let text = args.text(0)?;
    let options = Options::read(args, 1, &["delimiter", "headers", "types", "missing", "numbers"])?;
    let has_header = flag(&options, "headers")?.unwrap_or(true);
    let types = types(&options, has_header)?;
    let untyped =
        if flag(&options, "numbers")? == Some(true) { Kind::NumberOrText } else { Kind::Text };
    let missing = texts(&options, "missing")?.unwrap_or_default();

    let mut records = Records::new(text, delimiter(&options)?);
    let mut fields = Vec::new();
    let mut rows = Vec::new();
    if !records.read(&mut fields)? {
        return Ok(rows.into());
    }
    let mut table = Table {
        header: has_header.then(|| header(&fields, &records)).transpose()?,
        kinds: vec![untyped; fields.len()],
        missing: missing.iter().map(Text::as_str).collect(),
    };
    types.iter().try_for_each(|(name, kind)| table.set_kind(name, *kind))?;
    if !has_header {
        rows.push(table.row(&fields, &records)?);
    }
    while records.read(&mut fields)? {
        if fields.len() == table.kinds.len() {
            rows.push(table.row(&fields, &records)?);
        } else if !is_blank(&fields) {
            return Err(table.wrong_width(fields.len(), records.line()));
        }
    }
    Ok(rows.into())
}

fn types(options: &Options, has_header: bool) -> Result<Vec<(Text, Kind)>> {
    let Some(types) = options.parsed("types", "a map from column to type", Value::to_map)? else {
        return Ok(Vec::new());
    };
    if !has_header {
        fail!("csv_parse: the option 'types' names columns, so it needs 'headers'");
    }
    let kinds = types.iter().map(|(name, kind)| match kind.as_str().and_then(Kind::named) {
        Some(kind) => Ok((name.clone(), kind)),
        None => {
            let kind = kind.as_str().map_or(kind.type_name().into(), excerpt);
            let name = excerpt(name);
            fail!("csv_parse: unknown type {kind} for column {name}; the types are {}", Kind::NAMES)
        }
    });
    kinds.collect()
}

fn header(fields: &[Field], records: &Records) -> Result<Rc<Keys>> {
    let mut seen = HashSet::default();
    if let Some(repeat) = fields.iter().find(|field| !seen.insert(&field.text)) {
        fail!("csv_parse: line {}: duplicate header {}", records.line(), excerpt(&repeat.text));
    }
    Ok(Rc::new(fields.iter().map(|field| Text::from(&*field.text)).collect()))
}

fn is_blank(fields: &[Field]) -> bool {
    matches!(fields, [only] if !only.is_quoted && only.text.trim_matches([' ', '\t']).is_empty())
}

/// How each record becomes a row.
struct Table<'a> {
    header: Option<Rc<Keys>>,
    kinds: Vec<Kind>,
    missing: HashSet<&'a str>,
}

impl Table<'_> {
    fn names(&self) -> &[Text] {
        self.header.as_deref().map_or(&[], Keys::names)
    }

    fn set_kind(&mut self, name: &Text, kind: Kind) -> Result<()> {
        let position = self.header.as_ref().and_then(|keys| keys.position(name));
        let Some(slot) = position.and_then(|at| self.kinds.get_mut(at)) else {
            let first = self.names().iter().take(MAX_LISTED_NAMES).map(|name| excerpt(name));
            let more = (self.names().len() > MAX_LISTED_NAMES).then(|| "…".to_owned());
            let header = first.chain(more).collect::<Vec<_>>().join(", ");
            let name = excerpt(name);
            let advice = self.advice();
            fail!("csv_parse: column {name} is not in the header, which has {header}{advice}")
        };
        *slot = kind;
        Ok(())
    }

    #[inline]
    fn row(&self, fields: &[Field], records: &Records) -> Result<Value> {
        let mut cells = Vec::with_capacity(fields.len());
        for (field, kind) in fields.iter().zip(&self.kinds) {
            let is_missing = !field.is_quoted && self.missing.contains(&*field.text);
            match if is_missing { Ok(Value::Nothing) } else { kind.read(field) } {
                Ok(cell) => cells.push(cell),
                Err(expected) => return Err(self.misfit(field, cells.len(), expected, records)),
            }
        }
        Ok(match &self.header {
            Some(keys) => Map::from_parts(Rc::clone(keys), cells).into(),
            None => cells.into(),
        })
    }

    #[cold]
    fn misfit(&self, field: &Field, column: usize, expected: &str, records: &Records) -> Error {
        let name = self.names().get(column).map_or("", Text::as_str);
        let line = records.line();
        let name = excerpt(name);
        let cell = excerpt(&field.text);
        Error::new(format!(
            "csv_parse: line {line}, column {name}: expected {expected}, got {cell}"
        ))
    }

    #[cold]
    fn wrong_width(&self, found: usize, line: usize) -> Error {
        let width = self.kinds.len();
        let advice = self.advice();
        let plural = if found == 1 { "" } else { "s" };
        Error::new(format!(
            "csv_parse: line {line} has {found} field{plural}, but the first record has {width}{advice}"
        ))
    }

    /// A header that came out as one name most likely has another delimiter.
    fn advice(&self) -> String {
        let [name] = self.names() else { return String::new() };
        name.matches([';', '\t', ',', '|']).next().map_or_else(String::new, |delimiter| {
            format!("; try the option {{\"delimiter\": {}}}", excerpt(delimiter))
        })
    }
}
