use super::*;

fn computed(terms: Vec<Term>) -> Requirement {
    let scope = Some(ScopeExpression { terms });
    Requirement { capability: Capability::Net, scope, hosts: Vec::new(), line: 1 }
}

fn text(text: &str) -> Term {
    Term::Text(text.to_owned())
}

#[test]
fn every_capability_is_found_by_its_name_and_a_slip_gets_a_suggestion() {
    for &capability in Capability::ALL {
        assert_eq!(capability.name().parse(), Ok(capability));
    }
    assert_eq!(
        fault("flie.read").to_string(),
        "unknown capability `flie.read`; did you mean `file.read`?"
    );
    assert_eq!(Capability::nearest("NET"), Capability::Net);
}

#[test]
fn a_host_ceiling_skips_empty_items_but_is_not_itself_empty() {
    assert_eq!(
        parse_cap_set(" time, ,env = A ,", &anchors()),
        Ok(vec![grant("time"), grant("env=A")])
    );
    assert_eq!(parse_cap_set("none", &anchors()), Ok(vec![]));
    assert_eq!(fault(" , "), CapabilityError::EmptyCapSet);
    assert_eq!(fault("none,time"), CapabilityError::NoneAmongItems);
}

#[test]
fn a_grant_is_spelled_as_a_use_and_as_a_line() {
    assert_eq!(grant("file.read=./data/*").to_string(), r#"file_read("data/*")"#);
    assert_eq!(grant("file_read=./data/*").require_line(), r#"require file.read("data/*")"#);
    assert_eq!(
        grant("secret=K@a.example|b.example:1").require_line(),
        r#"require secret("K") for net("a.example"), net("b.example:1")"#
    );
}

#[test]
fn a_name_cannot_close_its_quotes_or_start_a_line() {
    let wanted = Use::name(Capability::Env, "A\")\n\u{202e}\\");
    assert_eq!(wanted.to_string(), r#"env("A\")\n\u{202e}\\")"#);
}

#[test]
fn a_computed_scope_adds_numbers_and_joins_the_rest() {
    let number = |digits: &str| Term::Number(digits.to_owned());
    let line = computed(vec![
        text("HOST"),
        text("spare.example"),
        Term::Env { name: 0, default: Some(1) },
        text(":"),
        number("8000"),
        number("80"),
        Term::Add(4, 5),
        Term::Add(3, 6),
        Term::Template(vec![2, 7]),
    ]);
    let found = line.evaluate(&anchors(), |name, default| {
        assert_eq!((name, default), ("HOST", Some("spare.example")));
        Ok::<_, CapabilityError>("shop.example".to_owned())
    });
    assert_eq!(found, Ok(grant("net=shop.example:8080")));
    assert_eq!(line.constant_grant(&anchors()), None);
}

#[test]
fn a_scope_that_doubles_itself_stops_at_the_limit() {
    let doubled = |times| {
        let terms = [text("a")].into_iter().chain((0..times).map(|last| Term::Add(last, last)));
        computed(terms.collect()).constant_grant(&anchors()).unwrap()
    };
    assert!(doubled(MAX_SCOPE_BYTES.ilog2()).is_ok());
    assert_eq!(doubled(100), Err(CapabilityError::TooLong));
}

#[test]
fn a_term_cannot_refer_to_itself_or_a_later_one() {
    for terms in [vec![], vec![Term::Add(0, 0)], vec![Term::Template(vec![1]), text("a")]] {
        assert_eq!(
            computed(terms).constant_grant(&anchors()),
            Some(Err(CapabilityError::Malformed))
        );
    }
}
