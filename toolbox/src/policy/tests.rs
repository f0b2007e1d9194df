use serde_json::json;
use synsema_bytecode::capability::Anchors;

use super::{
    Caller, Gain, Mode, Policy, PolicyWidening, caller_of_user, file, rule_widenings, widenings,
};

fn anchors() -> Anchors {
    Anchors::new("/shop/tools", None)
}

fn read_policy(text: impl AsRef<[u8]>) -> Result<Policy, String> {
    let reader = file::Reader {
        bytes: text.as_ref(),
        anchors: &anchors(),
        is_tool: &|name| ["find", "pay"].contains(&name),
        has_parameter: &|_, name| name == "order",
    };
    reader.policy().map_err(|fault| fault.to_string())
}

fn read(text: impl AsRef<[u8]>) -> Result<Vec<Caller>, String> {
    Ok(read_policy(text)?.callers)
}

#[test]
fn committing_afresh_and_leaving_a_turn_are_widenings() {
    let rules = |text: &str| read_policy(format!("[tools.pay]\n{text}")).unwrap().tools;
    let widens = |old, new| !rule_widenings(&rules(old), &rules(new)).is_empty();
    for (narrow, wide) in [("", "commit = 'afresh'"), ("turns = 'args.order'", "turns = 'none'")] {
        assert!(widens(narrow, wide) && !widens(wide, narrow), "{wide}");
    }
    assert!(widens("", "turns = 'all'") && !widens("", "turns = 'user'\ncommit = 'exact'"));
}

#[test]
fn allowing_more_requests_or_reads_is_a_widening_and_the_reverse_is_none() {
    let rules = |text: &str| read_policy(format!("[tools.pay]\n{text}")).unwrap().tools;
    let widens = |old: &str, new: &str| !rule_widenings(&rules(old), &rules(new)).is_empty();
    assert!(widens("requests = []", "") && !widens("", "requests = ['* */**']"));
    assert!(widens("", "reads = ['POST a.x/b']") && !widens("", "reads = []"));
    for key in ["requests", "reads"] {
        let narrow = format!("{key} = ['POST a.x:81/b']");
        assert!(!widens(&narrow, &format!("{key} = ['post  A.x:81/b']")));
        for wider in
            ["* a.x:81/b", "POST *.x:81/b", "POST a.x/b", "POST a.x:81/*", "POST a.x:81/b/**"]
        {
            let wide = format!("{key} = ['{wider}']");
            assert!(widens(&narrow, &wide) && !widens(&wide, &narrow), "{wide}");
        }
    }
}

#[test]
fn a_fault_is_named_with_its_line_however_the_file_was_saved() {
    for (lines, wanted) in [
        ("masks = []", ":3: unknown field `masks`"),
        ("[caller.b]", ":3: unknown field `caller`"),
        ("tools = [\n'find',\n'fnid']", ":5: there is no tool named `fnid`"),
        ("unattended = ['*']", ":3: there is no tool named `*`"),
        ("grants = ['nett=a.example']", ":3: unknown capability `nett`"),
        ("mode = 'unattended'", ":3: unknown variant `unattended`"),
        ("mask = 'card'", ":3: invalid type"),
        ("[callers.a]", ":3: duplicate key"),
        ("[callers.'uid:0']", ":3: a caller's name cannot"),
        ("[tools.pya]", ":3: there is no tool named `pya`"),
        ("[tools.pay]\nturn = 'all'", ":4: unknown field `turn`"),
        ("[tools.pay]\nturns = 'order'", ":4: `turns` must be"),
        ("[tools.pay]\nturns = 'args.ordr'", ":4: `pay` has no parameter `ordr`"),
        ("[tools.pay]\ncommit = 'fresh'", ":4: unknown variant `fresh`"),
        ("[tools.pay]\nrequests = [\n'GET a.example']", ":5: bad request pattern: a path must"),
        ("[tools.pay]\nreads = ['a.example/token']", ":4: bad request pattern: write a method"),
        ("mode = ", ":3: "),
    ] {
        let clean = format!("# The shop\n[callers.a]\n{lines}\n");
        for text in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean] {
            let fault = read(&text).unwrap_err();
            assert!(fault.starts_with(&format!("policy.toml{wanted}")), "{text}: {fault}");
        }
    }
    assert_eq!(read(b"\n# \xff").unwrap_err(), "policy.toml:2: this is not UTF-8 text");
    assert!(read(format!("callers = {}", "[".repeat(500_000))).is_err());
    assert!(read("\u{feff}[callers.a]\r\n\r\n\ttools = ['find']\r\n").is_ok());
}

