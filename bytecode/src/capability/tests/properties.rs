use proptest::prelude::*;

use super::*;

fn grants(name: &str, scopes: &[String]) -> Vec<Grant> {
    let scoped = scopes.iter().map(|scope| grant(&format!("{name}={scope}")));
    scoped.chain([grant(name)]).collect()
}

/// Checks every triple, since a random one is seldom a chain of coverings.
fn assert_transitive(grants: &[Grant], uses: &[Use]) {
    for wide in grants {
        assert!(wide.covers_grant(wide), "{wide}");
        for narrow in grants.iter().filter(|narrow| wide.covers_grant(narrow)) {
            for wanted in uses.iter().filter(|wanted| narrow.covers(wanted)) {
                assert!(wide.covers(wanted), "{wide} covers {narrow}, which covers {wanted}");
            }
            for least in grants.iter().filter(|least| narrow.covers_grant(least)) {
                assert!(wide.covers_grant(least), "{wide} covers {narrow}, which covers {least}");
            }
        }
    }
}

fn several(regex: &'static str) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(regex, 20)
}

/// The definition of a glob, at exponential cost.
fn matches_by_definition(glob: &[u8], name: &[u8]) -> bool {
    match (glob, name) {
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|n| matches_by_definition(rest, &name[n..])),
        ([g, glob @ ..], [n, name @ ..]) => {
            (*g == b'?' || g == n) && matches_by_definition(glob, name)
        }
        _ => glob.is_empty() && name.is_empty(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_glob_matches_what_its_definition_says(globs in several("[ab*?]{0,6}"), names in several("[ab]{0,6}")) {
        for (glob, name) in globs.iter().flat_map(|glob| names.iter().map(move |name| (glob, name))) {
            prop_assert_eq!(glob_matches(glob, name), matches_by_definition(glob.as_bytes(), name.as_bytes()));
        }
    }

    #[test]
    fn covering_names_is_transitive(scopes in several("[ab*?]{0,4}"), names in several("[ab*]{0,4}")) {
        let uses: Vec<_> = names.iter().map(|name| Use::name(Capability::Env, name)).collect();
        assert_transitive(&grants("env", &scopes), &uses);
    }

    #[test]
    fn covering_hosts_is_transitive(
        scopes in several(r"([ab*?.]{1,3}|10\.0\.0\.[0-3*?]|10\.0\.0\.[02]/3[0-2]|\[::[01]\]|::/127)(:[12])?"),
        hosts in several(r"[ab.]{1,3}|10\.0\.0\.[0-4]|::[0-2]"),
    ) {
        let on_each_port = |host| [None, Some(1), Some(2)].map(|port| Use::net(&Endpoint::new(host, port)));
        let uses: Vec<_> = hosts.iter().map(String::as_str).flat_map(on_each_port).collect();
        assert_transitive(&grants("net", &scopes), &uses);
    }

    #[test]
    fn covering_paths_is_transitive(
        scopes in several(r"(\./|\.\./|/srv/|/srv/shop/|~/)((a|b|a\*|\?|\*|\*\*)/){0,3}"),
        paths in several(r"(\./|\.\./|/srv/|/srv/shop/|~/)((a|b|ab|\*)/){0,3}"),
    ) {
        let kinds = ["file", "file.read", "file.write"].iter().zip(scopes.chunks(7));
        let grants: Vec<_> = kinds.flat_map(|(name, scopes)| grants(name, scopes)).collect();
        let each_use = |path: &String| {
            let normal = NormalPath::new(path, &anchors());
            let write = Use::path(Capability::FileWrite, &normal, &anchors());
            [read(path), write, Use::tree(Capability::FileRead, &normal, &anchors())]
        };
        assert_transitive(&grants, &paths.iter().flat_map(each_use).collect::<Vec<_>>());
    }

    #[test]
    fn covering_databases_is_transitive(
        scopes in several(r"\*|\*\*|:memory:|[ab*]/[ab*]|(redis|postgres)://[ab*?]{1,2}(:1)?(/[ab*])?"),
        targets in several(r":memory:|[ab*](/[ab*])?|(redis|postgres)://[ab*]{1,2}(:1)?(/[ab])?"),
    ) {
        let uses: Vec<_> = targets.iter().map(|target| Use::database(target, &anchors())).collect();
        assert_transitive(&grants("db", &scopes), &uses);
    }

    #[test]
    fn covering_bound_secrets_is_transitive(
        scopes in several(r"[KL*](@(\*\.|a\.)?[ab]\.test(:1)?(\|(\*\.|a\.)?[ab]\.test)?)?"),
    ) {
        let uses = ["K", "L"].map(|name| Use::name(Capability::Secret, name));
        assert_transitive(&grants("secret", &scopes), &uses);
    }

    #[test]
    fn whatever_parses_as_a_scope_covers_itself(scopes in several(r"([a1:/@.*?~\\\[\]#ñ]|://|\.\.|::1){0,8}")) {
        for (&capability, scope) in [Capability::Net, Capability::File, Capability::Db].iter().cycle().zip(&scopes) {
            if let Ok(grant) = Grant::new(capability, Some(scope), &anchors()) {
                prop_assert!(grant.covers_grant(&grant), "{}", grant);
            }
        }
    }
}
