//! The code lens, the lines that widen an approved ceiling, and `synsema/manifest`.

use insta::assert_snapshot;
use serde_json::{Value, json};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};
use synsema_test_support::{Folder, Result};

use super::diagnostics::shown;
use super::{Editor, draw};

const TOOL: &str = ".lampson/tools/stock.syn";
const MODULE: &str = ".lampson/tools/_shop.syn";
const STOCK: &str = "-- For the till.\nintent: \"Tells the stock.\"\nrequire net(\"shop.example\")\n\
    use \"./_shop.syn\" as shop\nexport task stock()\n    \
    give http_get(\"https://shop.example/\" + shop.PAGE)\n";
const SHOP: &str = "export let PAGE be \"stock\"\n";

fn printed(editor: &Editor, command: &[&str]) -> Result<Value> {
    Ok(serde_json::from_str(&editor.folder.run(command)?.stdout)?)
}

fn lens(editor: &mut Editor) -> Result<Value> {
    Ok(editor.request("textDocument/codeLens", editor.document(TOOL))?[0].clone())
}

fn standing(editor: &mut Editor) -> Result<Value> {
    Ok(lens(editor)?["command"]["arguments"][0].clone())
}

fn manifest(editor: &mut Editor) -> Result<Value> {
    editor.request("synsema/manifest", json!({"uri": editor.uri(TOOL)}))
}

fn editing_stock() -> Result<Editor> {
    let mut editor = Editor::start(&[(TOOL, STOCK), (MODULE, SHOP)])?;
    editor.open(TOOL, STOCK)?;
    Ok(editor)
}

