//! The effects that each task can reach, through whatever it calls or names.

use foldhash::HashMap;
use synsema_bytecode::capability::Anchors;
use synsema_bytecode::escape::visible;
use synsema_grammar::ast::{Node, StmtId, StmtKind, Task};
use synsema_grammar::line_ends;

use crate::effects::{Effect, Needs, Scope};
use crate::resolve::FunctionId;
use crate::{Project, SourceFile};

/// What one task can touch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reach {
    /// Where the task's header ends.
    pub offset: u32,
    /// As `require` spells them, with `…` for a scope that only a run can tell. Printing is left out.
    pub effects: Vec<String>,
    /// How many more there are. [`reaches`] leaves none out.
    pub omitted: usize,
}

/// The first effects that a function can reach, and the count of the others.
#[derive(Default)]
struct Listing {
    effects: Vec<String>,
    omitted: usize,
}

/// The tasks of the entry file that can reach an effect, in source order.
pub fn reaches(project: &Project) -> Vec<Reach> {
    first_reaches(project, usize::MAX)
}

/// As [`reaches`], with at most `most` effects named for each task.
#[doc(hidden)]
pub fn first_reaches(project: &Project, most: usize) -> Vec<Reach> {
    let source = project.entry().source();
    let mut listings = listings(project, 0, most, |_| true);
    let reach = |id: StmtId| {
        let StmtKind::Task(task) = &source.tree()[id].kind else { return None };
        let function = source.resolution().function(Node::Stmt(id))?;
        let Listing { effects, omitted } = listings.remove(&function)?;
        Some(Reach { offset: header_end(source, task)?, effects, omitted })
    };
    source.statements().map(|(id, _)| id).filter_map(reach).collect()
}

/// The effects of the task that a statement of one of the project's files defines.
pub(super) fn effects_of(project: &Project, file: usize, task: StmtId) -> Vec<String> {
    let function = project.file(file).resolution().function(Node::Stmt(task));
    let listings = listings(project, file, usize::MAX, |each| Some(each) == function);
    listings.into_values().next().unwrap_or_default().effects
}

fn listings(
    project: &Project,
    file: usize,
    most: usize,
    is_wanted: impl Fn(FunctionId) -> bool,
) -> HashMap<FunctionId, Listing> {
    let needs = Needs::of(project, |effect| !effect.is_incidental);
    let spelt: Vec<String> = needs.effects.iter().map(|effect| spell(effect)).collect();
    let mut listings = HashMap::<_, Listing>::default();
    needs.visit(file, |function, reached| {
        if !is_wanted(function) {
            return;
        }
        let listing = listings.entry(function).or_default();
        let named = reached.count().min(most - listing.effects.len());
        let indexes = reached.indexes().take(named);
        listing.effects.extend(indexes.filter_map(|index| spelt.get(index).cloned()));
        listing.omitted += reached.count() - named;
    });
    listings
}

fn spell(effect: &Effect) -> String {
    match effect.wanted(&Anchors::default()) {
        Some(grant) => visible(grant.require_line().trim_start_matches("require ")).into_owned(),
        None if effect.scope == Scope::None => effect.capability.to_string(),
        None => format!("{}(…)", effect.capability),
    }
}

/// After the bracket that closes the parameters. The tree keeps no span for it, but only brackets,
/// commas and comments stand between the last parameter and the line that starts the body.
fn header_end(source: &SourceFile, task: &Task) -> Option<u32> {
    let tree = source.tree();
    let last_word = task.parameters.last().map_or(task.name.span, |it| match it.default {
        Some(default) => tree[default].span,
        None => it.declared_type.as_ref().unwrap_or(&it.name).span,
    });
    let mut end = last_word.end as usize;
    let mut line_start = last_word.end as usize;
    for line in line_ends::split_inclusive(source.text().get(line_start..)?) {
        let is_punctuation = |it: char| it.is_whitespace() || "(),".contains(it);
        let rest = line.trim_start_matches(is_punctuation);
        if let Some(bracket) = line.strip_suffix(rest)?.rfind(')') {
            end = line_start + bracket + 1;
        }
        if !rest.is_empty() && !rest.starts_with("--") {
            break;
        }
        line_start += line.len();
    }
    u32::try_from(end).ok()
}
