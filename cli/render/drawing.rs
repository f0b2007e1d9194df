//! One diagnostic, drawn under the source that it points at.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::ptr;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use synsema_bytecode::escape::visible;
use synsema_compiler::{Diagnostic, Place, Severity};

use super::excerpt::{Excerpt, sentence};

pub(super) fn draw(out: &mut impl Write, diagnostic: &Diagnostic, colour: bool) -> io::Result<()> {
    let (kind, primary_colour) = match diagnostic.severity {
        Severity::Error => (ReportKind::Error, Color::Red),
        Severity::Warning if diagnostic.rule.is_note => (ReportKind::Advice, Color::Cyan),
        Severity::Warning => (ReportKind::Warning, Color::Yellow),
    };
    let primary = &diagnostic.primary;
    let mut labels: Vec<_> = diagnostic.secondary.iter().chain([primary]).collect();
    labels.sort_by_key(|label| (label.place.path != primary.place.path, label.place.span));

    let mut pages = Pages::default();
    let mut marks = Vec::new();
    let mut focus = Mark::default();
    for label in labels {
        let mark = pages.add(&label.place);
        let mut label_colour = Color::Blue;
        if ptr::eq(label, primary) {
            focus = mark.clone();
            label_colour = primary_colour;
        }
        let remark = label.remark.unwrap_or("here");
        marks.push(Label::new(mark).with_color(label_colour).with_message(remark));
    }

    let mut report = Report::build(kind, focus)
        .with_config(Config::new().with_color(colour).with_index_type(IndexType::Byte))
        .with_code(diagnostic.rule.name)
        .with_message(sentence(&diagnostic.message))
        .with_labels(marks);
    report.with_helps(diagnostic.help.as_deref().map(sentence));
    let mut drawing = Vec::new();
    report.finish().write(ariadne::sources(pages.texts), &mut drawing)?;

    // Ariadne counts the column in the excerpt, which escapes and cuts have shifted.
    let start = primary.place.start();
    let heading = |column| format!(" {}:{}:{column} ", visible(&primary.place.path), start.line);
    let drawn = heading(Excerpt::of(&primary.place).column());
    let real = heading(start.column);
    let mut drawing = String::from_utf8_lossy(&drawing).replacen(&drawn, &real, 1);
    // A kind with a name of our own would be coloured even where colour is off.
    if diagnostic.rule.is_note {
        drawing = drawing.replacen("Advice:", "Note:", 1);
    }
    writeln!(out, "{}", super::defused(&drawing))
}

/// A file's name, and bytes of its page.
type Mark = (String, Range<usize>);

/// What ariadne is given in place of each file: the excerpts on their own lines, and nothing else.
#[derive(Default)]
struct Pages {
    texts: BTreeMap<String, String>,
}

impl Pages {
    fn add(&mut self, place: &Place) -> Mark {
        let name = visible(&place.path).into_owned();
        let page = self.texts.entry(name.clone()).or_default();
        let gap = (place.start().line as usize - 1).saturating_sub(page.matches('\n').count());
        page.push_str(&"\n".repeat(gap));
        let Excerpt { text, marked } = Excerpt::of(place);
        let span = page.len() + marked.start..page.len() + marked.end;
        page.push_str(&text);
        page.push('\n');
        (name, span)
    }
}
