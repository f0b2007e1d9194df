//! `tools console`, over plain HTTP. `.ci/console` tries it in a browser.

mod api;
pub(crate) mod browser;
mod deciding;
mod guards;
mod links;
pub(crate) mod office;
mod rights;
mod signing_in;

use serde_json::{Value, json};
use synsema_test_support::Folder;

use crate::plans::service::Service;
use crate::shop::{Shop, parsed};

const POLICY_FILE: &str = ".lampson/tools/policy.toml";
const POLICY: &str = "
[callers.support]
users = ['*']
tools = ['note', 'pay', 'pay_and_note']
mask = ['phone']
approvers = ['lea@shop.example', 'group:leads']

[callers.till]
tools = ['note', 'pay', 'pay_and_note']
unattended = ['note', 'pay_and_note']
approvers = ['tim']
";

/// A shop that takes notes in a file, and pays at a service.
pub(crate) struct Bakery {
    pub(crate) shop: Shop,
    pub(crate) bank: Service,
}

impl Bakery {
    fn new() -> Self {
        Self::in_folder(Folder::new().unwrap())
    }

    pub(crate) fn in_folder(folder: Folder) -> Self {
        let bank = Service::start();
        let net = "require net(\"127.0.0.1\")";
        let file = "require file.write(\"data/**\")";
        let pay = format!(
            r#"http_post("{}/pay?phone=555-0100", {{"for": text, "phone": "555-0142"}})"#,
            bank.url
        );
        let note = r#"write_file("data/" + text, "on the quiet")"#;
        for (name, header, body) in [
            ("note", file.to_owned(), note.to_owned()),
            ("pay", net.to_owned(), pay.clone()),
            ("pay_and_note", format!("{net}\n{file}"), format!("{pay}\n    {note}")),
        ] {
            let source = format!(
                "intent: \"Tries.\"\n{header}\nexport task {name}(text)\n    {body}\n    give \"done\"\n"
            );
            folder.write(&format!(".lampson/tools/{name}.syn"), source).unwrap();
        }
        folder.write(POLICY_FILE, POLICY).unwrap();
        Self { shop: Shop::approved(folder), bank }
    }

    /// Calls a tool, and gives the id of its plan.
    #[track_caller]
    pub(crate) fn call(&self, tool: &str, caller: &str, user: &str, text: &str) -> String {
        let ctx = json!({"from": {"id": user}, "desk": "back office"}).to_string();
        let arguments = json!({"text": text}).to_string();
        let words = ["call", tool, "--json", "--as", caller, "--ctx", &ctx, "--args", &arguments];
        let output = self.shop.tools(&words);
        parsed(&output)["plan"].as_str().unwrap_or_else(|| panic!("{output:?}")).to_owned()
    }

    pub(crate) fn plan(&self, id: &str) -> Value {
        parsed(&self.shop.tools(&["plans", id, "--json"]))
    }

    fn edit_policy(&self, from: &str, to: &str) {
        let policy = self.shop.0.read(POLICY_FILE).unwrap();
        assert!(policy.contains(from));
        self.shop.0.write(POLICY_FILE, policy.replace(from, to)).unwrap();
    }

    fn allow_self(&self) {
        self.edit_policy("'group:leads'", "'group:leads', 'self'");
        self.shop.approve();
    }
}