#[test]
fn what_is_left_out_asks_a_person_and_offers_no_tool() {
    let callers = read("[callers.a]\nunattended = ['pay']").unwrap();
    assert!(callers[0].tools.is_empty() && callers[0].users.is_empty());
    assert_eq!(callers[0].mode_for("pay"), Mode::Ask);
}

#[test]
fn a_user_must_match_exactly_one_caller() {
    let callers = read("callers.a.users = ['c-*', '7']\ncallers.b.users = ['*-boss']").unwrap();
    let find = |id| caller_of_user(&callers, Some(&json!({"id": id}))).map(|caller| caller.name);
    assert_eq!([json!("c-ana"), json!(7)].map(find), [Ok("a".into()), Ok("a".into())]);
    assert_eq!(find(json!("s-boss")).unwrap(), "b");
    assert!(find(json!("c-boss")).unwrap_err().starts_with("several callers"));
    assert!(find(json!("C-ana")).unwrap_err().starts_with("no caller"));

    let everyone = read("callers.a.users = ['*']").unwrap();
    for from in [None, Some(json!("c")), Some(json!({"id": ""})), Some(json!({"id": null}))] {
        assert!(caller_of_user(&everyone, from.as_ref()).is_err(), "{from:?}");
    }
}

#[test]
fn each_way_to_allow_more_is_a_widening_and_its_reverse_is_none() {
    let compare = |old: &str, new: &str| {
        let old = format!("[callers.a]\n{old}");
        let new = format!("[callers.a]\n{new}");
        widenings(&read(old).unwrap(), Some(&read(new).unwrap()))
    };
    let pay = "tools = ['pay']";
    for (old, new, gain) in [
        ("", "users = ['*']", Gain::Users("*".into())),
        ("", pay, Gain::Tool("pay".into())),
        ("grants = ['file.read=d/*']", "grants = ['file=d/*']", Gain::Grant("file=d/*".into())),
        ("grants = ['net']", "grants = ['net', 'net=::1']", Gain::Grant("net=::1".into())),
        ("grants = ['net']", "", Gain::WholeCeilings),
        ("mask = ['card']", "", Gain::Field("card".into())),
        ("mode = 'strict'", "", Gain::Mode(Mode::Ask)),
        ("", "mode = 'yolo'", Gain::Mode(Mode::Yolo)),
        (pay, "tools = ['pay']\nunattended = ['pay']", Gain::Unattended("pay".into())),
    ] {
        assert_eq!(compare(old, new), [PolicyWidening::Caller("a".into(), gain)]);
        assert_eq!(compare(new, old), []);
    }
    let halves = "grants = ['file.read=d/*', 'file.write=d/*']";
    assert_eq!(compare(halves, "grants = ['file=./d/*', 'time']"), []);
    assert_eq!(widenings(&[], None), [PolicyWidening::Removed]);
}

#[test]
fn a_policy_comes_back_whole_from_its_records() {
    let text = "[callers.'a b']\nusers = ['c-*']\ntools = ['pay']\ngrants = ['net']\nmask = ['card']\n\
                mode = 'yolo'\nunattended = ['pay']\n[callers.bare]\n\
                [tools.pay]\nturns = 'args.order'\ncommit = 'afresh'\n\
                requests = ['get A.example/año/*', '* *.example:81/**']\nreads = ['POST 10.0.0.0/8/']\n\
                [tools.find]\nrequests = []";
    let policy = read_policy(text).unwrap();
    let rules = policy.rules_record();
    let again = Policy::from_records(&policy.callers_record(), Some(&rules), &anchors()).unwrap();
    assert_eq!(format!("{again:?}"), format!("{policy:?}"));
}
