//! Which proxy serves which scheme. ureq alone takes `ALL_PROXY` first, even one that it cannot use.

use ureq::{Proxy, ProxyProtocol};

/// The HTTP proxies to go through. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Proxies {
    pub(super) for_http: Option<Proxy>,
    pub(super) for_https: Option<Proxy>,
}

impl Proxies {
    /// Those that this process's environment names.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// Those that `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` name, in either case,
    /// given a way to look a variable up. A scheme's own variable comes first.
    pub fn from_variables(look_up: impl Fn(&str) -> Option<String>) -> Self {
        let values = |name: &str| {
            let in_either_case = [look_up(name), look_up(&name.to_lowercase())];
            in_either_case.into_iter().flatten().filter(|value| !value.is_empty())
        };
        let no_proxy = values("NO_PROXY").next().unwrap_or_default();
        let [http, https, all] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| {
            values(name).find_map(|address| {
                let proxy = http_proxy(&address, &no_proxy);
                if proxy.is_none() {
                    // Without its value, which may hold a password.
                    tracing::debug!("{name} is passed over, as it names no HTTP proxy");
                }
                proxy
            })
        });
        Self {
            for_http: http.as_ref().or(all.as_ref()).or(https.as_ref()).cloned(),
            for_https: https.or(all).or(http),
        }
    }
}

/// ureq takes the hosts to bypass only in its builder, so the address is parsed and built again.
fn http_proxy(address: &str, no_proxy: &str) -> Option<Proxy> {
    let parsed = Proxy::new(address).ok()?;
    if !matches!(parsed.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) {
        return None;
    }
    let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(username) = parsed.username() {
        proxy = proxy.username(username);
    }
    if let Some(password) = parsed.password() {
        proxy = proxy.password(password);
    }
    no_proxy.split(',').fold(proxy, |proxy, host| proxy.no_proxy(host.trim())).build().ok()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn given(variables: &str) -> Proxies {
        let set: HashMap<_, _> = variables.split(' ').filter_map(|v| v.split_once('=')).collect();
        Proxies::from_variables(|name| set.get(name).map(|value| value.to_string()))
    }

    #[test]
    fn each_scheme_takes_its_own_proxy_and_then_any_that_is_usable() {
        for (variables, expected) in [
            ("ALL_PROXY=a HTTP_PROXY=b https_proxy=c", [Some("b"), Some("c")]),
            ("ALL_PROXY=a HTTPS_PROXY=c", [Some("a"), Some("c")]),
            ("ALL_PROXY=socks5://a HTTPS_PROXY=c", [Some("c"), Some("c")]),
            ("HTTPS_PROXY= HTTP_PROXY=ftp://a http_proxy=b", [Some("b"), Some("b")]),
            ("all_proxy=socks5h://a", [None, None]),
        ] {
            let Proxies { for_http, for_https } = given(variables);
            let hosts = [for_http.as_ref(), for_https.as_ref()].map(|proxy| proxy.map(Proxy::host));
            assert_eq!(hosts, expected, "{variables}");
        }
    }

    #[test]
    fn a_proxy_keeps_its_port_and_login() {
        let proxy = given("HTTPS_PROXY=http://me:p%40ss@[::1]:3128/").for_https.unwrap();
        assert_eq!((proxy.host(), proxy.port()), ("[::1]", 3128));
        assert_eq!((proxy.username(), proxy.password()), (Some("me"), Some("p@ss")));
    }
}
