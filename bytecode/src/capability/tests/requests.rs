//! Patterns of requests, against paths as a URL parser leaves them.

use proptest::prelude::*;
use url::Url;

use super::*;

fn pattern(text: &str) -> RequestPattern {
    text.parse().unwrap()
}

/// Takes a method, a space and a URL with no scheme.
fn request(text: &str) -> RequestLine {
    let (method, location) = text.split_once(' ').unwrap();
    let url = Url::parse(&format!("https://{location}")).unwrap();
    let host = url.host_str().unwrap().to_owned();
    RequestLine { method: method.to_owned(), host, port: url.port(), path: url.path().to_owned() }
}

/// Asserts which endings of `GET pay.example/v1/` a pattern with that start matches, and which not.
#[track_caller]
fn match_paths(ending: &str, matched: &[&str], refused: &[&str]) {
    let pattern = pattern(&format!("GET pay.example/v1/{ending}"));
    let matches = |path| pattern.matches(&request(&format!("GET pay.example/v1/{path}")));
    for path in matched {
        assert!(matches(path), "{pattern} should match {path}");
    }
    for path in refused {
        assert!(!matches(path), "{pattern} should not match {path}");
    }
}

#[test]
fn a_literal_path_matches_itself_with_any_query() {
    let others = ["refunds/", "refunds/1", "Refunds", "refunds2", "refunds;all", "/refunds"];
    match_paths("refunds", &["refunds", "refunds?all=/1", "refunds#x", "a/../refunds"], &others);
    match_paths("año", &["año", "a%C3%B1o"], &["ano"]);
}

#[test]
fn one_star_is_one_segment_and_two_are_the_rest() {
    match_paths("*", &["c-1", "a.b", "...", "a%20b", "50%25"], &["", "a/", "a/b", ";a", "%20"]);
    match_paths("*/refunds", &["a/refunds"], &["refunds", "/refunds", "a/b/refunds"]);
    match_paths("a/**", &["a", "a/", "a/b/c", "a/b%2Fc"], &["ab", "b/a"]);
}

#[test]
fn no_spelling_of_a_parent_climbs_out_of_a_wildcard() {
    let parents = [
        "..",
        "%2e%2e",
        ".%2E",
        "%252e%252e",
        "%2525252e%2525252e",
        "..;",
        "..%3Bx",
        "..%00",
        "..%20",
        ".\t.",
        "%c0%ae%c0%ae",
    ];
    for parent in parents {
        match_paths("a/*", &["a/..b"], &[&format!("a/{parent}")]);
        for slash in ["/", "\\", "%2f", "%5C", "%252F"] {
            let stays = format!("a/b..{slash}admin");
            match_paths("a/**", &[&stays], &[&format!("a/{parent}{slash}admin")]);
        }
    }
}

#[test]
fn one_star_matches_no_encoded_slash() {
    match_paths(
        "*",
        &["a%2Db", "a2Fb"],
        &["a%2Fb", "a%2fb", "a%5Cb", "a%252Fb", "a%%32%46b", "a\\b"],
    );
}

#[test]
fn the_method_and_the_host_must_match_too() {
    for (text, matched, refused) in [
        ("post Pay.example/a", "POST pay.example:81/a", "PUT pay.example/a"),
        ("GET pay.example/a", "GET pay.example/a", "HEAD pay.example/a"),
        ("* pay.example/a", "DELETE pay.example/a", "DELETE pay.example.thief.example/a"),
        ("GET *.pay.example/a", "GET eu.pay.example/a", "GET pay.example/a"),
        ("GET pay.example:81/a", "GET pay.example:81/a", "GET pay.example/a"),
        ("GET 10.0.0.0/8/a", "GET 10.1.2.3/a", "GET 11.0.0.0/a"),
        ("GET 10.0.0.7/2", "GET 10.0.0.7/2", "GET 10.0.0.8/2"),
        ("GET [::1]:81/", "GET [::1]:81", "GET [::1]:82"),
        ("GET [fd00::]//a", "GET [fd00::]//a", "GET [fd00::]/a"),
        ("GET fd00::/8/a", "GET [fd00::1]/a", "GET [fe00::1]/a"),
        ("GET [::1]/a", "GET [::1]:81/a", "GET [::2]/a"),
    ] {
        let parsed = pattern(text);
        assert!(parsed.matches(&request(matched)) && !parsed.matches(&request(refused)), "{text}");
        assert_eq!(pattern(&parsed.to_string()), parsed);
    }
}

#[test]
fn a_pattern_that_would_mislead_is_refused() {
    use RequestPatternError::*;
    for (text, fault) in [
        ("pay.example/a", Form),
        ("GET pay.example/a b", Form),
        ("GET /a", Form),
        ("GET :81/a", Form),
        ("GET pay.example@thief.example/a", Form),
        ("GET,POST pay.example/a", Method),
        ("GET https://pay.example/a", Scheme),
        ("GET pay.example", NoPath),
        ("GET 10.0.0.0/8", NoPath),
        ("GET pay.example/a?b=1", Query),
        ("GET pay.example/a*", Wildcard),
        ("GET pay.example/**/a", Wildcard),
        ("GET pay.example/{id}", Wildcard),
        ("GET pay.example/a/%2e%2e", DotSegment),
        ("GET pay.example:x/a", Host(CapabilityError::Port)),
    ] {
        assert_eq!(text.parse::<RequestPattern>(), Err(fault), "{text}");
    }
}

#[test]
fn a_read_is_not_allowed_for_being_one() {
    let token = request("POST pay.example/token");
    let reads = vec![pattern("POST pay.example/token")];
    let mut rules = RequestRules { allowed: Some(Vec::new()), reads };
    assert!(rules.is_read(&token) && !rules.allows(&token));

    rules.allowed = Some(vec![pattern("POST pay.example/token"), pattern("GET pay.example/**")]);
    assert!(rules.allows(&token) && rules.allows_only_reads());
    for wider in [None, Some(vec![pattern("* pay.example/token")])] {
        rules.allowed = wider;
        assert!(!rules.allows_only_reads());
    }
}

fn patterns() -> impl Strategy<Value = RequestPattern> {
    r"(GET|POST|\*) (a\.x|b\.x|\*\.x)(/[ab*]){0,2}/(a|\*|\*\*|)".prop_map(|text| pattern(&text))
}

/// Enough requests to tell any two of those patterns apart.
fn all_requests() -> Vec<RequestLine> {
    let mut paths = vec![String::new()];
    let mut requests = Vec::new();
    for _ in 0..4 {
        let longer = |path: &String| ["a", "b", "c", ""].map(|name| format!("{path}/{name}"));
        paths = paths.iter().flat_map(longer).collect();
        for start in ["GET a.x", "GET b.x", "GET c.x", "POST a.x", "POST b.x", "POST c.x"] {
            requests.extend(paths.iter().map(|path| request(&format!("{start}{path}"))));
        }
    }
    requests
}

#[test]
fn comparing_two_patterns_agrees_with_trying_every_request() {
    let requests = all_requests();
    proptest!(|(one in patterns(), other in patterns())| {
        let matched: Vec<_> = requests.iter().filter(|request| one.matches(request)).collect();
        let shared = matched.iter().filter(|request| other.matches(request)).count();
        prop_assert_eq!(one.overlaps(&other), shared > 0);
        if one.is_within(&[other]) {
            prop_assert_eq!(shared, matched.len());
        }
    });
}
