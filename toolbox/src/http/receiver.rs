//! From a request to its answer.
//!
//! Invariant: the order is fixed: the body's bounds, the signature, the body's form, a turn to run,
//! the call id, the tool. A request that is refused for want of a turn has not spent its id.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Request, Response, StatusCode};
use tokio::task;
use tokio::time::timeout;

use super::HttpSettings;
use super::message::{self, Malformed, Message};
use super::signature::{Created, MAX_SKEW_SECONDS, Unsigned, Verifier};
use crate::store::Store;
use crate::turns::Turns;
use crate::{Call, Toolbox};

/// How many tools run at once, each with a thread and a process.
pub(super) const MAX_CALLS: u32 = 32;
const MAX_WAIT_FOR_A_TURN: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_BODY_TIME: Duration = Duration::from_secs(10);

/// A signature that is dated ahead holds for this long.
const CALL_ID_SECONDS: i64 = 2 * MAX_SKEW_SECONDS;

/// Why a request did not become a call. The text may reach a model.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("the body is larger than {MAX_BODY_BYTES} bytes")]
    TooLarge,
    #[error("the body took more than {MAX_BODY_TIME:?} to arrive")]
    TooSlow,
    #[error("the body was cut short, or badly framed")]
    Broken,
    #[error(transparent)]
    Unsigned(#[from] Unsigned),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("the server is busy or stopping, so the tool did not run")]
    NoTurn,
    #[error("the `call_id` cannot be checked, so the tool did not run")]
    NoStore,
    #[error("this `call_id` was used already")]
    Replayed,
    #[error("the server lost track of this call")]
    Lost,
}

impl Rejection {
    fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Unsigned(_) => StatusCode::UNAUTHORIZED,
            Self::Broken | Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::NoTurn | Self::NoStore => StatusCode::SERVICE_UNAVAILABLE,
            Self::Replayed => StatusCode::CONFLICT,
            Self::Lost => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

/// What all connections share.
pub(super) struct Receiver {
    toolbox: Toolbox,
    settings: HttpSettings,
    verifier: Verifier,
    turns: Turns,
    tell: fn(&str),
}

impl Receiver {
    pub(super) fn new(
        toolbox: Toolbox,
        settings: HttpSettings,
        verifier: Verifier,
        tell: fn(&str),
    ) -> Self {
        let turns = Turns::new(toolbox.clone(), MAX_CALLS);
        Self { toolbox, settings, verifier, turns, tell }
    }

    /// Sets `has_signed` as soon as the signature holds.
    pub(super) async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        has_signed: &AtomicBool,
    ) -> Response<Full<Bytes>> {
        let (status, json) = match self.receive(request, has_signed).await {
            Ok(answer) => (StatusCode::OK, answer),
            Err(rejection) => (rejection.status(), message::error(&rejection)),
        };
        let mut response = Response::new(Full::from(json));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response
    }

    /// Waits for the calls that are running or waiting, and refuses all later ones.
    pub(super) async fn close(&self) {
        self.turns.close().await;
    }

    async fn receive(
        self: Arc<Self>,
        request: Request<Incoming>,
        has_signed: &AtomicBool,
    ) -> Result<String, Rejection> {
        let (head, body) = request.into_parts();
        let body = read(body).await?;
        let created = self.verifier.verify(&head.method, &head.headers, &body, now())?;
        has_signed.store(true, Ordering::Relaxed);
        let message = Message::parse(&body)?;
        let turn = timeout(MAX_WAIT_FOR_A_TURN, self.turns.take(&message.name)).await;
        let turn = turn.ok().flatten().ok_or(Rejection::NoTurn)?;
        let call = task::spawn_blocking(move || {
            // The thread holds it, since a call goes on when its client hangs up.
            let _turn = turn;
            self.claim(&message.call_id, created).map(|()| self.call(message))
        });
        call.await.or(Err(Rejection::Lost))?
    }

    fn claim(&self, call_id: &str, created: Created) -> Result<(), Rejection> {
        let is_new = Store::open(self.toolbox.root())
            .and_then(|store| store.claim_call_id(call_id, now(), CALL_ID_SECONDS))
            .map_err(|cause| {
                (self.tell)(&format!("a call was refused: {cause}"));
                Rejection::NoStore
            })?;
        if !is_new {
            return Err(Rejection::Replayed);
        }
        // While a copy waited its turn, the first one's id may have grown old and been forgotten.
        Ok(created.check(now())?)
    }

    fn call(&self, Message { name, arguments, ctx, .. }: Message) -> String {
        let HttpSettings { worker, caller, secret_variable, .. } = self.settings.clone();
        let withheld_variable = Some(secret_variable);
        let call = Call { arguments, ctx, caller, withheld_variable, ..Call::new(worker, name) };
        let answer = self.toolbox.call(&call);
        answer.log.lines().for_each(|line| (self.tell)(&format!("{}: {line}", call.tool)));
        message::answer(answer.result)
    }
}

async fn read(body: Incoming) -> Result<Vec<u8>, Rejection> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(Rejection::TooLarge);
    }
    let mut body = Limited::new(body, MAX_BODY_BYTES);
    // Each piece is copied, since keeping it would keep the whole buffer that it arrived in.
    let mut bytes = Vec::new();
    let reading = async {
        while let Some(frame) = body.frame().await {
            match frame {
                Ok(frame) => bytes.extend(frame.data_ref().into_iter().flatten()),
                Err(cause) if cause.is::<LengthLimitError>() => return Err(Rejection::TooLarge),
                Err(_) => return Err(Rejection::Broken),
            }
        }
        Ok(bytes)
    };
    timeout(MAX_BODY_TIME, reading).await.or(Err(Rejection::TooSlow))?
}

fn now() -> i64 {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    seconds.try_into().unwrap_or(i64::MAX)
}
