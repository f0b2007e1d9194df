//! From the builtins that a project names to its effects, by their catalog entries.

use std::cell::OnceCell;
use std::path::Path;

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{
    self, Attribute, Builtin, HttpBuiltin, SqlBuiltin, SystemBuiltin, TokensBuiltin,
};
use synsema_grammar::ast::{ExprId, ExprKind};

use super::commands;
use super::facts::{Role, Site};
use super::flows::Slot;
use super::graph::{Graph, Holder};
use super::steering::Steering;
use super::texts::{Text, Texts, argument, unknown};
use super::{Effect, Scope, sql};

pub(super) struct Sites<'a> {
    graph: &'a Graph<'a>,
    texts: Texts<'a>,
    /// Most tools have only fixed scopes, and never need this.
    steering: OnceCell<Steering<'a>>,
    /// Whether a `db_open` among the sites so far may ask for another mode than `"readonly"`.
    pub(super) may_open_for_writing: bool,
}

/// The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Plain,
    Doubtful,
    Incidental,
}

impl<'a> Sites<'a> {
    pub(super) fn new(graph: &'a Graph<'a>) -> Self {
        Self {
            graph,
            texts: Texts::new(graph),
            steering: OnceCell::new(),
            may_open_for_writing: false,
        }
    }

    pub(super) fn effects(&mut self, file: usize, site: &Site) -> Vec<Effect> {
        let is_reachable = self.graph.is_reachable(Holder::Function(file, site.context.function));
        // `log` and `show` are sites of `print` with no call around them.
        let is_print = site.builtin == Builtin::System(SystemBuiltin::Print);
        let is_called = site.context.role != Role::Value || is_print;
        let is_certain = is_called && self.graph.is_certain(file, site.context);
        let mut effects = Vec::new();
        for declared in site.builtin.entry().effects {
            let capability = declared.capability;
            let changes = self.changes(file, site, capability);
            for (scope, need) in self.scopes(file, site, declared) {
                // A fixed command can still be steered by its arguments.
                let is_open = is_reachable
                    && (matches!(scope, Scope::Unknown | Scope::Below(_))
                        || capability == Capability::Exec);
                effects.push(Effect {
                    capability,
                    scope,
                    builtin: site.builtin,
                    file,
                    function: site.context.function,
                    span: site.span,
                    changes,
                    steered_by: if is_open {
                        self.steered_by(file, site, declared)
                    } else {
                        vec![]
                    },
                    is_reachable,
                    is_certain: is_certain && need == Need::Plain,
                    is_incidental: need == Need::Incidental,
                });
            }
        }
        effects
    }

    /// Each scope that the effect may have, and how sure that is.
    fn scopes(&mut self, file: usize, site: &Site, effect: &catalog::Effect) -> Vec<(Scope, Need)> {
        let Some(parameter) = effect.scope else {
            return vec![(Scope::implied(effect.capability), self.unscoped_need(file, site))];
        };
        let mut texts =
            self.given(file, site, parameter).map_or_else(unknown, |it| self.texts.of(file, it));
        if effect.capability == Capability::Exec {
            let folders = self.options(file, site, &["cwd"]).into_iter();
            let folders: Vec<Text> = folders.flat_map(|it| self.texts.of(file, it)).collect();
            texts = texts.into_iter().flat_map(|it| commands::placed(it, &folders)).collect();
        }
        if effect.capability == Capability::Db {
            let modes = self.given(file, site, "mode").map(|mode| self.texts.of(file, mode));
            self.may_open_for_writing |= !modes.as_deref().is_some_and(sql::are_read_only);
            if let Some(modes) = modes {
                texts = sql::opened(texts, &modes);
            }
        }

        let mut scopes = Vec::new();
        for text in texts {
            let scope = Scope::of(effect.capability, &text);
            scopes.extend(
                on_the_way(site.builtin, &scope).into_iter().map(|it| (it, Need::Incidental)),
            );
            scopes.push((scope, if text.is_doubtful { Need::Doubtful } else { Need::Plain }));
        }
        scopes.sort_unstable();
        scopes.dedup_by(|later, kept| later.0 == kept.0);
        scopes
    }

    /// Tokens and one-time codes read the clock only if the call does not give the time.
    fn unscoped_need(&self, file: usize, site: &Site) -> Need {
        let Builtin::Tokens(builtin) = site.builtin else { return Need::Plain };
        let has = |parameter, key| self.has_key(file, site, parameter, key);
        let reads_clock = match builtin {
            TokensBuiltin::JwtSign => {
                has("claims", "iat") == Some(false) || has("options", "expires_in") == Some(true)
            }
            TokensBuiltin::JwtVerify => has("options", "now") == Some(false),
            TokensBuiltin::Totp | TokensBuiltin::TotpVerify => has("options", "at") == Some(false),
        };
        if reads_clock { Need::Plain } else { Need::Incidental }
    }

