//! TLS in front of the loopback server: an HTTPS host, or a proxy that inspects TLS.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, thread};

use rcgen::{CertifiedKey, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::server::Server;

/// Names the identity that a test's second process finds among the platform's certificates.
const TRUSTED: &str = "EARMARK_TEST_IDENTITY";

/// A self-signed certificate for the loopback address and its key, as PEM.
pub struct Identity(String);

impl Identity {
    pub fn unknown() -> Self {
        let CertifiedKey::<KeyPair> { cert, signing_key } =
            rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        Self(cert.pem() + &signing_key.serialize_pem())
    }

    /// Runs `test` with an identity that the platform trusts. A process cannot safely change its own
    /// environment, so the calling test runs again in a process that has `SSL_CERT_FILE`.
    pub fn with_trusted(test: impl FnOnce(Self)) {
        if let Some(path) = env::var_os(TRUSTED).map(PathBuf::from) {
            return test(Self(fs::read_to_string(path).unwrap()));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, Self::unknown().0).unwrap();
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["--exact", thread::current().name().unwrap()]);
        let output =
            again.envs([TRUSTED, "SSL_CERT_FILE"].map(|name| (name, file.path()))).output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
}

/// Starts a gateway to `server`, and returns its host and port. Connection number `n`, from 0,
/// waits for `delay(n)` before its handshake.
pub fn start(server: &Server, identity: &Identity, delay: fn(usize) -> Duration) -> String {
    let pem = identity.0.as_bytes();
    let chain = vec![CertificateDer::from_pem_slice(pem).unwrap()];
    #[allow(deprecated, reason = "the client's provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::from_pem_slice(pem).unwrap());
    let (config, behind) = (Arc::new(config.unwrap()), server.url.replace("http://", ""));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for (number, client) in listener.incoming().flatten().enumerate() {
            let (config, behind) = (config.clone(), behind.clone());
            thread::spawn(move || {
                thread::sleep(delay(number));
                relay(client, config, &behind)
            });
        }
    });
    address
}

fn relay(mut client: TcpStream, config: Arc<ServerConfig>, behind: &str) -> io::Result<()> {
    let mut first = [0];
    client.peek(&mut first)?;
    if first == *b"C" {
        head(&mut client)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let mut client = StreamOwned::new(ServerConnection::new(config).unwrap(), client);
    let request = head(&mut client)?;
    let mut server = TcpStream::connect(behind)?;
    server.write_all(request.as_bytes())?;
    io::copy(&mut server, &mut client)?;
    client.flush()
}

fn head(stream: impl Read) -> io::Result<String> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    Ok(head)
}
