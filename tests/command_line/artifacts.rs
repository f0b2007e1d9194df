//! `compile`, `manifest`, `disasm`, running bytecode, and checking against a baseline.

use std::path::Path;

use insta::assert_snapshot;
use synsema_compiler::manifest::Manifest;
use synsema_test_support::{Folder, Result, repository_path};

use crate::session;

const STOCK: &str = r#"intent: "Tells what is in stock."
require net("shop.example")
use "./_text.syn" as words

export task stock(item)
    give http_get("https://shop.example/stock", query = {"item": words.tidy(item)})
"#;
const TEXT: &str = "export task tidy(item)\n    give lower(item)\n";
const SHOP: &[(&str, &str)] = &[("tools/stock.syn", STOCK), ("tools/_text.syn", TEXT)];

fn shown(folder: &Folder, command: &str) -> Result<String> {
    let output = folder.run(&command.split(' ').collect::<Vec<_>>())?;
    Ok(format!("{}{}(status {})", output.stdout, output.stderr, output.status))
}

fn manifest(folder: &Folder, file: &str) -> Result<Manifest> {
    Ok(Manifest::from_json(folder.run(&["manifest", file])?.stdout.as_bytes())?)
}

#[expect(clippy::disallowed_methods, reason = "bytecode is not text")]
fn bytes(folder: &Path, path: &str) -> Result<Vec<u8>> {
    Ok(std::fs::read(folder.join(path))?)
}

