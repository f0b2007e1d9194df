use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use insta::assert_snapshot;

use crate::{Loader, Project, SourceFile};

/// Answers every `use` with one text.
struct Module(&'static str);

impl Loader for Module {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(Path::new("/shop").join(path).components().collect())
    }

    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        Ok(Arc::new(SourceFile::new(self.0.into())))
    }
}

fn effects_with(module: &'static str, source: &str) -> String {
    let entry = Arc::new(SourceFile::new(source.into()));
    let project = Project::load(Path::new("tool.syn"), entry, &Module(module));
    assert!(project.load_errors().is_empty());
    let lines = project.effects().reachable().map(|it| {
        let mut words =
            vec![it.builtin.entry().name.to_owned(), it.scope_text().unwrap_or("?".into())];
        words.extend(it.changes.then(|| "changes".into()));
        words.extend((!it.is_certain).then(|| "perhaps".into()));
        words.extend(it.steered_by.iter().map(|name| format!("<{name}")));
        words.join(" ")
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn effects(source: &str) -> String {
    effects_with("", source)
}

#[test]
fn a_prefix_fixes_a_scope_only_if_it_closes_the_host_or_folder() {
    assert_snapshot!(effects(r#"
let BASE be "https://Post.example"
export task tool(id)
    http_get(`{BASE}/track/{id}`)
    http_get(BASE + id)
    http_get(BASE + ":" + id)
    http_get("https://post.example@other.example:8443/")
    http_get("http://0x7f.1/")
    read_file("./data/" + id)
    read_file("data" + id)
"#), @r"
    http_get post.example
    http_get ? <id
    http_get ? <id
    http_get other.example:8443
    http_get ?
    read_file data/* <id
    read_file ? <id
    ");
}

#[test]
fn callers_fix_a_scope_unless_the_task_is_also_passed_on() {
    assert_snapshot!(effects(r#"
task load(path = "default.txt")
    give read_file(path)
task drop(path)
    delete_file(path)
task unused()
    give load("never.txt") + now()
load()
load(path = "a.txt")
assert_error(() => load("denied.txt"))
drop("b.txt")
apply(args(), drop)
"#), @r"
    read_file a.txt
    read_file default.txt
    read_file denied.txt perhaps
    delete_file ? changes
    delete_file b.txt changes
    ");
}

#[test]
fn a_module_counts_for_what_its_importer_reaches() {
    const MODULE: &str = r#"
export let FILE be "a.txt"
export task load()
    give read_file(FILE)
export task roll()
    give random()
"#;
    let importing = |rest| effects_with(MODULE, &format!("use \"./m.syn\" as m\n{rest}"));
    assert_eq!(importing("m.load()"), "read_file a.txt");
    assert_eq!(importing("file_exists(m.FILE)"), "file_exists a.txt");
    assert_eq!(
        importing("set m.FILE to \"b.txt\"\nm.load()"),
        "read_file ? perhaps\nrandom ? perhaps"
    );
}

#[test]
fn a_shadowed_builtin_has_no_effect_and_a_stored_one_has() {
    let source = "task now()\n    give 1\nnow()\nlet get be read_file\nget(\"a\")";
    assert_eq!(effects(source), "read_file ? perhaps");
}

#[test]
fn only_get_and_head_change_nothing() {
    assert_snapshot!(effects(r#"
http("HEAD", "https://a.example")
http("POST", "https://b.example")
fetch("https://c.example", {"timeout": 5})
fetch("https://d.example", {"method": "PUT"})
fetch("https://e.example", args())
"#), @r"
    http a.example
    http b.example changes
    fetch c.example
    fetch d.example changes
    fetch e.example changes
    ");
}

#[test]
fn each_parameter_steers_only_what_its_value_reaches() {
    assert_snapshot!(effects(r#"
let last be ""
let PAGES be {"home": "index.html"}
task clean(text)
    give trim(text)
task save()
    make_dir(last)
export task tool(url, name, paths, page)
    http_post(clean(url), clean(name))
    set last to clean(name)
    save()
    apply(paths, (path) => file_info(path))
    apply(paths, list_dir)
    read_file(PAGES[page])
"#), @r"
    make_dir ? changes <name
    http_post ? changes <url
    file_info ? <paths
    list_dir ? <paths
    read_file ?
    ");
}

#[test]
fn long_chains_of_calls_and_doublings_are_followed() {
    let steps = (0..5000).map(|n| format!("task t{}(p)\n    t{n}(p + p)\n", n + 1));
    let source = format!("task t0(p)\n    read_file(p)\n{}t5000(\"a\")", steps.collect::<String>());
    assert_eq!(effects(&source), "read_file ?");
}

#[test]
fn only_the_text_of_sql_is_steered_and_a_query_changes_nothing() {
    assert_snapshot!(effects(r#"
export task tool(id, order)
    db_open("./shop.db")
    db_open("scratch", "memory")
    sql("SELECT * FROM a WHERE id = ?", [id])
    sql(` select * FROM a ORDER BY {order}`)
    sql("WITH b AS (SELECT 1) SELECT * FROM b")
    sql("WITH b AS (SELECT 1) DELETE FROM a")
    sql(`WITH b AS (SELECT 1) {order}`)
    sql_exec("DELETE FROM a WHERE id = " + id)
    sql_batch("INSERT INTO a VALUES (?)", [[id]])
    sql_tables()
"#), @"
    db_open shop.db
    db_open :memory:
    sql ?
    sql ? <order
    sql ?
    sql ? changes
    sql ? changes <order
    sql_exec ? changes <id
    sql_batch ? changes
    sql_tables ?
    ");
}

#[test]
fn statements_have_the_scope_of_the_only_database() {
    assert_snapshot!(effects("db_open(\"shop.db\")\nsql_tables()"), @"
    db_open shop.db
    sql_tables shop.db
    ");
}
