//! Who has which tool, and what each tool can touch, as facts.
//!
//! They follow from the ceilings, and only explain. Their texts are not escaped.

use synsema_bytecode::capability::{Anchors, Capability, Grant, parse_cap_item};
use synsema_compiler::manifest::{Effect, Permission};

use super::{Comparison, Review};
use crate::folder::Tool;
use crate::model::CTX_VARIABLE;
use crate::policy::{self, Gain, Policy, PolicyWidening, Route, ToolRules};

/// All that a toolbox's files would allow, beside what was last approved.
#[derive(Debug)]
pub struct Reach {
    /// By name. There are none without a policy.
    pub callers: Vec<String>,
    /// By name.
    pub tools: Vec<ToolReach>,
    /// By caller.
    pub routes: Vec<CallerRoute>,
    /// Whether it has a policy. If not, the system user has every tool.
    pub has_policy: bool,
}

/// One tool of a [`Reach`].
#[derive(Debug)]
pub struct ToolReach {
    /// The name that it is called by.
    pub name: String,
    /// A broken tool never runs, and so touches nothing.
    pub is_broken: bool,
    /// The callers that have it.
    pub holders: Vec<Holder>,
    /// What it can touch, each place once.
    pub touches: Vec<Touch>,
}

/// A caller that has a tool.
#[derive(Debug)]
pub struct Holder {
    /// The caller's name.
    pub caller: String,
    /// Whether it lacked the tool at the last approval.
    pub has_widened: bool,
}

/// A tool's access to one place.
#[derive(Debug)]
pub struct Touch {
    /// What is touched.
    pub place: Place,
    /// Whether the tool may change something there.
    pub writes: bool,
    /// Whether it allows more than was last approved.
    pub has_widened: bool,
    /// Whether it is an end of a route that is not guarded.
    pub is_on_unguarded_route: bool,
}

/// Something outside a tool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// What it is.
    pub kind: PlaceKind,
    /// Its scope as the tool has it, or `any`.
    pub name: String,
}

/// The kinds of [`Place`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum PlaceKind {
    Host,
    File,
    Database,
    Command,
    Money,
    Secret,
    Variable,
}

/// A route by which a model could carry data out, as one caller.
#[derive(Debug)]
pub struct CallerRoute {
    /// The caller's name.
    pub caller: String,
    /// The route.
    pub route: Route,
}

impl PlaceKind {
    /// The clock, randomness and the like are no places.
    fn of(capability: Capability) -> Option<Self> {
        Some(match capability {
            Capability::Net => Self::Host,
            Capability::File | Capability::FileRead | Capability::FileWrite => Self::File,
            Capability::Db | Capability::DbRead => Self::Database,
            Capability::Exec => Self::Command,
            Capability::Spend => Self::Money,
            Capability::Secret | Capability::Reveal => Self::Secret,
            Capability::Env => Self::Variable,
            _ => return None,
        })
    }

    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::File => "file",
            Self::Database => "database",
            Self::Command => "command",
            Self::Money => "money",
            Self::Secret => "secret",
            Self::Variable => "variable",
        }
    }
}

impl Comparison {
    pub(crate) fn reach(&self) -> Reach {
        let review = self.review();
        let policy = self.contents.policy.as_ref();
        let mut routes = Vec::new();
        for found in &review.routes {
            let of_caller =
                |route: &Route| CallerRoute { caller: found.caller.clone(), route: route.clone() };
            routes.extend(found.routes.iter().map(of_caller));
        }

        let anchors = review.snapshot.anchors();
        let survey = Survey { review: &review, policy, routes: &routes, anchors };
        let tools = self.contents.tools.iter().map(|tool| survey.tool(tool)).collect();
        let callers = policy.iter().flat_map(|policy| &policy.callers);
        let callers = callers.map(|caller| caller.name.clone()).collect();
        Reach { callers, tools, routes, has_policy: policy.is_some() }
    }
}

struct Survey<'a> {
    review: &'a Review<'a>,
    policy: Option<&'a Policy>,
    routes: &'a [CallerRoute],
    anchors: Anchors,
}

