use super::*;

/// Reads `host` or `host port`.
fn endpoint(text: &str) -> Endpoint {
    let (host, port) =
        text.split_once(' ').map_or((text, None), |(host, port)| (host, port.parse().ok()));
    Endpoint::new(host, port)
}

fn net(text: &str) -> Use {
    Use::net(&endpoint(text))
}

#[test]
fn a_name_covers_that_whole_name_on_any_port() {
    let look_alikes = ["shop.example.", "a.shop.example", "workshop.example", "shop.example.org"];
    judge("net=Shop.Example", net, &["shop.example", "SHOP.example 8443"], &look_alikes);
    judge("net=*.shop.example", net, &["a.b.shop.example"], &["shop.example", "ashop.example"]);
    judge("net=münchen.example", net, &["xn--mnchen-3ya.example"], &["munchen.example"]);
}

#[test]
fn a_port_covers_only_urls_that_write_it() {
    judge("net=shop.example:443", net, &["shop.example 443"], &["shop.example", "shop.example 80"]);
    judge("net=[::1]:8443", net, &["[::1] 8443"], &["[::1]"]);
    compare("net=shop.example", &["net=shop.example:1"], &["net=*.shop.example"]);
    compare("net=shop.example:1", &["net=shop.example:1"], &["net=shop.example"]);
}

#[test]
fn a_url_as_a_scope_keeps_only_its_host_and_port() {
    assert_eq!(grant("net=https://u:p@shop.example:8443/v1?k=1"), grant("net=shop.example:8443"));
    assert_eq!(grant(r"net=https://shop.example\@other.example"), grant("net=shop.example"));
    assert_eq!(grant("net=shop.example/to/http://other.example"), grant("net=shop.example"));
    assert_eq!(grant("net=http://[::1]/8"), grant("net=::1"));
}

#[test]
fn a_port_is_digits_from_1_to_65535() {
    for scope in
        ["a:*", "a:", "a:0", "a:080", "a:+80", "a:65536", "a:b:80", "[::1]:x", "10.0.0.0/8:"]
    {
        assert_eq!(fault(&format!("net={scope}")), CapabilityError::Port, "{scope}");
    }
    assert_eq!(grant("net=a:65535").scope(), Some("a:65535"));
}

#[test]
fn a_range_covers_addresses_and_never_names() {
    judge("net=10.0.0.0/8", net, &["10.0.0.0", "10.255.255.255 80"], &["11.0.0.0", "10.example"]);
    judge("net=fd00::/8:5432", net, &["[fd12::1] 5432"], &["[fd12::1]", "[fe00::] 5432"]);
    compare(
        "net=10.0.0.0/8",
        &["net=10.1.0.0/16", "net=10.1.2.3"],
        &["net=10.0.0.0/7", "net=10.*"],
    );
    assert!(matches!(fault("net=10.0.0.0/33"), CapabilityError::Range(_)));
}

#[test]
fn an_ipv6_range_does_not_reach_ipv4_through_its_mapped_spelling() {
    judge("net=::/0", net, &["[::1]"], &["[::ffff:127.0.0.2]"]);
}

#[test]
fn a_private_address_is_named_by_its_host_itself_or_a_range_but_no_wildcard() {
    let names = |item, to| grant(item).names(&endpoint(to), "10.0.0.1".parse().unwrap());
    assert!(names("net=db.example", "db.example 80"));
    assert!(names("net=10.0.0.1", "db.example"));
    assert!(names("net=10.0.0.0/8", "10.0.0.1"));
    for item in
        ["net", "net=*", "net=*.example", "net=10.0.0.0/8", "net=10.0.0.1:81", "net=10.0.0.2"]
    {
        assert!(!names(item, "db.example 80"), "{item}");
    }
    assert!(!names("net=10.0.0.?", "10.0.0.1"));
}

#[test]
fn an_ipv6_address_takes_brackets_only_before_a_port() {
    assert_eq!(net("[::1]").to_string(), r#"net("::1")"#);
    assert_eq!(net("[::1] 80").to_string(), r#"net("[::1]:80")"#);
}
