//! The one HTTP server that a case may reach.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};
use url::form_urlencoded;

use crate::Result;

const ORDER: &str = r#"{"order":"P-101","state":"en camión","items":[1,2.5,null]}"#;
const GZIPPED_HELLO: &[u8] =
    b"\x1f\x8b\x08\0\0\0\0\0\x02\x03\xcb\x48\xcd\xc9\xc9\x07\0\x86\xa6\x10\x36\x05\0\0\0";

/// The site's port on 127.0.0.1. The first call starts it, and it serves until the process ends.
pub fn site_port() -> Result<u16> {
    static PORT: LazyLock<io::Result<u16>> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let port = listener.local_addr()?.port();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that hangs up early is part of a case, so the outcome is not looked at.
                thread::spawn(move || serve(&stream));
            }
        });
        Ok(port)
    });
    PORT.as_ref().copied().map_err(|error| format!("the site did not start: {error}").into())
}

fn serve(mut stream: &TcpStream) -> Result {
    let request = Request::read(BufReader::new(stream))?;
    let Response { status, content_type, header, body } = request.answer()?;
    let mut message = format!("HTTP/1.1 {status} Status\r\nConnection: close\r\n");
    message += &format!("Content-Type: {content_type}\r\nContent-Length: {}\r\n", body.len());
    if let Some(header) = header {
        message += &format!("{header}\r\n");
    }
    stream.write_all(format!("{message}\r\n").as_bytes())?;
    if request.method != "HEAD" {
        stream.write_all(&body)?;
    }
    Ok(())
}

struct Request {
    method: String,
    target: String,
    headers: Map<String, Value>,
    body: String,
}

struct Response {
    status: u16,
    content_type: &'static str,
    header: Option<String>,
    body: Vec<u8>,
}

impl Request {
    fn read(mut reader: impl BufRead) -> Result<Self> {
        let mut lines = reader.by_ref().lines();
        let first = lines.next().ok_or("no request")??;
        let [method, target, _version] = first.split(' ').collect::<Vec<_>>()[..] else {
            return Err("a bad request line".into());
        };
        let mut headers = Map::new();
        for line in lines {
            let line = line?;
            let Some((name, value)) = line.split_once(':') else { break };
            headers.insert(name.to_lowercase(), value.trim().into());
        }
        let length = headers.get("content-length").and_then(Value::as_str).unwrap_or("0");
        let mut body = vec![0; length.parse()?];
        reader.read_exact(&mut body)?;
        let body = String::from_utf8_lossy(&body).into_owned();
        Ok(Self { method: method.to_owned(), target: target.to_owned(), headers, body })
    }

    fn answer(&self) -> Result<Response> {
        let Self { method, target, headers, body } = self;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let parameter = |wanted: &str| {
            let found = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == wanted);
            found.map(|(_, value)| value).ok_or(format!("{path} needs `{wanted}`"))
        };
        Ok(match path {
            "/json" => Response::of("application/json", ORDER),
            "/echo" => {
                let heard =
                    json!({"method": method, "target": target, "headers": headers, "body": body});
                Response::of("application/json", heard.to_string())
            }
            "/status" => {
                Response { status: parameter("code")?.parse()?, ..Response::text("status") }
            }
            "/redirect" => Response {
                status: parameter("code").map_or(Ok(302), |code| code.parse())?,
                header: Some(format!("Location: {}", parameter("to")?)),
                ..Response::text("")
            },
            "/slow" => {
                thread::sleep(Duration::try_from_secs_f64(parameter("s")?.parse()?)?);
                Response::text("hello")
            }
            "/big" => Response::text(vec![b'x'; parameter("n")?.parse()?]),
            "/gzip" => Response {
                header: Some("Content-Encoding: gzip".to_owned()),
                ..Response::text(GZIPPED_HELLO)
            },
            "/bytes" => Response::of("application/octet-stream", [0, 255, 128, 10]),
            _ => Response::text("hello"),
        })
    }
}

impl Response {
    fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::of("text/plain; charset=utf-8", body)
    }

    fn of(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, content_type, header: None, body: body.into() }
    }
}