impl Survey<'_> {
    fn tool(&self, tool: &Tool) -> ToolReach {
        let name = tool.name().to_owned();
        let callers = self.policy.iter().flat_map(|policy| &policy.callers);
        let holders = callers.filter(|caller| caller.tools.contains(&name)).map(|caller| {
            let gain = PolicyWidening::Caller(caller.name.clone(), Gain::Tool(name.clone()));
            let has_widened = self.review.policy_widenings.contains(&gain);
            Holder { caller: caller.name.clone(), has_widened }
        });
        let holders = holders.collect();
        let touches = if tool.is_broken() { Vec::new() } else { self.touches(tool) };
        ToolReach { name, is_broken: tool.is_broken(), holders, touches }
    }

    fn touches(&self, tool: &Tool) -> Vec<Touch> {
        let mut touches: Vec<Touch> = Vec::new();
        for touch in tool.ceiling().iter().filter_map(|line| self.touch(tool, line)) {
            if let Some(known) = touches.iter_mut().find(|known| known.place == touch.place) {
                known.writes |= touch.writes;
                known.has_widened |= touch.has_widened;
                known.is_on_unguarded_route |= touch.is_on_unguarded_route;
            } else {
                touches.push(touch);
            }
        }
        touches.sort_by(|one, other| one.place.cmp(&other.place));
        touches
    }

    fn touch(&self, tool: &Tool, line: &Permission) -> Option<Touch> {
        let kind = PlaceKind::of(line.cap)?;
        // The ctx comes with the call, and is not the host's.
        if kind == PlaceKind::Variable && line.scope.as_deref() == Some(CTX_VARIABLE) {
            return None;
        }
        let grant = line.grant(&self.anchors)?;
        let name = line.scope.as_deref().filter(|&scope| scope != "*").unwrap_or("any");
        let reviewed = self.review.tools.iter().find(|reviewed| reviewed.name == tool.name());
        Some(Touch {
            place: Place { kind, name: name.to_owned() },
            writes: self.writes(tool, &grant),
            has_widened: reviewed.is_some_and(|reviewed| reviewed.widened.contains(line)),
            is_on_unguarded_route: self.is_on_unguarded_route(tool.name(), kind, &grant),
        })
    }

    fn writes(&self, tool: &Tool, grant: &Grant) -> bool {
        use Capability::{Db, Exec, File, FileWrite, Net, Spend};
        match grant.capability() {
            File | FileWrite | Exec | Spend => true,
            // These grants do not tell reading from writing, so the tool's effects do.
            Net | Db => {
                let rules = policy::rules_for(self.policy, tool.name());
                let mut effects = tool.manifest.iter().flat_map(|manifest| &manifest.effects);
                effects.any(|effect| self.may_change(effect, grant, &rules))
            }
            _ => false,
        }
    }

    fn may_change(&self, effect: &Effect, grant: &Grant, rules: &ToolRules) -> bool {
        if effect.cap != grant.capability() || !rules.can_change(effect) {
            return false;
        }
        // In doubt, the effect may be on any place that the tool has.
        let Ok(used) = Grant::new(effect.cap, effect.scope.as_deref(), &self.anchors) else {
            return true;
        };
        grant.covers_grant(&used) || used.covers_grant(grant)
    }

    fn is_on_unguarded_route(&self, tool: &str, kind: PlaceKind, grant: &Grant) -> bool {
        let is_way_out = matches!(kind, PlaceKind::Host | PlaceKind::Command);
        let has_tool = |tools: &[String]| tools.iter().any(|name| name == tool);
        let covers = |source| {
            parse_cap_item(source, &self.anchors).is_ok_and(|source| grant.covers_grant(&source))
        };
        let mut unguarded = self.routes.iter().map(|it| &it.route).filter(|it| !it.is_guarded);
        unguarded.any(|route| {
            (is_way_out && has_tool(&route.to)) || (has_tool(&route.from) && covers(&route.source))
        })
    }
}
