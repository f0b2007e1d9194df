//! How sound sources group, shown by putting `‹…›` around each node that has children.

use insta::assert_snapshot;
use synsema_grammar::ast::{Node, Span, Tree};

use crate::tree;

fn grouped(source: &str) -> String {
    let tree = tree(source);
    let statements = tree.body.iter().map(|&id| draw(source, &tree, Node::Stmt(id)));
    statements.collect::<Vec<_>>().join("\n")
}

fn draw(source: &str, tree: &Tree, node: Node) -> String {
    let Span { mut start, end } = span(tree, node);
    let text = |start, end| source.get(Span { start, end }.range()).unwrap_or("OUT OF ORDER");
    let mut drawn = String::new();
    tree.children(node, |child| {
        let inner = draw(source, tree, child);
        drawn += text(start, span(tree, child).start);
        let is_group = matches!(child, Node::Expr(_)) && tree.descendants(child).count() > 1;
        drawn += &if is_group { format!("‹{inner}›") } else { inner };
        start = span(tree, child).end;
    });
    drawn + text(start, end)
}

pub(crate) fn span(tree: &Tree, node: Node) -> Span {
    match node {
        Node::Stmt(id) => tree[id].span,
        Node::Expr(id) => tree[id].span,
    }
}

#[test]
fn operators_group_by_precedence() {
    assert_snapshot!(grouped("
1 + 2 |> f |> g(3)
a or b and not c == d
a < b + 1 not in c
-7 % 3 - 1 - 2
-2 ** -3 ** 4
a of b of c.d[0](1)
(a + b) * c -- a comment is no part of a span
"), @r"
    ‹‹‹1 + 2› |> f› |> g(3)›
    ‹a or ‹b and ‹not ‹c == d››››
    ‹a < ‹b + 1› not in c›
    ‹‹‹‹-7› % 3› - 1› - 2›
    ‹-‹2 ** ‹-‹3 ** 4››››
    ‹a of ‹b of ‹‹‹c.d›[0]›(1)›››
    ‹(‹a + b›) * c›
    ");
}

#[test]
fn an_open_form_takes_all_it_can_and_the_innermost_takes_a_clause() {
    assert_snapshot!(grouped(r#"
"n: " + when c then a otherwise b + d
f(when a then when b then 1 otherwise 2 otherwise 3, 4)
f((x) => (y) => x + y, {sandbox a + 1: 2})
`{(x) => x + 1} and {when a then 1}`
ask ask "a" with b with c within 5m + 1
generate "x" + analyze y for "z" + 1
share show a as "b" as c
wait_for ask "q" timeout 1 + 2 as answer
set m[when a then 1] to decide between a given b
"#), @r#"
    ‹"n: " + ‹when c then a otherwise ‹b + d›››
    ‹f(‹when a then ‹when b then 1 otherwise 2› otherwise 3›, 4)›
    ‹f(‹(x) => ‹(y) => ‹x + y›››, ‹{‹sandbox ‹a + 1››: 2}›)›
    ‹`{‹(x) => ‹x + 1››} and {‹when a then 1›}`›
    ‹‹ask ‹ask "a" with b› with c within 5m› + 1›
    ‹‹generate "x" + ‹analyze y for "z"›› + 1›
    share ‹show a as "b"› as c
    wait_for ‹ask "q"› timeout ‹1 + 2› as answer
    set ‹m[‹when a then 1›]› to ‹decide between a given b›
    "#);
}

#[test]
fn a_block_can_be_a_value_and_a_when_after_a_pattern_is_a_guard() {
    assert_snapshot!(grouped("
export let a be when (when b then c)
    1
otherwise when d
    2
match a
    is [1 + 1, [x], ...rest] when x > 0
        give sandbox
            x
    is {kind: [k], size} when [k] == size
        stop
    is {\"a\": [1]}
        stop
"), @r#"
    export let a be ‹when (‹when b then c›)
        1
    otherwise when d
        2›
    match a
        is [‹1 + 1›, [x], ...rest] when ‹x > 0›
            give ‹sandbox
                x›
        is {kind: [k], size} when ‹‹[k]› == size›
            stop
        is ‹{"a": ‹[1]›}›
            stop
    "#);
}

#[test]
fn a_soft_keyword_is_a_name_outside_its_place() {
    assert_snapshot!(grouped("
log x + 1
log (x) + 1
show [1] + show 2
send(key, at.for)
stream
    send (key) + 1
use.as.of
"), @r"
    log ‹x + 1›
    ‹‹log (x)› + 1›
    ‹‹show [1]› + ‹show 2››
    ‹send(key, ‹at.for›)›
    stream
        send ‹(key) + 1›
    ‹‹use.as›.of›
    ");
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    let clean = "task f(a)\n    -- note\n\n    when a\n        give [1,\n2]\nf(1)\n";
    let saved = format!("\u{feff}{}", clean.replace("    ", "\t").replace('\n', "\r\n"));
    assert_eq!(grouped(&saved).replace('\t', "    ").replace('\r', ""), grouped(clean));
}
