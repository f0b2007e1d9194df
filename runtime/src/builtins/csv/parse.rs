//! `csv_parse`.
//!
//! Invariant: all that depends on a column's name is settled once, from the header. A row then costs
//! only its cells, and shares its keys with every other.

use std::rc::Rc;

use foldhash::HashSet;

use super::cells::Kind;
use super::layout::{Layout, LowerHeader, filled_cells, is_blank_line};
use super::options::{delimiter, flag, texts};
use super::records::{Field, Records};
use crate::builtins::{Args, Options};
use crate::error::{Error, Result};
use crate::ops::excerpt;
use crate::value::{Keys, Map, Text, Value};

/// How much of the header an error shows.
const MAX_LISTED_NAMES: usize = 12;

const OPTIONS: [&str; 7] =
    ["delimiter", "headers", "types", "missing", "numbers", "skip", "decimal"];

pub(super) fn parse(args: &Args) -> Result<Value> {
    let text = args.text(0)?;
    let options = Options::read(args, 1, &OPTIONS)?;
    let has_header = flag(&options, "headers")?.unwrap_or(true);
    let types = types(&options, has_header)?;
    let untyped =
        if flag(&options, "numbers")? == Some(true) { Kind::NumberOrText } else { Kind::Text };
    let missing = texts(&options, "missing")?.unwrap_or_default();
    let has_decimal_comma = has_decimal_comma(&options)?;
    let skip = options.count("skip")?.map(|lines| usize::try_from(lines).unwrap_or(usize::MAX));

    let layout = Layout::of(text, delimiter(&options)?).skipping(skip.unwrap_or(0));
    let mut records = layout.records();
    let mut first = Vec::new();
    if !records.read(&mut first)? {
        return Ok(Vec::<Value>::new().into());
    }
    let mut table = Table {
        header: None,
        kinds: vec![Some(untyped); first.len()],
        missing: missing.iter().map(Text::as_str).collect(),
        has_decimal_comma,
    };
    if !has_header {
        let first_row = table.row(&first, &records)?;
        return table.rows(vec![first_row], &mut records);
    }

    let skip_option = |header: LowerHeader| {
        format!("{{\"skip\": {}}}", header.lines_above.saturating_add(skip.unwrap_or(0)))
    };
    // Such a title can pass for a header, and the true header for a row.
    if skip != Some(0)
        && looks_like_title(&first)
        && let Some(header) = layout.lower_header(&first).filter(|header| !header.has_numbers)
    {
        fail!(
            "csv_parse: line {} looks like a title row; pass it with the option {}, or give \
             {{\"skip\": 0}} if it is the header",
            records.line(),
            skip_option(header)
        );
    }
    let rows = table
        .set_header(&first, layout, &types)
        .and_then(|()| table.rows(Vec::new(), &mut records));
    rows.map_err(|fault| match layout.lower_header(&first) {
        Some(header) => Error::new(format!(
            "{fault}; if a title row is above the header, pass it with the option {}",
            skip_option(header)
        )),
        None => fault,
    })
}

/// A title fills only the first cell of its row.
fn looks_like_title(fields: &[Field]) -> bool {
    filled_cells(fields.get(1..).unwrap_or_default()) == 0
}

fn has_decimal_comma(options: &Options) -> Result<bool> {
    let is_comma = options.parsed("decimal", r#""." or ",""#, |mark| match mark.as_str()? {
        "." => Some(false),
        "," => Some(true),
        _ => None,
    })?;
    Ok(is_comma.unwrap_or(false))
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

/// The positions of the columns whose header and cells are all empty, as a spreadsheet leaves them.
fn empty_columns(header: &[Field], layout: Layout) -> Result<Vec<usize>> {
    let unnamed = header.iter().enumerate().filter(|(_, name)| name.is_blank());
    let mut empty: Vec<usize> = unnamed.map(|(position, _)| position).collect();
    let mut records = layout.records();
    let mut fields = Vec::new();
    while !empty.is_empty() && records.read(&mut fields)? {
        // A record of another width is skipped or refused when the rows are read.
        if fields.len() == header.len() {
            empty.retain(|&position| fields.get(position).is_some_and(Field::is_blank));
        }
    }
    Ok(empty)
}

