//! Sealing a variable, and opening a secret.

use synsema_bytecode::capability::{Binding, Capability, Use};

use super::ledger::Line;
use super::{Event, Gate, Reveal};
use crate::error::Result;
use crate::value::{Secret, Source, Text, Value, common_hosts};

impl Gate {
    /// A variable, or else `default`, sealed and tied to the hosts that its grants name.
    pub(crate) fn secret(&mut self, name: &Text, default: Option<&str>) -> Result<Option<Secret>> {
        let wanted = Use::name(Capability::Secret, name);
        self.permit("secret", &wanted)?;
        let variable = self.look_up(name);
        let Some(content) = variable.as_deref().or(default) else { return Ok(None) };
        // A tool's own line can narrow the hosts. Only the ceiling lets a secret into a URL.
        let mut binding = Binding::of(self.ceiling.grants(), &wanted);
        let source = Source { is_variable: variable.is_some(), is_bound: binding.is_some() };
        for layer in &self.layers {
            binding = common_hosts(binding, Binding::of(&layer.grants, &wanted))?;
        }
        Ok(Some(Secret::new(name.clone(), content.as_bytes(), source, binding)))
    }

    /// Remembers a secret's name, so that its placeholder can be told from ordinary text.
    pub(crate) fn note_secret(&mut self, name: &Text) {
        self.secret_names.insert(name.to_lowercase(), name.to_string());
    }

    pub(crate) fn has_made_secrets(&self) -> bool {
        !self.secret_names.is_empty()
    }

    /// The name of a secret that this run has made, given that name in lower case.
    pub(crate) fn made_secret(&self, lower_case_name: &str) -> Option<&str> {
        self.secret_names.get(lower_case_name).map(String::as_str)
    }

    /// The content of a secret, if the name of every part may be revealed.
    pub(crate) fn reveal(&self, secret: &Secret) -> Result<Value> {
        let site = self.site_name();
        let wanted = |name| Use::name(Capability::Reveal, name);
        // Every name is checked first, so the ledger never shows a grant for a reveal that failed.
        for name in secret.names() {
            if let Err(denial) = self.check("reveal", &wanted(name)) {
                self.record_reveal(false, name, &site)?;
                return Err(denial);
            }
        }
        for name in secret.names() {
            self.permit("reveal", &wanted(name))?;
            self.record_reveal(true, name, &site)?;
        }
        Ok(secret.expose_value())
    }

    /// A supervised run cannot write the ledger, so it hands the line over.
    pub(super) fn record_reveal(&self, is_granted: bool, name: &str, site: &str) -> Result<()> {
        if self.mode.is_supervised() {
            let line = Reveal { name: name.into(), is_granted, site: site.into() };
            return self.tell(Event::Reveal(line));
        }
        let Some(ledger) = &self.reveal_ledger else { fail!("reveal: the ledger is not open") };
        ledger.append(&Line { is_granted, name, site, ..Line::default() })
    }
}
