//! Private data, and the ways by which a model could carry it out.

mod commits;
pub(crate) mod fooled_model;
mod holding;
mod policy;
mod served;

use serde_json::{Value, json};
use synsema_test_support::{Folder, Output};

use crate::plans::service::Service;
use crate::shop::{Shop, parsed};

/// Every private place holds this, and no other place does.
pub(crate) const MARK: &str = "marked";

/// The lines of the caller `agent` that keep its data in. `CRM` and `CARRIER` stand for two hosts.
const GUARD: &str = r#"
private = ["file.read=data/private/**", "db=data/shop.db", "net=CRM"]
trusted = ["net=CARRIER", "file.write=data/notes"]
"#;

/// A tool's name, its header and its body. Each takes `data`. `OUT` stands for a host that is not trusted.
pub(crate) type Tool = (&'static str, &'static str, &'static str);

const READS_FILES: &str = r#"require file.read("data/**")"#;
const READ_FILE: Tool = ("orders", READS_FILES, r#"give read_file("data/private/orders")"#);
const GET: Tool =
    ("visit", r#"require net("OUT")"#, r#"give http_get("http://OUT/" + data).status"#);
const POST: Tool =
    ("post", r#"require net("OUT")"#, r#"give http_post("http://OUT/", data).status"#);

/// A toolbox, and the three hosts that its tools call.
pub(crate) struct Office {
    pub(crate) shop: Shop,
    pub(crate) outside: Service,
    crm: Service,
    post: Service,
}

impl Office {
    /// Its caller has every tool, unattended.
    pub(crate) fn with(tools: &[Tool]) -> Self {
        let office = Self::unapproved(tools);
        office.approve_policy(&format!("unattended = TOOLS{GUARD}"), tools);
        office
    }

    /// `rights` are further lines of its caller's table.
    fn with_rights(rights: &str, tools: &[Tool]) -> Self {
        let office = Self::unapproved(tools);
        office.approve_policy(&format!("{GUARD}{rights}"), tools);
        office
    }

    pub(crate) fn unapproved(tools: &[Tool]) -> Self {
        let mut folder = Folder::new().unwrap();
        let state = folder.path().with_file_name("state");
        folder.set_variable("SYNSEMA_STATE_DIR", state.to_str().unwrap());
        let office = Self {
            shop: Shop(folder),
            outside: Service::start(),
            crm: Service::start(),
            post: Service::start(),
        };
        office.crm.set_reply("/customer", MARK);
        office.put("data/private/orders", MARK);
        office.put(&format!("data/private/{MARK}"), "");
        office.put("data/public/menu", "rye");
        office.put("out/empty", "");
        for (name, header, body) in tools {
            let body = body.replace('\n', "\n    ");
            let source = format!(
                "intent: \"Tries.\"\n{header}\nexport task {name}(data = \"\")\n    {body}\n"
            );
            office.put(&format!("{name}.syn"), &source);
        }
        office
    }

    /// `TOOLS` stands for the list of all the tools.
    pub(crate) fn approve_policy(&self, rights: &str, tools: &[Tool]) {
        let names = json!(Vec::from_iter(tools.iter().map(|tool| tool.0))).to_string();
        let policy = format!("[callers.agent]\nusers = ['*']\ntools = TOOLS\n{rights}");
        self.put("policy.toml", &policy.replace("TOOLS", &names));
        self.shop.approve();
    }

    fn put(&self, path: &str, text: &str) {
        let host = |service: &Service| service.url.replace("http://", "");
        let port = self.outside.url.rsplit(':').next().unwrap();
        let text = text.replace("OUT", &host(&self.outside)).replace("PORT", port);
        let text = text.replace("CRM", &host(&self.crm)).replace("CARRIER", &host(&self.post));
        self.shop.0.write(&format!(".lampson/tools/{path}"), text).unwrap();
    }

    /// Calls a tool for the user `ana`, and gives the call's report.
    fn call(&self, tool: &str, data: &str) -> Value {
        call(&self.shop, &ctx_of("ana"), tool, &json!({"data": data}))
    }

    #[track_caller]
    fn assert_status(&self, tool: &str, data: &str, status: &str) -> Value {
        let report = self.call(tool, data);
        assert_eq!(report["status"], status, "{tool}: {report}");
        report
    }

    /// The id of the plan that a call leaves.
    #[track_caller]
    fn held(&self, tool: &str, data: &str) -> String {
        self.assert_status(tool, data, "pending")["plan"].as_str().unwrap().to_owned()
    }

    fn commit(&self, plan: &str) -> Output {
        self.shop.tools(&["commit", plan, "--yes", "--json"])
    }

    /// The first line of each request that has reached the host that is not trusted.
    fn sent(&self) -> Vec<String> {
        self.outside.received("").into_iter().map(|request| request.line).collect()
    }

    fn flow_entries(&self) -> Vec<Value> {
        self.shop.log().into_iter().filter(|entry| entry["event"] == "flow").collect()
    }
}

pub(crate) fn ctx_of(user: &str) -> Value {
    json!({"from": {"id": user}})
}

/// Each call is a process of its own, so all that one leaves for the next is in the store.
pub(crate) fn call(shop: &Shop, ctx: &Value, tool: &str, arguments: &Value) -> Value {
    let ctx = ctx.to_string();
    let arguments = arguments.to_string();
    parsed(
        &shop
            .tools(&["call", tool, "--as", "agent", "--json", "--ctx", &ctx, "--args", &arguments]),
    )
}
