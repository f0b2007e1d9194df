//! HTML.

mod matching;
mod parsing;
mod tokens;
mod visible_text;

use scraper::ElementRef;

use crate::value::{Map, Value};

pub(super) fn select(html: &str, selector: &str) -> Result<Value, String> {
    let selector = matching::parse(selector)?;
    let page = parsing::parse(html)?;
    Ok(Value::List(matching::find(&page, &selector)?.into_iter().map(describe).collect()))
}

pub(super) fn text(html: &str) -> Result<String, String> {
    parsing::parse(html).map(|page| visible_text::of(page.root_element()))
}

fn describe(element: ElementRef) -> Value {
    let attributes = element.value().attrs.iter().map(|(name, value)| {
        let prefix = name.prefix.as_deref().filter(|prefix| !prefix.is_empty());
        let name =
            prefix.map_or_else(|| name.local.to_string(), |it| format!("{it}:{}", name.local));
        (name, Value::from(&**value))
    });
    Value::Map(Map::from_iter([
        ("tag", element.value().name().into()),
        ("attrs", Map::from_iter(attributes).into()),
        ("text", String::from_iter(element.text()).into()),
        ("html", element.inner_html().into()),
    ]))
}