#[test]
fn the_lens_stands_on_a_tools_header_and_makes_no_store() -> Result {
    let mut editor = editing_stock()?;
    let lens = lens(&mut editor)?;
    assert_snapshot!(draw(STOCK, &lens["range"], lens["command"]["title"].as_str().unwrap()), @r#"
    2 | intent: "Tells the stock."
      | ^^^^^^^^^^^^^^^^^^^^^^^^^^ 9b6078d9bcf9 · new · can touch: net(shop.example)
    "#);
    assert!(!editor.folder.has("../home/.local"));
    editor.folder.approve()?;
    assert!(editor.folder.has("../home/.local"));

    editor.open(MODULE, SHOP)?;
    assert_eq!(editor.request("textDocument/codeLens", editor.document(MODULE))?, json!([]));
    Ok(())
}

#[test]
fn the_lens_turns_to_changed_on_an_edit_and_back_on_undo() -> Result {
    let mut editor = editing_stock()?;
    editor.folder.approve()?;
    editor.open(MODULE, SHOP)?;
    for (path, old, new) in
        [(TOOL, "till", "tills"), (MODULE, "stock", "all"), (TOOL, "give", "give (")]
    {
        assert_eq!(standing(&mut editor)?["state"], "approved");
        editor.replace(path, old, new)?;
        assert_eq!(standing(&mut editor)?["state"], "changed");
        editor.replace(path, new, old)?;
    }
    assert_eq!(standing(&mut editor)?["state"], "approved");
    Ok(())
}

#[test]
fn a_buffer_has_the_manifest_that_its_file_has_once_saved() -> Result {
    let mut editor = editing_stock()?;
    editor.replace(TOOL, "use", "require time\nuse")?;
    let unsaved = manifest(&mut editor)?;
    assert_ne!(unsaved, printed(&editor, &["manifest", TOOL])?);
    assert_eq!(standing(&mut editor)?["hash"], unsaved["hash"]);
    editor.folder.write(TOOL, editor.text(TOOL)?)?;
    assert_eq!(unsaved, printed(&editor, &["manifest", TOOL])?);
    Ok(())
}

#[test]
fn what_editors_hide_leaves_the_hash_as_the_files_have_it() -> Result {
    let stored = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut editor = Editor::start(&[(TOOL, &stored(STOCK)), (MODULE, &stored(SHOP))])?;
    editor.folder.approve()?;
    let saved = printed(&editor, &["manifest", TOOL])?;
    assert_eq!(manifest(&mut editor)?, saved);
    for (path, text) in [(TOOL, STOCK), (MODULE, SHOP)] {
        editor.open(path, text)?;
        assert_eq!(manifest(&mut editor)?, saved);
        assert_eq!(standing(&mut editor)?["state"], "approved");
    }
    Ok(())
}

#[test]
fn a_buffer_that_does_not_load_has_no_manifest() -> Result {
    let mut editor = editing_stock()?;
    editor.replace(TOOL, "_shop", "_shops")?;
    assert_snapshot!(manifest(&mut editor).unwrap_err(), @r#"`stock` does not load, so it has no manifest: module not found: `./_shops.syn`"#);
    assert_snapshot!(lens(&mut editor)?["command"]["title"], @r#""no hash · new · can touch: net(shop.example)""#);
    Ok(())
}

#[test]
fn only_a_require_beyond_the_approved_ceiling_is_warned_of() -> Result {
    let mut editor = editing_stock()?;
    editor.folder.approve()?;
    editor.replace(TOOL, "shop.example", "SHOP.example")?;
    assert_eq!(shown(&mut editor, TOOL)?, "");
    editor.replace(TOOL, "give ", "give text(now()) + ")?;
    editor.replace(TOOL, "use", "require time\nuse")?;
    assert_snapshot!(shown(&mut editor, TOOL)?, @r#"
     4 | require time
       | ^^^^^^^^^^^^ warning[ceiling-widened]: `require time` widens the approved ceiling of `stock`
    help: narrow it, or have a person review it with `synsema tools approve`
    "#);
    Ok(())
}

#[test]
fn an_editor_with_no_extension_is_shown_the_hash_and_the_digest() -> Result {
    let mut editor = editing_stock()?;
    let digest = editor.folder.approve()?;
    let command = lens(&mut editor)?["command"].take();
    assert_eq!(editor.capabilities["executeCommandProvider"]["commands"][0], command["command"]);
    editor.request("workspace/executeCommand", command)?;
    let shown = editor.take(|message| message["method"] == "window/showMessage")?;
    let saved = printed(&editor, &["manifest", TOOL])?;
    let hash = saved["hash"].as_str().unwrap();
    let wanted =
        format!("`stock` is approved. Hash: {hash}. Digest of the saved toolbox: {digest}.");
    assert_eq!(shown["params"]["message"], wanted);
    Ok(())
}

#[test]
fn a_damaged_store_is_named_in_the_lens() -> Result {
    let mut editor = editing_stock()?;
    editor.folder.approve()?;
    editor
        .folder
        .shell("for store in ~/.local/state/synsema/*.sqlite; do echo x > $store; done")?;
    let state = standing(&mut editor)?["state"].to_string();
    assert!(state.contains("unknown: ") && state.contains("damaged"), "{state}");
    Ok(())
}

#[test]
fn with_signers_the_lens_shows_who_signed() -> Result {
    let mut folder = Folder::holding(&[(TOOL, STOCK), (MODULE, SHOP)])?;
    let hash = folder.run(&["code", "sha", TOOL])?.stdout;
    let statement = json!({
        "approval_version": 1, "toolbox": "shop", "serial": 1, "time": "1970-01-01T00:00:00Z",
        "digest": folder.approve()?, "tools": {"stock": {"hash": hash.trim(), "ceiling": []}},
    });
    let statement = statement.to_string();
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&[1; 32]));
    let signature = key.sign("synsema-approval", HashAlg::Sha512, statement.as_bytes())?;
    folder.write("signers", format!("ana {}", key.public_key().to_openssh()?))?;
    folder.write(".lampson/tools/.approval/statement.json", statement)?;
    folder.set_variable("SYNSEMA_SIGNERS", "signers");
    folder.set_variable("SYNSEMA_TOOLBOX", "shop");

    let mut editor = Editor::start_in(folder, json!({}))?;
    editor.open(TOOL, STOCK)?;
    assert_eq!(standing(&mut editor)?["state"], "new");
    editor.folder.write(".lampson/tools/.approval/ana.sig", signature.to_pem(LineEnding::LF)?)?;
    assert!(lens(&mut editor)?.to_string().contains("approved, signed by ana"));
    editor.replace(TOOL, "till", "tills")?;
    assert!(lens(&mut editor)?.to_string().contains("· changed ·"));
    Ok(())
}

#[test]
fn a_policy_is_checked_as_it_is_saved_and_as_it_is_typed() -> Result {
    const POLICY: &str = ".lampson/tools/policy.toml";
    let misspelt = "[callers.till]\ntools = ['stok']\n";
    let mut editor = Editor::start(&[(TOOL, STOCK), (MODULE, SHOP), (POLICY, misspelt)])?;
    editor.open(TOOL, STOCK)?;
    assert_snapshot!(shown(&mut editor, POLICY)?, @"
    2 | tools = ['stok']
      |          ^^^^^^ error[invalid-policy]: there is no tool named `stok`
    ");

    editor.open(POLICY, misspelt)?;
    assert_eq!(editor.diagnostics(POLICY)?.len(), 1);
    editor.replace(POLICY, "stok", "stock")?;
    assert_eq!(shown(&mut editor, POLICY)?, "");
    Ok(())
}
