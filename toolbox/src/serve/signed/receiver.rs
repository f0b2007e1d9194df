//! From a request to its answer.
//!
//! Invariant: the order is fixed: the body's bounds, the signature, the body's form, the call id, a turn
//! to run, the tool. A request that is refused for want of a turn gets its id back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Request, Response, StatusCode};
use tokio::task;
use tokio::time::timeout;

use super::SignedServer;
use super::message::{self, Malformed, Message};
use super::signature::{Created, MAX_SKEW_SECONDS, Unsigned, Verifier};
use crate::model::{self, CallError, Error, Patience};
use crate::serve::limits::{MAX_RUNNING_CALLS, OpenCalls};
use crate::serve::operator::OperatorLog;
use crate::toolbox::Calls;

const MAX_WAIT_TO_RELEASE: Duration = Duration::from_secs(1);
const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_BODY_TIME: Duration = Duration::from_secs(10);

/// A signature that is dated ahead holds for this long.
const CALL_ID_LIFETIME: Duration = Duration::from_secs(2 * MAX_SKEW_SECONDS.unsigned_abs());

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
    server: SignedServer,
    verifier: Verifier,
    open_calls: OpenCalls,
    log: OperatorLog,
}

impl Receiver {
    pub(super) fn new(mut server: SignedServer, verifier: Verifier, log: OperatorLog) -> Self {
        server.calls = server.calls.with_max_running(MAX_RUNNING_CALLS);
        Self { server, verifier, open_calls: OpenCalls::new(), log }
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
        self.open_calls.close().await;
    }

    async fn receive(
        self: Arc<Self>,
        request: Request<Incoming>,
        has_signed: &AtomicBool,
    ) -> Result<String, Rejection> {
        let (head, body) = request.into_parts();
        let body = read(body).await?;
        let created = self.verifier.verify(&head.method, &head.headers, &body, self.now())?;
        has_signed.store(true, Ordering::Relaxed);
        let message = Message::parse(&body)?;
        let opening = self.open_calls.open().await.ok_or(Rejection::NoTurn)?;
        let call = task::spawn_blocking(move || {
            // The thread holds it, since a call goes on when its client hangs up.
            let opening = opening;
            let calls = self.server.calls.within(&Patience::of(opening.time_left));
            self.claim(&calls, &message.call_id, created)?;
            self.call(&calls, message)
        });
        call.await.or(Err(Rejection::Lost))?
    }

    fn claim(&self, calls: &Calls, call_id: &str, created: Created) -> Result<(), Rejection> {
        match calls.claim_call_id(call_id, CALL_ID_LIFETIME) {
            // While a copy waited, the first one's id may have grown old and been forgotten. Then its
            // signature is too old as well.
            Ok(true) => Ok(created.check(self.now())?),
            Ok(false) => Err(Rejection::Replayed),
            Err(Error::Busy(_)) => Err(Rejection::NoTurn),
            Err(cause) => {
                self.log.tell(format!("a call was refused: {cause}"));
                Err(Rejection::NoStore)
            }
        }
    }

    fn call(&self, calls: &Calls, message: Message) -> Result<String, Rejection> {
        let request = model::Request {
            tool: message.name,
            arguments: message.arguments,
            ctx: message.ctx,
            caller: self.server.caller.clone(),
            preview: false,
            withheld_variable: Some(self.server.secret_variable.clone()),
        };
        let answer = calls.call(&request);
        self.log.tell_printed(&request.tool, &answer.log);
        if matches!(answer.result, Err(CallError::Busy(_))) {
            // Its limit is used up, so this gets a short one of its own. If that is not enough, the id
            // stays spent, which is the safe side.
            _ = calls.within(&Patience::of(MAX_WAIT_TO_RELEASE)).release_call_id(&message.call_id);
            return Err(Rejection::NoTurn);
        }
        Ok(message::answer(answer))
    }

    fn now(&self) -> i64 {
        self.server.calls.clock().unix_seconds()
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