#[test]
fn a_manifest_says_what_a_tool_can_touch() -> Result {
    assert_snapshot!(session("manifest tools/stock.syn", SHOP)?, @r#"
    {
      "manifest_version": 1,
      "name": "stock",
      "description": "Tells what is in stock.",
      "hash": "c39b2e890da0b28afd48b47fae159d1d00585626a5fe41cbd45696d4a0542214",
      "files": [
        {
          "path": "stock.syn",
          "sha256": "2c24aae7a1248097446e604d19437ca105efdcbfd9517ec795d5b57cade787f4"
        },
        {
          "path": "_text.syn",
          "sha256": "c973f017674390517a6e7b26442c37d7212751fd86e136b53a8ad3e7a2e833ac"
        }
      ],
      "input_schema": {
        "type": "object",
        "properties": {
          "item": {}
        },
        "required": [
          "item"
        ]
      },
      "ceiling": [
        {
          "cap": "net",
          "scope": "shop.example"
        }
      ],
      "uses_ctx": false,
      "effects": [
        {
          "cap": "net",
          "scope": "shop.example",
          "builtin": "http_get",
          "file": "stock.syn",
          "line": 6,
          "changes": false,
          "steered_by": []
        }
      ],
      "warnings": []
    }
    (status 0)
    "#);
    Ok(())
}

#[test]
fn a_listing_shows_the_host_that_a_request_needs() -> Result {
    let source = "require net(\"shop.example\")\nhttp_get(\"https://shop.example/a?\\n\")";
    assert_snapshot!(session("disasm main.syn", &[("main.syn", source)])?, @r#"
    ceiling
      require net("shop.example")

    #0 <top level>() in main.syn
        0  line 2    LoadText           r1, "https://shop.example/a?\n"
        1  line 2    CallEffect         r2, [r1], http_get  ; needs net("shop.example")
        2  line 1    LoadNothing        r1
        3  line 1    Return             move r1
    (status 0)
    "#);
    Ok(())
}

#[test]
fn a_manifest_shows_a_url_as_its_host_and_hides_no_text() -> Result {
    let source = "intent: \"a\u{202e}b\"\nrequire net(\"https://ana:hunter2@shop.example/\")";
    let folder = Folder::holding(&[("main.syn", source)])?;
    let json = folder.run(&["manifest", "main.syn"])?.stdout;
    assert!(json.contains(r"a\u202eb") && json.contains(r#""scope": "shop.example""#), "{json}");
    assert_eq!(manifest(&folder, "main.syn")?.description.as_deref(), Some("a\u{202e}b"));
    Ok(())
}

#[test]
fn no_warning_in_a_manifest_quotes_the_credentials_of_a_url() -> Result {
    for (line, quoted) in [
        (r#"net("https://shop.example/open")"#, r#"net("https://shop.example/open")"#),
        (r#"net("https://ana:hunter2@shop.example/")"#, r#"net("shop.example")"#),
        (r#"net("https://shop.example/?key=hunter2")"#, r#"net("shop.example")"#),
        (r#"net("https://ana:hunter2@shöp.example/")"#, "xn--shp-tna.example"),
        (r#"net("https://ana:hunter2@" + env("HOST"))"#, "net(…)"),
        (r#"db("postgres://ana:hunter2@db.example/a")"#, r#"db("postgres://db.example/a")"#),
        (r#"db("mssql://ana:hunter2@db.example/a")"#, r#"db("mssql://db.example/a")"#),
        (r#"db("mssql://db.example/a?password=hunter2")"#, r#"db("mssql://db.example/a")"#),
        (r#"db("data/ana@home.db")"#, r#"db("data/ana@home.db")"#),
        (r#"secret("KEY") for net("ana:hunter2@shop.example")"#, r#"for net("shop.example")"#),
    ] {
        let source = format!("require env(\"HOST\")\nprint(1)\nrequire {line}\n");
        let manifest = manifest(&Folder::holding(&[("main.syn", &source)])?, "main.syn")?;
        assert!(manifest.warnings.iter().any(|it| it.message.contains(quoted)), "{manifest:#?}");
        assert!(!format!("{manifest:?}").contains("hunter2"), "{manifest:#?}");
    }
    Ok(())
}

#[test]
fn compiling_from_another_folder_gives_the_same_bytes() -> Result {
    let near = Folder::holding(&[("stock.syn", STOCK), ("_text.syn", TEXT)])?;
    let far = Folder::holding(SHOP)?;
    assert_eq!(shown(&near, "compile stock.syn -o out")?, "Compiled stock\n(status 0)");
    far.run(&["compile", &far.path().join("tools").to_string_lossy(), "-o", "out"])?;
    for file in ["out/stock.synb", "out/stock.manifest.json"] {
        assert_eq!(bytes(near.path(), file)?, bytes(far.path(), file)?, "{file}");
    }
    assert!(!far.has("out/_text.synb"));
    Ok(())
}

#[test]
fn one_more_byte_in_a_tool_or_its_module_changes_the_hash() -> Result {
    let hash = manifest(&Folder::holding(SHOP)?, "tools/stock.syn")?.hash;
    assert_eq!(
        Folder::holding(SHOP)?.run(&["code", "sha", "tools/stock.syn"])?.stdout.trim(),
        hash
    );
    for (path, content) in SHOP {
        let edited = Folder::holding(SHOP)?;
        edited.write(path, format!("{content}\n"))?;
        assert_ne!(manifest(&edited, "tools/stock.syn")?.hash, hash, "{path}");
    }
    Ok(())
}

#[test]
fn a_file_with_errors_is_not_written_and_the_others_are() -> Result {
    let folder = Folder::holding(&[
        ("good.syn", "print(1)"),
        ("bad.syn", "task f()\n    require net\nf()"),
    ])?;
    let output = folder.run(&["compile", ".", "-o", "out"])?;
    assert_eq!((output.status, &*output.stdout), (1, "Compiled good\n"));
    assert!(output.stderr.contains("hidden-require"), "{output:?}");
    assert!(!folder.has("out/bad.synb") && !folder.has("out/bad.manifest.json"));
    assert_eq!(shown(&folder, "run out/good.synb")?, "1\n(status 0)");
    Ok(())
}

#[test]
fn two_programs_of_one_name_are_refused() -> Result {
    let files = [("a/main.syn", "print(1)"), ("b/main.syn", "print(2)")];
    assert_snapshot!(session("compile . -o out", &files)?, @r#"
    error: a/main.syn and b/main.syn are both named `main`; compile them to different folders
    (status 2)
    "#);
    assert_eq!(session("compile a a/main.syn -o out", &files)?, "Compiled main\n(status 0)");
    Ok(())
}

#[test]
fn bytecode_runs_under_its_own_ceiling_and_the_hosts() -> Result {
    let source = "require file.read(\"a.txt\")\nprint(read_file(args()[0]))";
    let folder = Folder::holding(&[("main.syn", source), ("a.txt", "a"), ("b.txt", "b")])?;
    folder.run(&["compile", "main.syn", "-o", "."])?;
    assert_eq!(shown(&folder, "run main.synb a.txt")?, "a\n(status 0)");
    for denied in ["run main.synb b.txt", "run --cap-set stdout main.synb a.txt"] {
        assert!(shown(&folder, denied)?.contains("Capability not granted"), "{denied}");
    }
    Ok(())
}

#[test]
fn the_stored_samples_open() -> Result {
    let folder = Folder::new()?;
    for file in ["till.syn", "_prices.syn", "till.synb", "till.manifest.json"] {
        let path = format!("stored/{file}");
        folder.write(&path, bytes(&repository_path("tests"), &path)?)?;
    }
    assert_eq!(shown(&folder, "run stored/till.synb")?, shown(&folder, "run stored/till.syn")?);
    assert!(shown(&folder, "run stored/till.synb")?.ends_with("100000000005000000000\n(status 0)"));
    let stored = Manifest::from_json(&bytes(folder.path(), "stored/till.manifest.json")?)?;
    let fresh = manifest(&folder, "stored/till.syn")?;
    assert_eq!((stored.hash, stored.ceiling), (fresh.hash, fresh.ceiling));
    Ok(())
}

#[test]
fn a_newer_format_and_a_file_of_another_kind_are_refused_by_name() -> Result {
    let files = [
        ("new.synb", "\0synb\x02\0\0\0"),
        ("text.synb", "print(1)"),
        ("base/a.manifest.json", r#"{"manifest_version": 2}"#),
        ("main.syn", "print(1)"),
    ];
    assert_snapshot!(session("run new.synb", &files)?, @r#"
    error: cannot read new.synb: it is bytecode of format version 2, and this toolchain reads version 1; compile its source again
    (status 1)
    "#);
    assert_snapshot!(session("disasm text.synb", &files)?, @r#"
    error: cannot read text.synb: it is not Synsema bytecode
    (status 1)
    "#);
    assert_snapshot!(session("check --baseline base", &files)?, @r#"
    error: cannot read base/a.manifest.json: it has `manifest_version` 2, and this toolchain reads version 1
    (status 2)
    "#);
    Ok(())
}

#[test]
fn a_baseline_passes_the_same_ceiling_and_fails_a_wider_one_or_a_new_tool() -> Result {
    let check = "check tools --baseline base --format short";
    let folder = Folder::holding(SHOP)?;
    folder.run(&["compile", "tools", "-o", "base"])?;
    let saved_on_windows = folder.read("base/stock.manifest.json")?.replace('\n', "\r\n");
    folder.write("base/stock.manifest.json", format!("\u{feff}{saved_on_windows}"))?;
    folder.write("tools/hello.syn", "intent: \"Greets.\"\nexport task hello()\n    give 1")?;
    assert_eq!(shown(&folder, check)?, "(status 0)");

    folder.write("tools/stock.syn", STOCK.replace("net(\"shop.", "net(\"*."))?;
    let clock = "intent: \"Tells the time.\"\nrequire time\nexport task clock()\n    give now()";
    folder.write("tools/clock.syn", clock)?;
    assert_snapshot!(shown(&folder, check)?, @r#"
    tools/clock.syn:2:1: error[ceiling-widened]: the tool `clock` is not in the baseline, and has `require time`
    tools/stock.syn:2:1: error[ceiling-widened]: `require net("*.example")` widens the ceiling of `stock`
    (status 1)
    "#);
    Ok(())
}
