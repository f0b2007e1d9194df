//! From a request to its answer.
//!
//! Invariant: the order is fixed: the body's bounds, the signature, the body's form, the call id, a turn
//! to run, the tool. A request that is refused for want of a turn gets its id back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::{Request, StatusCode};
use tokio::task;

use super::SignedServer;
use super::message::{self, Malformed, Message};
use super::signature::{Created, MAX_SKEW_SECONDS, Unsigned};
use crate::model::{self, CallError, Error, Patience};
use crate::serve::http::body::{self, BodyError};
use crate::serve::http::{Endpoint, Response, error_response, json_response, report_of};
use crate::serve::limits::OpenCalls;
use crate::serve::operations::{Operator, OperatorLog, RequestReport};
use crate::toolbox::Calls;

const MAX_WAIT_TO_RELEASE: Duration = Duration::from_secs(1);
/// With the files of the running calls, these stay under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 256;
/// A signature that is dated ahead holds for this long.
const CALL_ID_LIFETIME: Duration = Duration::from_secs(2 * MAX_SKEW_SECONDS.unsigned_abs());

/// Why a request did not become a call. The text may reach a model.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error(transparent)]
    Unsigned(#[from] Unsigned),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("the server is busy or stopping, so the tool did not run")]
    NoTurn,
    #[error("the `call_id` cannot be checked, so the tool did not run")]
    NoStore,
    #[error("the signature cannot be checked, so the tool did not run")]
    NoSecret,
    #[error("this `call_id` was used already")]
    Replayed,
    #[error("the server lost track of this call")]
    Lost,
}

impl Rejection {
    fn status(&self) -> StatusCode {
        match self {
            Self::Body(fault) => fault.status(),
            Self::Unsigned(_) => StatusCode::UNAUTHORIZED,
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::NoTurn | Self::NoSecret | Self::NoStore => StatusCode::SERVICE_UNAVAILABLE,
            Self::Replayed => StatusCode::CONFLICT,
            Self::Lost => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

/// What all connections share.
pub(super) struct Receiver {
    server: SignedServer,
    open_calls: OpenCalls,
    log: OperatorLog,
}

impl Endpoint for Receiver {
    const CANCELS_ON_HANG_UP: bool = false;

    fn max_connections(&self) -> usize {
        MAX_CONNECTIONS
    }

    fn open_calls(&self) -> &OpenCalls {
        &self.open_calls
    }

    async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        has_signed: &AtomicBool,
    ) -> Response {
        let report = report_of(&request, &self.log);
        let response = match self.receive(request, has_signed, report.clone()).await {
            Ok(answer) => json_response(StatusCode::OK, answer),
            Err(rejection) => error_response(rejection.status(), &rejection),
        };
        report.note_response(response.status());
        response
    }
}

impl Receiver {
    pub(super) fn new(mut server: SignedServer, operator: &Operator) -> Self {
        let mut terms = operator.terms();
        terms.withheld_variables.push(server.secret_variable.clone());
        server.calls = server.calls.for_server(terms);
        Self { server, open_calls: OpenCalls::new(), log: operator.log().clone() }
    }

    async fn receive(
        self: Arc<Self>,
        request: Request<Incoming>,
        has_signed: &AtomicBool,
        report: RequestReport,
    ) -> Result<String, Rejection> {
        let (head, body) = request.into_parts();
        let body = body::read(body).await?;
        let verifier = self.server.verifier().map_err(|cause| {
            self.log.tell(format!("a call was refused: {cause}"));
            Rejection::NoSecret
        })?;
        let created = verifier.verify(&head.method, &head.headers, &body, self.now())?;
        has_signed.store(true, Ordering::Relaxed);
        let message = Message::parse(&body)?;
        let opening = self.open_calls.open().await.ok_or(Rejection::NoTurn)?;
        let call = task::spawn_blocking(move || {
            // The thread holds it, since a call goes on when its client hangs up.
            let opening = opening;
            let calls = self.server.calls.within(&Patience::of(opening.time_left));
            self.claim(&calls, &message.call_id, created)?;
            self.call(&calls, message, &report)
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

    fn call(
        &self,
        calls: &Calls,
        message: Message,
        report: &RequestReport,
    ) -> Result<String, Rejection> {
        let request = model::Request {
            tool: message.name,
            arguments: message.arguments,
            ctx: message.ctx,
            caller: self.server.caller.clone(),
            preview: false,
            withheld_variable: None,
        };
        let mut answer = calls.call(&request);
        report.note_call(&answer);
        if matches!(answer.result, Err(CallError::Busy(_))) {
            // Its limit is used up, so this gets a short one of its own. If that is not enough, the id
            // stays spent, which is the safe side.
            _ = calls.within(&Patience::of(MAX_WAIT_TO_RELEASE)).release_call_id(&message.call_id);
            return Err(Rejection::NoTurn);
        }
        if let Some(barred) = answer.why_barred() {
            answer.result = Err(CallError::Refused(self.log.keep_reasons(&barred)));
        }
        Ok(message::answer(answer))
    }

    fn now(&self) -> i64 {
        self.server.calls.clock().unix_seconds()
    }
}
