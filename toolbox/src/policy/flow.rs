//! A caller's `private` and `trusted`.

use synsema_bytecode::capability::{Anchors, Capability, FlowRules, Grant};
use synsema_compiler::manifest::{Effect, Manifest};

use super::{Caller, CallerGrant, RuleWidening};

impl Caller {
    pub(crate) fn has_private_data(&self) -> bool {
        !self.private.is_empty()
    }

    pub(crate) fn flow_rules(&self) -> FlowRules {
        let grants = |items: &[CallerGrant]| items.iter().map(|item| item.grant.clone()).collect();
        FlowRules { private: grants(&self.private), trusted: grants(&self.trusted) }
    }

    /// Whether a call of this tool may come to a way out, as far as its manifest tells.
    pub(crate) fn has_way_out_in(
        &self,
        manifest: &Manifest,
        anchors: impl FnOnce() -> Anchors,
    ) -> bool {
        if !self.has_private_data() {
            return false;
        }
        let rules = self.flow_rules();
        let anchors = anchors();
        // A scope that is worked out at load is read as no scope, and so as every place.
        let grants = manifest.ceiling.iter().filter_map(|line| line.grant(&anchors));
        let mut ways_out = grants.filter(|grant| rules.is_way_out(grant));
        ways_out.any(|grant| manifest.effects.iter().any(|effect| sends_by(effect, &grant)))
    }
}

/// Whether an effect may send data to a place of this grant.
fn sends_by(effect: &Effect, grant: &Grant) -> bool {
    use Capability::{Db, DbRead, Exec, File, FileWrite, Net};
    match effect.cap {
        Net | Exec => grant.capability() == effect.cap,
        File | FileWrite => grant.capability().includes(FileWrite),
        // A server sees a query too.
        Db | DbRead => grant.covers_servers() || (effect.changes && grant.capability() == Db),
        _ => false,
    }
}

/// The ways in which a caller keeps less in than it did.
pub(super) fn widenings(old: &Caller, new: &Caller) -> Vec<RuleWidening> {
    let mut widenings = Vec::new();
    // With nothing private, everything could go anywhere.
    if !old.has_private_data() {
        return widenings;
    }
    let caller = || new.name.clone();
    let old_rules = old.flow_rules();
    let new_rules = new.flow_rules();

    let places = select(&old.private, |place| {
        !new_rules.private.iter().any(|kept| kept.covers_place(place))
    });
    if !places.is_empty() {
        widenings.push(RuleWidening::DropsPrivate { caller: caller(), places });
    }
    let places = select(&new.trusted, |place| {
        old_rules.is_way_out(place) && place.capability() != Capability::Exec
    });
    if !places.is_empty() {
        widenings.push(RuleWidening::TrustsMore { caller: caller(), key: "trusted", places });
    }
    // A private host may be sent what the other private places hold, and could pass it on.
    let is_host = |place: &Grant| place.capability() == Capability::Net;
    let places = select(&new.private, |place| is_host(place) && old_rules.is_way_out(place));
    if !places.is_empty() {
        widenings.push(RuleWidening::TrustsMore { caller: caller(), key: "private", places });
    }
    widenings
}

fn select(items: &[CallerGrant], is_wanted: impl Fn(&Grant) -> bool) -> Vec<String> {
    items.iter().filter(|item| is_wanted(&item.grant)).map(|item| item.written.clone()).collect()
}
