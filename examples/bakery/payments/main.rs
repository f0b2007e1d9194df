//! The bakery's payment service, a mock. Start it with `cargo run --example payments`.
#![expect(clippy::disallowed_macros, reason = "this is a program of its own")]

mod service;

use std::process::ExitCode;

use service::Service;

/// The port that `refund.syn` names.
const PORT: u16 = 8750;

fn main() -> ExitCode {
    let Err(error) = Service::bind(PORT).and_then(|service| {
        println!("The payment service is at http://{}. Ctrl-C stops it.", service.address()?);
        service.run(|request| println!("{request}"))
    });
    eprintln!("error: the payment service cannot listen on port {PORT}: {error}");
    ExitCode::FAILURE
}
