//! Reading a request's body, within limits of size and time.

use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tokio::time::timeout;

const MAX_BYTES: usize = 1 << 20;
const MAX_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(in crate::serve) enum BodyError {
    #[error("the body is larger than {MAX_BYTES} bytes")]
    TooLarge,
    #[error("the body took more than {MAX_TIME:?} to arrive")]
    TooSlow,
    #[error("the body was cut short, or badly framed")]
    Broken,
}

impl BodyError {
    pub(in crate::serve) fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Broken => StatusCode::BAD_REQUEST,
        }
    }
}

pub(in crate::serve) async fn read(body: Incoming) -> Result<Vec<u8>, BodyError> {
    if body.size_hint().lower() > MAX_BYTES as u64 {
        return Err(BodyError::TooLarge);
    }
    let mut body = Limited::new(body, MAX_BYTES);
    // Each piece is copied, since keeping it would keep the whole buffer that it arrived in.
    let mut bytes = Vec::new();
    let reading = async {
        while let Some(frame) = body.frame().await {
            match frame {
                Ok(frame) => bytes.extend(frame.data_ref().into_iter().flatten()),
                Err(cause) if cause.is::<LengthLimitError>() => return Err(BodyError::TooLarge),
                Err(_) => return Err(BodyError::Broken),
            }
        }
        Ok(bytes)
    };
    timeout(MAX_TIME, reading).await.or(Err(BodyError::TooSlow))?
}
