//! XML.
//!
//! Invariant: a DOCTYPE that declares an entity is refused, so none can expand or name a file.

use foldhash::HashSet;
use roxmltree::{Document, Node, ParsingOptions};

use super::{MAX_ATTRIBUTES, too_many_attributes};
use crate::value::{Map, Text, Value};

const MAX_DEPTH: usize = 256;

/// The parser searches the prefixes in force for each name, and copies them for each declaration.
const MAX_PREFIXES: usize = 256;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    // No tag holds a `<`, even in a value.
    if text.split('<').skip(1).any(|markup| attributes_at_start(markup) > MAX_ATTRIBUTES) {
        return Err(too_many_attributes());
    }
    let prefixes = text.split("xmlns:").skip(1).map(name_at_start).collect::<HashSet<_>>();
    if prefixes.len() > MAX_PREFIXES {
        return Err(format!("the document has over {MAX_PREFIXES} namespace prefixes"));
    }
    refuse_entities(text)?;
    let document = parse_with_doctype(text).map_err(invalid)?;
    let root = document.root_element();
    Ok(Map::from_iter([(name(root), read(root, 1)?)]).into())
}

/// With no resolver, the parser opens nothing that a DOCTYPE names.
fn parse_with_doctype(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options)
}

/// The parser cannot be told to refuse entities, so it is shown the text with their keyword
/// misspelt. That is harmless in a comment or a CDATA section, and an unknown token in a DOCTYPE.
fn refuse_entities(text: &str) -> Result<(), String> {
    if !text.contains("<!ENTITY") {
        return Ok(());
    }
    match parse_with_doctype(&text.replace("<!ENTITY", "<!entity")) {
        Ok(_) => Ok(()),
        Err(roxmltree::Error::UnknownToken(_)) => {
            Err("a DOCTYPE that declares an entity is not allowed".to_owned())
        }
        Err(other) => Err(invalid(other)),
    }
}

fn invalid(fault: roxmltree::Error) -> String {
    format!("invalid XML: {fault}")
}

fn read(element: Node, depth: usize) -> Result<Value, String> {
    if depth > MAX_DEPTH {
        return Err(format!("elements are nested over {MAX_DEPTH} levels deep"));
    }
    let mut members = Map::new();
    for attribute in element.attributes() {
        let name = name_at_start(source_from(element, attribute.range().start));
        members.insert(format!("@{name}"), attribute.value());
    }
    let mut own_text = String::new();
    for child in element.children() {
        if child.is_element() {
            add_child(&mut members, name(child).into(), read(child, depth + 1)?);
        } else if child.is_text() {
            own_text.extend(child.text());
        }
    }
    let own_text = Some(own_text.trim()).filter(|text| !text.is_empty());
    if members.is_empty() {
        return Ok(own_text.into());
    }
    if let Some(text) = own_text {
        members.insert("#text", text);
    }
    Ok(members.into())
}

/// No element reads as a list, so a list here is always of namesakes.
fn add_child(members: &mut Map, name: Text, child: Value) {
    match members.get_mut(&name) {
        None => _ = members.push(name, child),
        Some(Value::List(namesakes)) => namesakes.make_mut().push(child),
        Some(first) => *first = vec![first.take(), child].into(),
    }
}

/// The name as it is written. The parser keeps the namespace, and forgets which prefix chose it.
fn name<'a>(element: Node<'_, 'a>) -> &'a str {
    name_at_start(source_from(element, element.range().start + "<".len()))
}

fn source_from<'a>(node: Node<'_, 'a>, start: usize) -> &'a str {
    node.document().input_text().get(start..).unwrap_or_default()
}

/// Counts the `=` signs outside quotes, up to the end of the tag.
fn attributes_at_start(markup: &str) -> usize {
    let mut count = 0;
    let mut quote = None;
    for byte in markup.bytes() {
        match (quote, byte) {
            (None, b'>' | b'!' | b'?') => break,
            (None, b'=') => count += 1,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if byte == open => quote = None,
            _ => {}
        }
    }
    count
}

fn name_at_start(markup: &str) -> &str {
    markup.split([' ', '\t', '\r', '\n', '/', '>', '=']).next().unwrap_or_default()
}
