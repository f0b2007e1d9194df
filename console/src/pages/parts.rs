//! What several pages have.

use askama::Template;
use askama::filters::HtmlSafe;
use synsema_toolbox::internal::ListFilter;
use synsema_toolbox::{Escaped, Item, PlanState, ReportLine, Section, Tone};

use super::text::Text;

/// Sections of a review or of a plan, in the terminal's words and order.
#[derive(Template)]
#[template(path = "parts/sections.html")]
pub(super) struct Sections(pub(super) Vec<Section>);

impl HtmlSafe for Sections {}

/// More lines than this are shown as one text.
const MAX_SEPARATE_LINES: usize = 2_000;

fn boxed_values(values: &[Escaped]) -> Option<Text> {
    if values.len() <= MAX_SEPARATE_LINES {
        return None;
    }
    Some(Text::of_lines(values.iter().map(|value| (String::new(), value))))
}

fn boxed_diff(hunks: &[Vec<ReportLine>]) -> Option<Text> {
    let lines = hunks.iter().flatten();
    if lines.clone().count() <= MAX_SEPARATE_LINES {
        return None;
    }
    Some(Text::of_lines(
        lines.map(|line| (format!("{:>5} {} ", line.number, line.sign), &line.text)),
    ))
}

fn tone_class(tone: &Tone) -> &'static str {
    match tone {
        Tone::Name => "name",
        Tone::File => "file",
        Tone::Safe => "safe",
        Tone::Caution => "caution",
        Tone::Alarm => "alarm",
        _ => "plain",
    }
}

fn line_class(line: &ReportLine) -> &'static str {
    match line.sign {
        '+' => "added",
        '-' => "removed",
        _ => "kept",
    }
}

/// A state, in a word and a colour.
#[derive(Template)]
#[template(ext = "html", source = r#"<span class="badge {{ tone }}">{{ word }}</span>"#)]
pub(super) struct Badge {
    word: Text,
    tone: &'static str,
}

impl HtmlSafe for Badge {}

impl Badge {
    pub(super) fn new(word: &str, tone: Tone) -> Self {
        Self { word: Text::label(word), tone: tone_class(&tone) }
    }

    pub(super) fn of_plan(state: PlanState) -> Self {
        let tone = match state {
            PlanState::Pending | PlanState::Committing => Tone::Name,
            PlanState::Committed | PlanState::Applied => Tone::Safe,
            PlanState::Stale => Tone::Caution,
            PlanState::Failed => Tone::Alarm,
            PlanState::Expired | PlanState::Rejected | PlanState::Undone => Tone::Plain,
        };
        Self::new(state.name(), tone)
    }
}

/// The form that narrows a list.
#[derive(Template)]
#[template(path = "parts/filters.html")]
pub(super) struct Filters {
    /// Each has its name, its label and its value.
    fields: [(&'static str, &'static str, Escaped); 3],
    /// The states to choose from, each with whether it is chosen.
    pub(super) states: Vec<(&'static str, bool)>,
    pub(super) is_set: bool,
    /// The same list with no filter.
    clear_url: String,
}

impl HtmlSafe for Filters {}

impl Filters {
    pub(super) fn new(filter: &ListFilter, clear_url: String) -> Self {
        let shown = |value: &Option<String>| Escaped::new(value.as_deref().unwrap_or_default());
        let fields = [
            ("from", "For user", shown(&filter.user)),
            ("tool", "Tool", shown(&filter.tool)),
            ("caller", "Caller", shown(&filter.caller)),
        ];
        Self { fields, states: Vec::new(), is_set: *filter != ListFilter::default(), clear_url }
    }
}

/// The links from one page of a list to others.
#[derive(Template)]
#[template(path = "parts/pager.html")]
pub(super) struct Pager {
    pub(super) first_url: Option<String>,
    pub(super) next_url: Option<String>,
}

impl HtmlSafe for Pager {}
