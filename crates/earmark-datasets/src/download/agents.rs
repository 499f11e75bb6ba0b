//! How connections are made: through which proxy, trusting which certificates, waiting how long.

use std::sync::{Arc, OnceLock};

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::Network;
use super::hosts::CONNECTIONS_PER_HOST;

/// An agent for each scheme, since an agent has one proxy. A run without requests makes neither.
#[derive(Default)]
pub(super) struct Agents {
    http: OnceLock<Agent>,
    https: OnceLock<Agent>,
}

impl Agents {
    pub fn for_uri(&self, uri: &Uri, network: &Network) -> &Agent {
        let (slot, proxy) = match uri.scheme_str() {
            Some("https") => (&self.https, &network.proxies.for_https),
            _ => (&self.http, &network.proxies.for_http),
        };
        slot.get_or_init(|| agent(network, proxy.clone()))
    }
}

fn agent(network: &Network, proxy: Option<Proxy>) -> Agent {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but the data is public")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("earmark/", env!("CARGO_PKG_VERSION")))
        .proxy(proxy)
        // A dependent crate may switch ureq's gzip on, and ranges count the stored bytes.
        .accept_encoding("identity")
        .http_status_as_error(false)
        // The client follows them, so that each hop takes its own host's turn.
        .max_redirects(0)
        .max_idle_connections_per_host(CONNECTIONS_PER_HOST)
        .timeout_resolve(Some(network.connect_timeout))
        .timeout_connect(Some(network.connect_timeout))
        .timeout_per_read(Some(network.stall_timeout))
        .timeout_per_write(Some(network.stall_timeout));
    config.build().into()
}

/// The platform's roots, which hold that of a proxy that inspects TLS; and Mozilla's, since a bare
/// container has none.
fn roots() -> RootCerts {
    let platform = rustls_native_certs::load_native_certs();
    for error in &platform.errors {
        tracing::warn!("some of this machine's certificates could not be read: {error}");
    }
    let all = platform.certs.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    all.map(|der| Certificate::from_der(der).to_owned()).into()
}