    /// Whether the map given to a parameter has a key, if the call shows that.
    fn has_key(&self, file: usize, site: &Site, parameter: &str, key: &str) -> Option<bool> {
        let Some(map) = self.given(file, site, parameter) else {
            return matches!(site.context.role, Role::Callee(_)).then_some(false);
        };
        let tree = self.graph.file(file).tree();
        let ExprKind::Map(entries) = &tree[map].kind else { return None };
        entries.iter().try_fold(false, |is_found, entry| match &tree[entry.0].kind {
            ExprKind::Text(name) => Some(is_found || &**name == key),
            _ => None,
        })
    }

    fn steered_by(&self, file: usize, site: &Site, effect: &catalog::Effect) -> Vec<Box<str>> {
        let slots = match site.context.role {
            Role::Callee(_) => {
                let parameter = site.builtin.entry().sql_text.or(effect.scope);
                let mut parts = Vec::from_iter(parameter.and_then(|it| self.given(file, site, it)));
                if effect.capability == Capability::Exec {
                    parts.extend(self.rest_of_command_line(file, site));
                }
                parts.into_iter().map(Slot::Expression).collect()
            }
            Role::Callback(call) => vec![Slot::Expression(call)],
            Role::Value => vec![Slot::Indirect],
        };
        if slots.is_empty() {
            return Vec::new();
        }
        self.steering.get_or_init(|| Steering::of(self.graph)).at(file, &slots)
    }

    /// What decides, beside its name, what a command does. Its input is only data.
    fn rest_of_command_line(&self, file: usize, site: &Site) -> Vec<ExprId> {
        let tree = self.graph.file(file).tree();
        let arguments = self.given(file, site, "args").into_iter();
        let arguments = arguments.flat_map(|it| commands::before_end_of_options(tree, it));
        arguments.chain(self.options(file, site, &["cwd", "env"])).collect()
    }

    /// What may hold these options of a command.
    fn options(&self, file: usize, site: &Site, names: &[&str]) -> Vec<ExprId> {
        let tree = self.graph.file(file).tree();
        let options = self.given(file, site, "options");
        options.map(|it| commands::option_values(tree, it, names)).unwrap_or_default()
    }

    fn changes(&mut self, file: usize, site: &Site, capability: Capability) -> bool {
        match capability {
            Capability::Net => !self.only_reads(file, site),
            Capability::Db => self.may_write_database(file, site),
            Capability::FileWrite | Capability::Exec | Capability::Spend => true,
            _ => false,
        }
    }

    fn may_write_database(&mut self, file: usize, site: &Site) -> bool {
        match site.builtin {
            Builtin::Sql(SqlBuiltin::DbOpen | SqlBuiltin::SqlTables) => false,
            Builtin::Sql(SqlBuiltin::Sql) => (self.given(file, site, "query"))
                .is_none_or(|query| !self.texts.of(file, query).iter().all(sql::only_reads)),
            _ => true,
        }
    }

    /// Whether a request's method is certainly GET or HEAD.
    fn only_reads(&mut self, file: usize, site: &Site) -> bool {
        let method = self.given(file, site, "method");
        let methods = match (site.builtin, site.context.role) {
            (Builtin::Http(HttpBuiltin::HttpGet), _) => Some(Vec::new()),
            (Builtin::Http(HttpBuiltin::Fetch), Role::Callee(_)) => {
                let options = self.given(file, site, "options");
                let chosen = options.into_iter().flat_map(|it| self.methods_in(file, it));
                Some(chosen.chain(method).collect())
            }
            _ => method.map(|it| vec![it]),
        };
        let is_read = |name: &str| ["GET", "HEAD"].iter().any(|it| it.eq_ignore_ascii_case(name));
        methods.is_some_and(|methods| {
            let mut texts = methods.into_iter().flat_map(|it| self.texts.of(file, it));
            texts.all(|text| text.is_whole && is_read(&text.start))
        })
    }

    /// What may be the method in the second argument of `fetch`.
    fn methods_in(&self, file: usize, options: ExprId) -> Vec<ExprId> {
        let tree = self.graph.file(file).tree();
        let ExprKind::Map(entries) = &tree[options].kind else { return vec![options] };
        let is_other =
            |key: ExprId| matches!(&tree[key].kind, ExprKind::Text(it) if &**it != "method");
        entries.iter().filter(|it| !is_other(it.0)).map(|it| it.1).collect()
    }

    /// The argument that a direct call gives to a parameter.
    fn given(&self, file: usize, site: &Site, name: &str) -> Option<ExprId> {
        let Role::Callee(call) = site.context.role else { return None };
        let position = site.builtin.entry().parameters().position(|it| it.name == name)?;
        argument(self.graph.arguments(file, call), position, name)
    }
}

/// What a builtin may touch beside the path that it is given.
fn on_the_way(builtin: Builtin, scope: &Scope) -> Vec<Scope> {
    match scope {
        Scope::Exact(path) if builtin.has(Attribute::WalksFolder) => {
            vec![Scope::Below(path.clone())]
        }
        Scope::Exact(path) | Scope::Below(path) if builtin.has(Attribute::CreatesParents) => {
            let folders = Path::new(&**path).ancestors().filter(|it| it.file_name().is_some());
            folders.map(|it| Scope::Exact(it.to_string_lossy().into())).collect()
        }
        _ => Vec::new(),
    }
}
