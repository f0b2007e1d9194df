//! URLs and the scopes of `net`, read as a person reads them. Odd spellings get no second opinion,
//! but the client must still be given the host that was judged.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use synsema_bytecode::capability::{Anchors, Capability, Endpoint, Grant, Use};
use synsema_runtime::read_url;

use crate::name_matches;

pub(crate) fn judge(wide: &str, narrow: &str, url: &str) {
    let grant = |scope| Grant::new(Capability::Net, Some(scope), &Anchors::default()).ok();
    let wide_grant = grant(wide);
    let narrow_grant = grant(narrow);
    let Some((endpoint, sent)) = read_url(url) else { return };

    if let Some(sent) = sent {
        let default_port = if sent.scheme_str() == Some("https") { 443 } else { 80 };
        let ports = [sent.port_u16(), sent.port_u16().or(Some(default_port))];
        let is_judged = |&port| Endpoint::new(sent.host().unwrap(), port) == endpoint;
        assert!(ports.iter().any(is_judged), "{endpoint} is judged, and {sent} is requested");
    }

    let covers = |grant: &Grant| grant.covers(&Use::net(&endpoint));
    if let Some((host, port)) = plain_endpoint(url) {
        assert_eq!(endpoint, Endpoint::new(&host, port));
        if let Some((grant, expected)) = wide_grant.as_ref().zip(plain_verdict(wide, &host, port)) {
            assert_eq!(covers(grant), expected);
        }
    }
    if let Some((wide, narrow)) = wide_grant.zip(narrow_grant) {
        let is_implied = wide.covers_grant(&narrow) && covers(&narrow);
        assert!(!is_implied || covers(&wide), "{narrow} reaches further than {wide}");
    }
}

fn plain_endpoint(url: &str) -> Option<(String, Option<u16>)> {
    let authority = url.split_once("://")?.1.split(['/', '?', '#']).next()?;
    let (host, port) = split_port(authority.rsplit('@').next()?);
    let host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().ok()?.to_canonical().to_string(),
        None if host.parse::<Ipv4Addr>().is_ok() => host.to_owned(),
        None => {
            // A last label that starts with a digit can make the host an address, as in `0x7f.1`.
            let last_label = host.trim_end_matches('.').rsplit('.').next()?;
            let is_name = is_plain(host) && last_label.starts_with(char::is_alphabetic);
            is_name.then(|| host.to_lowercase())?
        }
    };
    Some((host, port))
}

fn plain_verdict(scope: &str, host: &str, port: Option<u16>) -> Option<bool> {
    let (hosts, only_port) = split_port(scope);
    let covers_host = match hosts.split_once('/') {
        Some((start, length)) => {
            let start = start.parse::<Ipv4Addr>().ok()?;
            let length = length.parse::<u32>().ok()?;
            matches!(host.parse(), Ok(IpAddr::V4(it)) if (it.to_bits() ^ start.to_bits()).leading_zeros() >= length)
        }
        None => is_plain(&hosts.replace(['*', '?'], ""))
            .then(|| name_matches(&hosts.to_lowercase(), host))?,
    };
    Some(covers_host && (only_port.is_none() || only_port == port))
}

fn split_port(text: &str) -> (&str, Option<u16>) {
    let split =
        text.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
    split.unwrap_or((text, None))
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|each| each.is_ascii_alphanumeric() || matches!(each, '-' | '.'))
}
