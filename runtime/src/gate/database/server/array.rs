//! The text of an array, as the server writes it: `{{1,2},{NULL,"a b"}}`.

use std::str::Chars;

use crate::value::Value;

/// The server allows no more.
pub(super) const MAX_DIMENSIONS: usize = 6;

/// Reads an array as lists. `element` reads the text of each one that is not NULL.
pub(super) fn parse(
    text: &str,
    delimiter: char,
    element: &mut dyn FnMut(&str) -> Value,
) -> Option<Value> {
    // An array that does not start at 1 has its bounds in front, as in `[0:1]={a,b}`.
    let (_, inside) = text.split_once('{')?;
    Reader { rest: inside.chars(), delimiter, element }.list(1)
}

struct Reader<'a> {
    rest: Chars<'a>,
    delimiter: char,
    element: &'a mut dyn FnMut(&str) -> Value,
}

impl Reader<'_> {
    /// Reads on from just after an opening brace.
    fn list(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DIMENSIONS {
            return None;
        }
        let mut items = Vec::new();
        while !self.skip('}') {
            let item = if self.skip('{') {
                self.list(depth + 1)?
            } else if self.skip('"') {
                self.quoted()?
            } else {
                self.bare()?
            };
            items.push(item);
            self.skip(self.delimiter);
        }
        Some(items.into())
    }

    fn quoted(&mut self) -> Option<Value> {
        let mut text = String::new();
        loop {
            match self.rest.next()? {
                '"' => return Some((self.element)(&text)),
                '\\' => text.push(self.rest.next()?),
                other => text.push(other),
            }
        }
    }

    fn bare(&mut self) -> Option<Value> {
        let rest = self.rest.as_str();
        let (text, after) = rest.split_at(rest.find([self.delimiter, '}'])?);
        self.rest = after.chars();
        Some(if text == "NULL" { Value::Nothing } else { (self.element)(text) })
    }

    fn skip(&mut self, wanted: char) -> bool {
        let is_next = self.rest.as_str().starts_with(wanted);
        if is_next {
            self.rest.next();
        }
        is_next
    }
}

/// Writes an element so that nothing in it can end it, or be taken for NULL.
pub(super) fn push_quoted(array: &mut String, element: &str) {
    array.push('"');
    for character in element.chars() {
        if matches!(character, '"' | '\\') {
            array.push('\\');
        }
        array.push(character);
    }
    array.push('"');
}
