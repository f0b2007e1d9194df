use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpAdd, IpNet, IpSub};

use super::is_private;

const PRIVATE_V4: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 \
    172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 \
    198.51.100.0/24 203.0.113.0/24 224.0.0.0/3";
const PRIVATE_V6: &str = "::/3 2001::/23 2001:db8::/32 3fff::/20 4000::/2 8000::/1";

/// Both ends of each range and the addresses just outside them, each with whether a range holds it.
fn edges(ranges: &str) -> Vec<(IpAddr, bool)> {
    let ranges: Vec<IpNet> = ranges.split_whitespace().map(|text| text.parse().unwrap()).collect();
    let around = |range: &IpNet| match range {
        IpNet::V4(range) => {
            let first = range.network();
            let last = range.broadcast();
            [first.saturating_sub(1), first, last, last.saturating_add(1)].map(IpAddr::from)
        }
        IpNet::V6(range) => {
            let first = range.network();
            let last = range.broadcast();
            [first.saturating_sub(1), first, last, last.saturating_add(1)].map(IpAddr::from)
        }
    };
    let is_held = |address| ranges.iter().any(|range| range.contains(&address));
    ranges.iter().flat_map(around).map(|address| (address, is_held(address))).collect()
}

#[test]
fn each_private_range_ends_exactly_at_its_edges() {
    for (address, expected) in [PRIVATE_V4, PRIVATE_V6].into_iter().flat_map(edges) {
        assert_eq!(is_private(address), expected, "{address}");
    }
}

#[test]
fn an_address_that_carries_an_ipv4_address_is_judged_as_that() {
    for (address, expected) in edges(PRIVATE_V4) {
        let bits = u128::from(address.to_string().parse::<Ipv4Addr>().unwrap().to_bits());
        let mapped = 0xffff << 32 | bits;
        let nat64 = 0x64_ff9b << 96 | bits;
        for carrier in [mapped, nat64, 0x2002 << 112 | bits << 80 | 1].map(Ipv6Addr::from_bits) {
            assert_eq!(is_private(carrier.into()), expected, "{carrier}");
        }
    }
}

#[test]
fn a_public_address_under_a_neighbouring_prefix_is_not_carried() {
    for address in ["::8.8.8.8", "::fffe:8.8.8.8", "::1:0:8.8.8.8", "64:ff9b::1:8.8.8.8"] {
        assert!(is_private(address.parse().unwrap()), "{address}");
    }
    assert!(!is_private("2003:7f00:1::".parse().unwrap()));
}