/// How each record becomes a row.
struct Table<'a> {
    header: Option<Rc<Keys>>,
    /// One for each field of a record; `None` for a column that is dropped.
    kinds: Vec<Option<Kind>>,
    missing: HashSet<&'a str>,
    has_decimal_comma: bool,
}

impl Table<'_> {
    fn names(&self) -> &[Text] {
        self.header.as_deref().map_or(&[], Keys::names)
    }

    fn set_header(
        &mut self,
        fields: &[Field],
        layout: Layout,
        types: &[(Text, Kind)],
    ) -> Result<()> {
        for position in empty_columns(fields, layout)? {
            if let Some(kind) = self.kinds.get_mut(position) {
                *kind = None;
            }
        }
        let kept = fields.iter().zip(&self.kinds).filter(|(_, kind)| kind.is_some());
        let names: Vec<&str> = kept.map(|(field, _)| &*field.text).collect();
        let mut seen = HashSet::default();
        if let Some(repeat) = names.iter().find(|name| !seen.insert(**name)) {
            fail!("csv_parse: line {}: duplicate header {}", layout.first_line(), excerpt(repeat));
        }
        self.header = Some(Rc::new(names.into_iter().map(Text::from).collect()));
        types.iter().try_for_each(|(name, kind)| self.set_kind(name, *kind))
    }

    /// Adds the records that are still unread to `rows`.
    fn rows(&self, mut rows: Vec<Value>, records: &mut Records) -> Result<Value> {
        let mut fields = Vec::new();
        while records.read(&mut fields)? {
            if fields.len() == self.kinds.len() {
                rows.push(self.row(&fields, records)?);
            } else if !is_blank_line(&fields) {
                return Err(self.wrong_width(fields.len(), records.line()));
            }
        }
        Ok(rows.into())
    }

    fn set_kind(&mut self, name: &Text, kind: Kind) -> Result<()> {
        let position = self.header.as_ref().and_then(|keys| keys.position(name));
        let Some(slot) = position.and_then(|at| self.kinds.iter_mut().flatten().nth(at)) else {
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
            let Some(kind) = *kind else { continue };
            let cell = if !field.is_quoted && self.missing.contains(&*field.text) {
                Ok(Value::Nothing)
            } else if self.has_decimal_comma {
                kind.read_with_decimal_comma(field)
            } else {
                kind.read(field)
            };
            match cell {
                Ok(cell) => cells.push(cell),
                Err(expected) => {
                    return Err(self.misfit(field, kind, cells.len(), expected, records));
                }
            }
        }
        Ok(match &self.header {
            Some(keys) => Map::from_parts(Rc::clone(keys), cells).into(),
            None => cells.into(),
        })
    }

    #[cold]
    fn misfit(
        &self,
        field: &Field,
        kind: Kind,
        column: usize,
        expected: &str,
        records: &Records,
    ) -> Error {
        let name = self.names().get(column).map_or("", Text::as_str);
        let line = records.line();
        let name = excerpt(name);
        let cell = excerpt(&field.text);
        let advice = match kind.read_with_decimal_comma(field) {
            Ok(_) => r#"; if that is a decimal comma, give the option {"decimal": ","}"#,
            Err(_) => "",
        };
        Error::new(format!(
            "csv_parse: line {line}, column {name}: expected {expected}, got {cell}{advice}"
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

    /// A header with a delimiter inside a name has most likely been cut by the wrong one.
    fn advice(&self) -> String {
        let suspects: &[char] =
            if self.names().len() == 1 { &[';', '\t', ',', '|'] } else { &[';', '\t'] };
        match self.names().iter().find_map(|name| name.matches(suspects).next()) {
            Some(delimiter) => {
                format!("; try the option {{\"delimiter\": {}}}", excerpt(delimiter))
            }
            None => String::new(),
        }
    }
}
