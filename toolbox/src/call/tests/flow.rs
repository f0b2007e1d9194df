//! A worker that reads private data, and then never asks whether a way out is held.

use synsema_runtime::internal::PrivateUse;

use super::{Shop, done, post};
use crate::worker::Message;

fn read() -> Message {
    let text = r#"file_read("data/orders")"#.to_owned();
    Message::PrivateUse(PrivateUse { rule: text.clone(), text })
}

#[test]
fn the_parent_holds_a_step_or_a_write_that_follows_a_private_read() {
    let shop = Shop::new();
    let status = |script| shop.call("guarded", script).status();
    let step = || post("bank.example", Vec::new());
    assert_eq!(status(vec![read(), step(), done(Vec::new())]), "pending");
    assert_eq!(status(vec![read(), done(shop.write("data/a"))]), "pending");
    assert_eq!(status(vec![step(), read(), Message::Changes(shop.write("data/a"))]), "failed");
    assert_eq!(status(vec![step(), read(), done(shop.write("data/a"))]), "failed");
    assert!(!shop.path("data/a").exists());

    assert_eq!(status(vec![step(), done(shop.write("data/a"))]), "done");
    assert_eq!(status(vec![read(), done(shop.write("data/orders"))]), "done");
}
