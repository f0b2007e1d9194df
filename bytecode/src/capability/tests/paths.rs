use super::*;

#[test]
fn a_path_is_normalised_as_text() {
    for (written, normal) in [
        (r".\a//b/./../c/", "a/c"),
        ("", "."),
        ("a/../../../b", "../../b"),
        ("/../a/..", "/"),
        ("~", "/home/ana"),
        ("~/../b", "/home/b"),
        ("~ana/a", "~ana/a"),
        ("./~/a", "~/a"),
    ] {
        assert_eq!(NormalPath::new(written, &anchors()).as_str(), normal);
    }
    assert_eq!(NormalPath::real(r"~/a\b").as_str(), r"~/a\b");
}

#[test]
fn wildcards_match_within_a_segment_and_a_double_star_across_them() {
    judge("file=data", read, &["./data/"], &["data/a.txt"]);
    judge("file=data/*", read, &["data/a", "data/.a"], &["data", "data/old/a", "data/.."]);
    judge("file=data/**", read, &["data", "data/x/y"], &["database/a", "data/../a"]);
    judge("file=data/**/*.csv", read, &["data/a.csv", "data/x/y/a.csv"], &["data/a.txt"]);
    judge("file=*", read, &["a"], &[".", "..", "data/a"]);
    judge("file=.", read, &[".", "/srv/shop"], &["a"]);
}

#[test]
fn no_wildcard_matches_a_climb_out_of_the_working_directory() {
    judge("file=**", read, &[".", "/srv/shop/a"], &["../a", "../shop/a", "/srv/shopping"]);
    judge("file=../lib/*", read, &["../lib/a", "/srv/lib/a"], &["lib/a", "../../lib/a"]);
    judge("file=/srv/**", read, &["a", "../a"], &["../../a"]);
}

#[test]
fn a_star_in_the_working_directory_or_home_is_a_plain_character() {
    let anchors = Anchors::new("/srv/*", Some("/home/*"));
    let grants = parse_cap_set("file=a,file=~/a", &anchors).unwrap();
    let is_covered = |path| grants.iter().any(|grant| grant.covers(&read(path)));
    assert!(is_covered("/srv/*/a") && is_covered("/home/*/a"));
    assert!(!is_covered("/srv/other/a") && !is_covered("/home/other/a"));
}

#[test]
fn with_no_working_directory_only_like_paths_are_compared() {
    let covers = |list| {
        let grants = parse_cap_set(list, &Anchors::default()).unwrap();
        grants[0].covers_grant(&grants[1])
    };
    assert!(covers("file=../**,file=../a") && covers("file=/**,file=/a"));
    assert!(!covers("file=**,file=/a") && !covers("file=../*,file=a") && !covers("file=*,file=.."));
}

#[test]
fn a_wildcard_segment_is_covered_only_by_itself_or_a_star() {
    compare("file=a/**", &["file=a/**", "file.read=a/*/b", "file_write=a"], &["file=**", "file"]);
    compare("file=a/*", &["file=a/?.csv"], &["file=a/**"]);
    compare("file=a/b*", &["file=a/b*", "file=a/bc"], &["file=a/bc*"]);
    compare("file.read=a", &["file.read=./a"], &["file=a", "file.write=a"]);
}

#[test]
fn a_tree_needs_one_grant_of_all_below_it() {
    let tree = |path: &str| Use::tree(Capability::FileRead, &NormalPath::real(path), &anchors());
    judge("file=data/**", tree, &["data", "data/old"], &["."]);
    judge("file=data/*", tree, &[], &["data", "data/old"]);
    assert_eq!(tree(".").to_string(), r#"file_read("**")"#);
}

#[test]
fn only_the_fixed_prefix_of_a_scope_is_followed_through_a_link() {
    let resolve = |prefix: &NormalPath| {
        assert_eq!(prefix.as_str(), "/srv/shop/data");
        Some(NormalPath::real("/mnt/store"))
    };
    let grant = grant("file.read=data/*/a");
    assert!(grant.covers_destination(&read("/mnt/store/x/a"), resolve));
    assert!(!grant.covers_destination(&read("/mnt/other/x/a"), resolve));
    assert!(!grant.covers_destination(&read("/mnt/store/x/a"), |_| None));
}
