//! Laying the drawing out.
//!
//! Each tool has a row. A caller is a vertical rail with a dot on the rows of its tools, so callers' lines never
//! cross. Each place is drawn once, as near as it can be to the tools that touch it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use askama::filters::HtmlSafe;
use synsema_toolbox::Escaped;
use synsema_toolbox::internal::{Place, Reach, ToolReach, Touch};

use crate::pages::text::clip;
use crate::pages::tools;

const ROW: usize = 36;
const RAIL_GAP: usize = 24;
const TOOL_WIDTH: usize = 220;
const LINK_WIDTH: usize = 240;
const PLACE_WIDTH: usize = 380;
/// As many characters as fit in each kind of box.
const TOOL_CHARACTERS: usize = 24;
const PLACE_CHARACTERS: usize = 35;
const CALLER_CHARACTERS: usize = 18;

#[derive(Template)]
#[template(path = "parts/drawing.html")]
pub(super) struct Drawing {
    width: usize,
    height: usize,
    tools_x: usize,
    places_x: usize,
    /// The baseline of the headings above the tools and the places.
    headings_y: usize,
    rails: Vec<Rail>,
    tools: Vec<ToolBox>,
    places: Vec<PlaceBox>,
    links: Vec<Link>,
}

impl HtmlSafe for Drawing {}

struct Label {
    shown: String,
    whole: Escaped,
}

struct Rail {
    label: Label,
    x: usize,
    top: usize,
    bottom: usize,
}

struct ToolBox {
    label: Label,
    url: String,
    y: usize,
    is_broken: bool,
    dots: Vec<Dot>,
}

struct Dot {
    rail: usize,
    x: usize,
    has_widened: bool,
}

struct PlaceBox {
    label: Label,
    kind: &'static str,
    y: usize,
}

struct Link {
    tool: usize,
    place: usize,
    /// SVG path data.
    curve: String,
    end_y: usize,
    writes: bool,
    has_widened: bool,
    is_unguarded: bool,
}

impl Drawing {
    pub(super) fn new(reach: &Reach, base: &str) -> Self {
        let ordered = order_tools(reach);
        let top = (reach.callers.len().max(1) + 1) * RAIL_GAP + ROW / 2;
        let row_y = |row: usize| top + row * ROW;
        let rail_x = |rail: usize| RAIL_GAP / 2 + rail * RAIL_GAP;
        // The callers' names stand to the right of their rails, above the first row.
        let tools_x = if reach.callers.is_empty() { 2 } else { rail_x(reach.callers.len()) + 130 };
        let places_x = tools_x + TOOL_WIDTH + LINK_WIDTH;

        let mut rails = Vec::new();
        for (index, caller) in reach.callers.iter().enumerate() {
            let top = (index + 1) * RAIL_GAP - RAIL_GAP / 2;
            let label = Label::new(caller, CALLER_CHARACTERS);
            rails.push(Rail { label, x: rail_x(index), top, bottom: top });
        }
        let mut tools = Vec::new();
        for (row, tool) in ordered.iter().enumerate() {
            let mut dots = Vec::new();
            for (index, (caller, rail)) in reach.callers.iter().zip(&mut rails).enumerate() {
                if let Some(holder) = tool.holders.iter().find(|holder| holder.caller == *caller) {
                    rail.bottom = row_y(row);
                    dots.push(Dot { rail: index, x: rail.x, has_widened: holder.has_widened });
                }
            }
            tools.push(ToolBox {
                label: Label::new(&tool.name, TOOL_CHARACTERS),
                url: format!("{base}{}", tools::path_of(&tool.name)),
                y: row_y(row),
                is_broken: tool.is_broken,
                dots,
            });
        }

        let placed = place_rows(&ordered);
        let rows = ordered.len().max(placed.len());
        let mut places = Vec::new();
        let mut links = Vec::new();
        for (index, Placed { place, row, touches }) in placed.into_iter().enumerate() {
            let y = row_y(row);
            let label = Label::new(&place.name, PLACE_CHARACTERS);
            places.push(PlaceBox { label, kind: place.kind.name(), y });
            for (tool, touch) in touches {
                links.push(Link {
                    tool,
                    place: index,
                    curve: curve(tools_x + TOOL_WIDTH, row_y(tool), y),
                    end_y: y,
                    writes: touch.writes,
                    has_widened: touch.has_widened,
                    is_unguarded: touch.is_on_unguarded_route,
                });
            }
        }
        // What matters most is drawn last, and so on top.
        links.sort_by_key(|link| (link.has_widened, link.writes, link.is_unguarded));

        let width = places_x + PLACE_WIDTH + 2;
        let height = row_y(rows) - ROW / 2;
        let headings_y = top - ROW + 8;
        Self { width, height, tools_x, places_x, headings_y, rails, tools, places, links }
    }
}

impl Label {
    fn new(text: &str, characters: usize) -> Self {
        let whole = Escaped::new(&clip(text, 500));
        let count = whole.as_str().chars().count();
        if count <= characters {
            return Self { shown: whole.to_string(), whole };
        }
        // The end of a host or of a path says the most, so it is the middle that goes.
        let start = characters / 3;
        let end = whole.as_str().chars().skip(count - (characters - start - 1));
        let shown = whole.as_str().chars().take(start).chain(['…']).chain(end).collect();
        Self { shown, whole }
    }
}

/// Tools that share places come together, so that most links are short and few cross.
fn order_tools(reach: &Reach) -> Vec<&ToolReach> {
    let mut ordered: Vec<_> = reach.tools.iter().collect();
    let by_place = touches_by_place(&ordered);
    ordered.sort_by_cached_key(|&tool| {
        // The busiest place decides first, and tools that touch nothing come last.
        let rank = |place| (Reverse(by_place.get(place).map(Vec::len)), place);
        let mut places: Vec<_> = tool.touches.iter().map(|touch| rank(&touch.place)).collect();
        places.sort();
        (places.is_empty(), places)
    });
    ordered
}

/// Each touch comes with the row of its tool.
fn touches_by_place<'a>(tools: &[&'a ToolReach]) -> BTreeMap<&'a Place, Vec<(usize, &'a Touch)>> {
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for (row, tool) in tools.iter().enumerate() {
        for touch in &tool.touches {
            by_place.entry(&touch.place).or_default().push((row, touch));
        }
    }
    by_place
}

struct Placed<'a> {
    place: &'a Place,
    row: usize,
    /// Each with the row of its tool.
    touches: Vec<(usize, &'a Touch)>,
}

/// Gives each place a row of its own, near the mean row of its tools.
fn place_rows<'a>(tools: &[&'a ToolReach]) -> Vec<Placed<'a>> {
    let mut placed = Vec::new();
    for (place, touches) in touches_by_place(tools) {
        let row = touches.iter().map(|(row, _)| row).sum::<usize>() / touches.len();
        placed.push(Placed { place, row, touches });
    }
    placed.sort_by_key(|it| it.row);

    // Each goes below the one before it, and leaves room for those after it.
    let spare_rows = tools.len().saturating_sub(placed.len());
    let mut first_free = 0;
    for (index, it) in placed.iter_mut().enumerate() {
        it.row = it.row.clamp(first_free, index + spare_rows);
        first_free = it.row + 1;
    }
    placed
}

fn curve(start_x: usize, start_y: usize, end_y: usize) -> String {
    let middle_x = start_x + LINK_WIDTH / 2;
    let end_x = start_x + LINK_WIDTH;
    format!(
        "M{start_x} {start_y}C{middle_x} {start_y} {middle_x} {end_y} {} {end_y}H{end_x}",
        end_x - 10
    )
}
