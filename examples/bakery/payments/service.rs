//! A payment service that keeps its refunds in memory.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /refunds?order=ID` | the refunds of that order |
//! | `POST /refunds`, with an `Idempotency-Key` and `{"order", "cents", "cause"}` | the refund, with its id |
//! | `GET /quiz` | thanks. This stands in for a stranger's site |
//!
//! Invariant: it listens on loopback only, and pays any amount. It knows no order's total, so every limit
//! that holds is the tool's.
#![expect(clippy::disallowed_types, reason = "this is a server of its own")]

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use synsema_bytecode::escape::visible;
use url::form_urlencoded;

const MAX_BODY_BYTES: usize = 1 << 20;

pub(crate) struct Service {
    listener: TcpListener,
}

impl Service {
    /// With port 0, the system chooses a free one.
    pub(crate) fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until the process ends. `show` is given each request, before that is answered.
    pub(crate) fn run(
        self,
        show: impl Fn(String) + Send + Sync + 'static,
    ) -> io::Result<Infallible> {
        let state = Arc::new(State { ledger: Mutex::default(), show: Box::new(show) });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            loop {
                let (stream, _) = listener.accept().await?;
                let state = Arc::clone(&state);
                let service = service_fn(move |request| respond(Arc::clone(&state), request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        })
    }
}

struct State {
    ledger: Mutex<Ledger>,
    show: Box<dyn Fn(String) + Send + Sync>,
}

async fn respond(
    state: Arc<State>,
    request: Request<Incoming>,
) -> Result<Response<String>, Box<dyn Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await?.to_bytes();
    let key = head.headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    (state.show)(describe(&format!("{} {}", head.method, head.uri), key, &body));

    let mut ledger = state.ledger.lock().unwrap_or_else(PoisonError::into_inner);
    let (status, answer) = match (head.method, head.uri.path()) {
        (Method::GET, "/refunds") => ledger.list(head.uri.query().unwrap_or_default()),
        (Method::POST, "/refunds") => ledger.pay(key, &body),
        (Method::GET, "/quiz") => (StatusCode::OK, json!("Thank you for taking part!")),
        _ => refusal(
            StatusCode::NOT_FOUND,
            "there is only GET and POST of /refunds, and GET of /quiz",
        ),
    };
    let response = Response::builder().status(status).header(CONTENT_TYPE, "application/json");
    Ok(response.body(answer.to_string())?)
}

/// A request as a person reads it. Control characters are escaped, so it cannot steer a terminal.
fn describe(request_line: &str, key: Option<&str>, body: &[u8]) -> String {
    let mut lines = vec![visible(request_line).to_string()];
    if let Some(key) = key {
        lines.push(format!("idempotency-key: {}", visible(key)));
    }
    if !body.is_empty() {
        lines.push(visible(&String::from_utf8_lossy(body)).to_string());
    }
    lines.join("\n  ")
}

type Answer = (StatusCode, Value);

#[derive(Default)]
struct Ledger {
    refunds: Vec<Refund>,
}

#[derive(Serialize)]
struct Refund {
    id: String,
    #[serde(skip)]
    key: String,
    #[serde(flatten)]
    payment: Payment,
}

#[derive(Deserialize, PartialEq, Serialize)]
struct Payment {
    order: String,
    cents: u64,
    cause: String,
}

impl Ledger {
    fn list(&self, query: &str) -> Answer {
        let mut fields = form_urlencoded::parse(query.as_bytes());
        let Some((_, order)) = fields.find(|(name, _)| name == "order") else {
            return refusal(StatusCode::BAD_REQUEST, "the query names no `order`");
        };
        let refunds = self.refunds.iter().filter(|refund| refund.payment.order == order);
        (StatusCode::OK, json!(Vec::from_iter(refunds)))
    }

    fn pay(&mut self, key: Option<&str>, body: &[u8]) -> Answer {
        let Some(key) = key else {
            return refusal(StatusCode::BAD_REQUEST, "there is no Idempotency-Key header");
        };
        let payment: Payment = match serde_json::from_slice(body) {
            Ok(payment) => payment,
            Err(error) => return refusal(StatusCode::BAD_REQUEST, &error.to_string()),
        };
        if let Some(earlier) = self.refunds.iter().find(|refund| refund.key == key) {
            if earlier.payment != payment {
                return refusal(StatusCode::CONFLICT, "this key belongs to another refund");
            }
            return (StatusCode::OK, json!(earlier));
        }
        let id = format!("R-{}", self.refunds.len() + 1);
        let refund = Refund { id, key: key.to_owned(), payment };
        let answer = json!(refund);
        self.refunds.push(refund);
        (StatusCode::CREATED, answer)
    }
}

fn refusal(status: StatusCode, cause: &str) -> Answer {
    (status, json!({"error": cause}))
}
