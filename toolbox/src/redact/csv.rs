//! Finding a column of CSV that may lie among other text.

use std::mem;

/// Gives `found` each cell below a header that has this name.
pub(super) fn find_column(text: &str, name: &str, found: &mut dyn FnMut(&str)) {
    let mut rest = text;
    while let Some((line, below)) = rest.split_once('\n') {
        rest = below;
        let header = line.trim_end_matches('\r');
        let Some((delimiter, column)) = place_in_header(header, name) else { continue };
        let mut records = Records { rest: below, delimiter };
        let width = Records { rest: header, delimiter }.next().map_or(0, |cells| cells.len());
        // The table ends at the first line that has another number of cells.
        while let Some(cells) = records.next().filter(|cells| cells.len() == width) {
            cells.get(column).into_iter().for_each(|cell| found(cell));
            rest = records.rest;
        }
    }
}

/// The delimiter of a header line, and the position of the cell that is this name.
fn place_in_header(line: &str, name: &str) -> Option<(u8, usize)> {
    let quoted = format!("\"{}\"", name.replace('"', "\"\""));
    let cell = if line.contains(&quoted) { &quoted } else { name };
    // A header names a column once, but other headings may hold the name, as `card_type` does.
    let (start, delimiter) = line.match_indices(cell).find_map(|(start, _)| {
        Some((start, delimiter_around(line.get(..start)?, line.get(start + cell.len()..)?)?))
    })?;
    let up_to_name = line.get(..start + cell.len())?;
    let cells = Records { rest: up_to_name, delimiter }.next()?;
    Some((delimiter, cells.len().checked_sub(1)?))
}

/// The delimiter that sets a cell off from these two texts, if one does.
fn delimiter_around(before: &str, after: &str) -> Option<u8> {
    // Words such as `Found: ` may come before the first cell.
    let is_first = before.is_empty() || before.ends_with(' ');
    match (before.bytes().last(), after.bytes().next()) {
        (_, None) if before.is_empty() || before.ends_with(": ") => Some(b','),
        (Some(left), None) if can_delimit(left) => Some(left),
        (Some(left), Some(right)) if left == right && can_delimit(left) => Some(left),
        // A comma in a sentence has a space after it.
        (_, Some(right)) if is_first && can_delimit(right) && !after.get(1..)?.starts_with(' ') => {
            Some(right)
        }
        _ => None,
    }
}

/// Those that are left out join the words of a name or a path far more often than cells.
fn can_delimit(byte: u8) -> bool {
    byte == b'\t' || (byte.is_ascii_punctuation() && !b"\"'_-./".contains(&byte))
}

struct Records<'a> {
    rest: &'a str,
    delimiter: u8,
}

impl Iterator for Records<'_> {
    type Item = Vec<String>;

    /// A CSV crate would need a table built for each line that might be a header.
    fn next(&mut self) -> Option<Vec<String>> {
        if self.rest.is_empty() {
            return None;
        }
        let mut cells = Vec::new();
        let mut cell = String::new();
        let mut is_quoted = false;
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            match character {
                '"' if is_quoted && characters.as_str().starts_with('"') => {
                    cell.extend(characters.next())
                }
                '"' if is_quoted || cell.is_empty() => is_quoted = !is_quoted,
                _ if is_quoted => cell.push(character),
                '\r' => {}
                '\n' => break,
                _ if character == char::from(self.delimiter) => cells.push(mem::take(&mut cell)),
                _ => cell.push(character),
            }
        }
        self.rest = characters.as_str();
        cells.push(cell);
        Some(cells)
    }
}
