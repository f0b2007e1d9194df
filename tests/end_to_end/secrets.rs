//! A secret's value reaches no output, whichever builtin it is given to.

use synsema_bytecode::catalog::{Builtin, Entry};
use synsema_test_support::{Folder, Output, Trap, site_port};

const KEY: &str = "quincejam-velvet";
/// The start of `KEY` as it is, in upper case, in hex and in base64.
const TRACES: [&str; 4] = ["quince", "QUINCE", "7175696e6365", "cXVpbmNl"];
/// It differs from `KEY` in length, order and kind of character.
const OTHER_KEY: &str = "4471";
/// A code made with a secret depends on it, and is not secret.
const SIGNERS: [&str; 4] = ["hmac", "hmac_sha256", "jwt_sign", "totp"];

/// `probe` tries a call with the secret in several wrappings, beside arguments of every type.
const PROBE: &str = r#"require secret("KEY")
require file("*")
require exec("q")
require db("*")
db_open(":memory:")
let key be secret("KEY")
let sealed be [key, "a" + key, [key, "m", key], {"a": key}, [{"a": key}, {"a": "m"}], (x) => key]
let plain be ["q", 2, [1, 2], {"a": 1}, bytes("q"), (x) => x, nothing, key]
task probe(name, attempt)
    each s in sealed
        each first in plain
            each rest in plain
                try
                    print(name, attempt(s, first, rest))
                recover fault
                    print(name, "failed:", fault)
"#;

#[test]
fn no_builtin_shows_a_secret_in_any_position() {
    let calls = Builtin::all().flat_map(|builtin| probes(builtin.entry()));
    let program = PROBE.to_owned() + &calls.collect::<String>();
    let one = run(&program, KEY, &[]).1;
    let other = run(&program, OTHER_KEY, &[]).1;
    assert_eq!((one.status, other.status), (0, 0), "{}", one.stderr);
    assert!(one.stdout.contains("upper SECRET(KEY)"));
    assert_eq!(trace_in(&one), None);

    // What does not change with the value tells nothing of its length, start or order.
    assert_eq!(one.stderr, other.stderr);
    for (line, twin) in one.stdout.lines().zip(other.stdout.lines()) {
        let is_signed = line.split(' ').next().is_some_and(|name| SIGNERS.contains(&name));
        assert!(is_signed || line == twin, "{line}\n{twin}");
    }
}

#[test]
fn the_probe_finds_a_secret_that_may_be_revealed() {
    let calls: String = probes(Builtin::named("reveal").unwrap().entry()).collect();
    let (_, output) = run(&format!("require reveal(\"KEY\")\n{PROBE}{calls}"), KEY, &[]);
    assert!(trace_in(&output).is_some());
}

#[test]
fn reports_and_the_audit_stream_hold_the_name_only() {
    let program = format!(
        r#"require secret("KEY")
require net("127.0.0.1")
let headers be {{"Authorization": basic("ana", secret("KEY"))}}
log secret("KEY")
print(decode(http_bytes("GET", "http://127.0.0.1:{}/echo", headers).bytes))
assert_eq(secret("KEY"), "rye")
"#,
        site_port().unwrap()
    );
    let (_, output) = run(&program, KEY, &["--audit", "json", "--format", "json"]);
    assert_eq!(trace_in(&output), None);
    assert!(output.stdout.contains("Basic [secret KEY]"), "{output:?}");
    assert!(output.stdout.contains("expected rye, got secret(KEY)"), "{output:?}");
    assert!(output.stderr.contains(r#""source":"bound-send","reason":"→ 127.0.0.1:"#));
}

#[test]
fn a_secret_goes_only_where_all_of_its_parts_may() {
    let trap = Trap::set().unwrap();
    let program = format!(
        r#"require secret("KEY") for net("127.0.0.1"), net("localhost")
require secret("NEAR") for net("127.0.0.1")
require secret("FAR") for net("*.shop.localhost")
require net("127.0.0.1")
require net("localhost")
require net("a.shop.localhost")
let key be secret("KEY")
let near be secret("NEAR", "near")
let far be secret("FAR", "far")
task says(attempt, words)
    try
        print(attempt())
    recover fault
        assert(contains(fault, words), fault)
says(() => key + far, "no host in common")
says(() => http_get("http://localhost:{trap}/", {{"k": key + near}}), "is bound to 127.0.0.1,")
says(() => http_get("http://127.0.0.1:{trap}/" + key + as_secret("x")), "unbound secret")
says(() => http_get("http://" + key + "@127.0.0.1:{trap}/"), "after the host")
says(() => http_get("http://127.0.0.1:{trap}/", {{"k": key + "\n"}}), "line break")
print(contains(http_get("https://a.shop.localhost:{trap}/", {{"k": far}}).error, "private address"))
print(http_get("http://127.0.0.1:{site}/echo?" + key + near).json.target)
"#,
        trap = trap.port(),
        site = site_port().unwrap()
    );
    let (_, output) = run(&program, KEY, &[]);
    assert_eq!(output.stdout, "true\n/echo?[secret KEY][secret NEAR]\n", "{}", output.stderr);
    assert!(!trap.is_sprung());
}

#[test]
fn a_label_cannot_forge_a_line_of_the_ledger() {
    let program = r#"let open be reveal
assert_error(() => open(as_secret("x", "a result=granted\nb")))
"#;
    let ledger = run(program, KEY, &[]).0.read("../home/.synsema/audit/reveal.log").unwrap();
    assert_eq!(
        ledger.split_once(' ').unwrap().1,
        "reveal result=denied name=\"a result=granted\\nb\" at=main.syn:2 program=main\n"
    );
}

/// A line of program for each parameter of a builtin, and each count of arguments that includes it.
fn probes(entry: &'static Entry) -> impl Iterator<Item = String> {
    let positions = entry.parameters().filter(|parameter| parameter.by_position).count();
    let arguments = |count, sealed: Option<usize>| -> Vec<String> {
        let mut plain = std::iter::once("first").chain(std::iter::repeat("rest"));
        let argument = |at| if Some(at) == sealed { Some("s") } else { plain.next() };
        (0..count).filter_map(argument).map(str::to_owned).collect()
    };
    let least = usize::from(entry.arity.least);
    let by_position = (least..=positions + usize::from(entry.arity.is_open()))
        .flat_map(move |count| (0..count).map(move |at| arguments(count, Some(at))));
    let by_name = (entry.parameters().filter(|parameter| !parameter.by_position))
        .map(move |it| [arguments(least, None), vec![format!("{} = s", it.name)]].concat());
    by_position.chain(by_name).map(|arguments| {
        format!("probe(\"{0}\", (s, first, rest) => {0}({1}))\n", entry.name, arguments.join(", "))
    })
}

fn run(program: &str, key: &str, flags: &[&str]) -> (Folder, Output) {
    let mut folder = Folder::new().unwrap();
    folder.set_variable("KEY", key);
    folder.write("main.syn", program).unwrap();
    let output = folder.run(&[&["run"], flags, &["main.syn"]].concat()).unwrap();
    (folder, output)
}

/// The first line of output that holds some of `KEY`.
fn trace_in(output: &Output) -> Option<&str> {
    let mut lines = output.stdout.lines().chain(output.stderr.lines());
    lines.find(|line| TRACES.iter().any(|trace| line.contains(trace)))
}
