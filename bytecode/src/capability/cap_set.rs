//! The notation of a host ceiling: `stdout,net=shop.example,secret=KEY@shop.example`.

use super::{Anchors, Capability, CapabilityError, Grant};

/// Reads `NAME` and `NAME=SCOPE` items between commas, or the word `none`.
pub fn parse_cap_set(list: &str, anchors: &Anchors) -> Result<Vec<Grant>, CapabilityError> {
    let items: Vec<_> = list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    match items.as_slice() {
        [] => Err(CapabilityError::EmptyCapSet),
        ["none"] => Ok(Vec::new()),
        items if items.contains(&"none") => Err(CapabilityError::NoneAmongItems),
        items => items.iter().map(|item| parse_cap_item(item, anchors)).collect(),
    }
}

/// Reads one `NAME` or `NAME=SCOPE`, in which a comma is no separator.
pub fn parse_cap_item(item: &str, anchors: &Anchors) -> Result<Grant, CapabilityError> {
    let Some((name, scope)) = item.split_once('=') else {
        return item.parse().map(Grant::unscoped);
    };
    match (name.trim().parse()?, scope.split_once('@')) {
        (Capability::Secret, Some((secret, hosts))) => {
            let grant = Grant::new(Capability::Secret, Some(secret.trim()), anchors)?;
            hosts.split('|').map(str::trim).try_fold(grant, Grant::bound_to)
        }
        (capability, _) => Grant::new(capability, Some(scope.trim()), anchors),
    }
}
