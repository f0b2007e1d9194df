//! What a run has spent, against the caps that its host sets.
//!
//! Invariant: a total rises only after its line is in the ledger. The caps are read before the
//! first instruction, so a program that can write the env file cannot raise its own.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bigdecimal::BigDecimal;
use num_traits::Signed;
use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Capability, Use};
use synsema_bytecode::escape::visible;

use super::ledger::{Ledger, Line};
use super::{Event, Gate, Step, StepDetail};
use crate::error::{Error, Result};
use crate::ops::parse_decimal;

/// The variable that caps each unit's total, as in `EUR:500,kWh:2.5`.
pub const SPEND_CEILING_VARIABLE: &str = "SYNSEMA_SPEND_CEILING";

/// A line of the ledger of `spend`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spend {
    /// A decimal, as it is printed.
    pub amount: String,
    /// What the amount is counted in.
    pub unit: String,
    /// The program's own words.
    pub reason: String,
    /// `FILE:LINE`.
    pub site: String,
    /// What stopped it, if anything did.
    pub denied_by: Option<SpendDenial>,
}

/// What can stop a [`Spend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SpendDenial {
    /// No grant covers the unit.
    Capability,
    /// The total would pass its cap.
    Ceiling,
}

/// Empty unless the program names `spend`.
#[derive(Default)]
pub(super) struct Accounts {
    caps: BTreeMap<String, BigDecimal>,
    totals: RefCell<BTreeMap<String, BigDecimal>>,
    ledger: Option<Ledger>,
}

impl Gate {
    /// Records an amount, and gives the new total of its unit.
    pub(crate) fn spend(
        &self,
        amount: &BigDecimal,
        unit: &str,
        reason: &str,
    ) -> Result<BigDecimal> {
        let line = |denied_by| Spend {
            amount: amount.to_plain_string(),
            unit: unit.to_owned(),
            reason: reason.to_owned(),
            site: self.site_name(),
            denied_by,
        };
        // A denied attempt goes in the ledger too.
        if let Err(denial) = self.permit("spend", &Use::name(Capability::Spend, unit)) {
            self.record_spend(line(Some(SpendDenial::Capability)))?;
            return Err(denial);
        }
        let total = match self.total_within_cap(amount, unit) {
            Ok(total) => total,
            Err(denial) => {
                self.record_spend(line(Some(SpendDenial::Ceiling)))?;
                return Err(denial);
            }
        };
        self.record_spend(line(None))?;
        // A rehearsal only counts, so that a tool which spends can be tested.
        if !self.mode.is_rehearsal() {
            let step = Step::Spend { amount: amount.to_plain_string(), unit: unit.into() };
            self.ask_to_take(step, || StepDetail::Spend { reason: reason.to_owned() })?;
        }
        self.accounts.totals.borrow_mut().insert(unit.to_owned(), total.clone());
        Ok(total)
    }

    pub(crate) fn total_spent(&self, unit: &str) -> BigDecimal {
        self.accounts.totals.borrow().get(unit).cloned().unwrap_or_default()
    }

    /// Records another process's line. One that claims to be granted is judged and counted again.
    pub(super) fn record_reported_spend(&self, line: Spend) -> Result<()> {
        let Some(amount) = parse_decimal(&line.amount).filter(Signed::is_positive) else {
            fail!("spend: 'amount' must be a positive number");
        };
        if line.denied_by.is_none() {
            self.check("spend", &Use::name(Capability::Spend, &line.unit))?;
            let total = self.total_within_cap(&amount, &line.unit)?;
            self.accounts.totals.borrow_mut().insert(line.unit.clone(), total);
        }
        self.record_spend(line)
    }

    /// Reads the caps, and opens the ledger for the program whose entry file is `entry`.
    pub(super) fn open_accounts(&mut self, entry: &str) {
        let caps = self.look_up(SPEND_CEILING_VARIABLE).unwrap_or_default();
        for text in caps.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let Some((unit, cap)) = parse_cap(text) else {
                let fault = format!("skipped `{text}`, which is not `UNIT:amount`");
                self.warn(&format!("{SPEND_CEILING_VARIABLE}: {fault}"));
                continue;
            };
            // Of two caps on one unit, the lower holds.
            if self.accounts.caps.get(unit).is_some_and(|earlier| *earlier < cap) {
                continue;
            }
            self.accounts.caps.insert(unit.to_owned(), cap);
        }
        if !self.mode.is_supervised() {
            self.accounts.ledger = Some(Ledger::open(&self.host, "spend", entry));
        }
    }

    /// The total that an amount would bring its unit to. It fails if that passes the cap.
    fn total_within_cap(&self, amount: &BigDecimal, unit: &str) -> Result<BigDecimal> {
        let total = self.total_spent(unit) + amount;
        match self.accounts.caps.get(unit) {
            Some(cap) if total > *cap => Err(Error::new(format!(
                "spend ceiling exceeded: that would make {} {}, and the cap is {}",
                total.to_plain_string(),
                visible(unit),
                cap.to_plain_string()
            ))),
            _ => Ok(total),
        }
    }

    /// A supervised run cannot write the ledger, so it hands the line over.
    fn record_spend(&self, line: Spend) -> Result<()> {
        if self.mode.is_supervised() {
            return self.tell(Event::Spend(line));
        }
        let Some(ledger) = &self.accounts.ledger else { fail!("spend: the ledger is not open") };
        let denial = match line.denied_by {
            None => "",
            Some(SpendDenial::Capability) => " denied_by=capability",
            Some(SpendDenial::Ceiling) => " denied_by=ceiling",
        };
        ledger.append(&Line {
            before: &format!(" amount={}", line.amount),
            is_granted: line.denied_by.is_none(),
            name: &line.unit,
            site: &line.site,
            after: &format!("{denial} reason={:?}", line.reason),
        })
    }
}

fn parse_cap(text: &str) -> Option<(&str, BigDecimal)> {
    let (unit, cap) = text.rsplit_once(':')?;
    let unit = unit.trim();
    let cap = parse_decimal(cap.trim())?;
    if unit.is_empty() || cap.is_negative() {
        return None;
    }
    Some((unit, cap))
}
