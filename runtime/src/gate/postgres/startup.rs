//! Starting a session: the socket, TLS and the password.

use std::net::SocketAddr;
use std::time::Instant;

use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::{AuthenticationSaslBody, Message};
use postgres_protocol::message::frontend;

use super::cancel::CancelRequest;
use super::stream::Socket;
use super::{ClientError, Config, Connection, tls};

/// Has the server look for a closed socket while a statement runs, every so many milliseconds. Otherwise
/// it would notice a killed client only once it had something to send.
const WATCH_FOR_LOST_CLIENT: &str = "SET client_connection_check_interval = 250";

impl Connection {
    /// Connects to one of `addresses`, which stand for the URL's host. `roots` is the content of its
    /// `sslrootcert`. The deadline stays in force until another is set.
    pub(crate) fn open(
        config: &Config,
        addresses: &[SocketAddr],
        roots: Option<&[u8]>,
        deadline: Instant,
    ) -> Result<Self, ClientError> {
        let socket = Socket::connect(addresses, deadline)?;
        let address = socket.peer()?;
        let mut connection = Self::new(tls::negotiate(socket, config, roots)?);
        connection.authenticate(config)?;

        let mut cancel_request = None;
        let note_key = |message| {
            let Message::BackendKeyData(key) = message else { return Err(ClientError::Protocol) };
            cancel_request = CancelRequest::new(address, &key);
            Ok(())
        };
        connection.exchange(|_| Ok(()), note_key)?;
        connection.cancel_request = cancel_request;

        match connection.run_script(WATCH_FOR_LOST_CLIENT) {
            // Servers before version 14 lack the setting, and so do those on some systems.
            Ok(_) | Err(ClientError::Server(_)) => Ok(connection),
            Err(fault) => Err(fault),
        }
    }

    fn authenticate(&mut self, config: &Config) -> Result<(), ClientError> {
        let parameters = [
            ("user", config.user.as_str()),
            ("database", &config.database),
            ("application_name", &config.application_name),
            ("client_encoding", "UTF8"),
            ("DateStyle", "ISO"),
            ("standard_conforming_strings", "on"),
        ];
        frontend::startup_message(parameters, &mut self.output)?;
        match self.ask()? {
            Message::AuthenticationOk => return Ok(()),
            Message::AuthenticationSasl(offer) => self.prove_by_scram(&offer, password(config)?)?,
            Message::AuthenticationMd5Password(challenge) => {
                let hash = md5_hash(config.user.as_bytes(), password(config)?, challenge.salt());
                frontend::password_message(hash.as_bytes(), &mut self.output)?;
            }
            Message::AuthenticationCleartextPassword => {
                frontend::password_message(password(config)?, &mut self.output)?;
            }
            _ => return Err(ClientError::UnsupportedAuthentication),
        }
        match self.ask()? {
            Message::AuthenticationOk => Ok(()),
            _ => Err(ClientError::Protocol),
        }
    }

    /// In this exchange the server must also prove that it knows the password.
    fn prove_by_scram(
        &mut self,
        offer: &AuthenticationSaslBody,
        password: &[u8],
    ) -> Result<(), ClientError> {
        if !offer.mechanisms().any(|mechanism| Ok(mechanism == SCRAM_SHA_256))? {
            return Err(ClientError::UnsupportedAuthentication);
        }
        let mut scram = ScramSha256::new(password, ChannelBinding::unsupported());
        frontend::sasl_initial_response(SCRAM_SHA_256, scram.message(), &mut self.output)?;
        let Message::AuthenticationSaslContinue(challenge) = self.ask()? else {
            return Err(ClientError::Protocol);
        };
        scram.update(challenge.data())?;
        frontend::sasl_response(scram.message(), &mut self.output)?;
        let Message::AuthenticationSaslFinal(proof) = self.ask()? else {
            return Err(ClientError::Protocol);
        };
        Ok(scram.finish(proof.data())?)
    }

    /// Sends the output, and gives the one message that answers it.
    fn ask(&mut self) -> Result<Message, ClientError> {
        self.flush()?;
        match self.receive()? {
            Message::ErrorResponse(body) => Err(ClientError::from_response(&body)),
            message => Ok(message),
        }
    }
}

fn password(config: &Config) -> Result<&[u8], ClientError> {
    if config.password.is_empty() { Err(ClientError::NoPassword) } else { Ok(&config.password) }
}
