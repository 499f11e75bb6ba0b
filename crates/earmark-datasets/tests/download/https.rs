//! Certificates, proxies and slow handshakes.

use std::collections::HashMap;
use std::time::Duration;

use earmark_datasets::download::Proxies;

use crate::Rig;
use crate::gateway::{self, Identity};
use crate::server::ClosedPort;

/// A dataset whose mirror is a gateway to its server, and that gateway's host and port.
fn over_https(people: usize, identity: &Identity, delay: fn(usize) -> Duration) -> (Rig, String) {
    let mut rig = Rig::new(people, &["/files/{file}"]);
    let gateway = gateway::start(&rig.server, identity, delay);
    rig.settings.mirror = Some(format!("https://{gateway}").parse().unwrap());
    (rig, gateway)
}

fn proxies(variables: &[(&str, &str)]) -> Proxies {
    let set: HashMap<_, _> = variables.iter().copied().collect();
    Proxies::from_variables(|name| set.get(name).map(|value| value.to_string()))
}

#[test]
fn a_certificate_counts_only_if_the_platform_trusts_it() {
    Identity::with_trusted(|trusted| {
        over_https(2, &trusted, |_| Duration::ZERO).0.assert_fetches(2);

        let (rig, _) = over_https(2, &Identity::unknown(), |_| Duration::ZERO);
        let causes = rig.run().causes;
        assert!(causes[0].contains("invalid peer certificate"), "{causes:?}");
        assert!(rig.server.take_requests().is_empty());
    });
}

#[test]
fn a_proxy_that_inspects_tls_works_despite_a_socks_all_proxy() {
    Identity::with_trusted(|trusted| {
        let ((mut rig, gateway), closed) =
            (over_https(2, &trusted, |_| Duration::ZERO), ClosedPort::new());
        rig.settings.mirror = Some(closed.url.replace("http", "https").parse().unwrap());
        let socks = closed.url.replace("http", "socks5");
        rig.settings.network.proxies = proxies(&[("ALL_PROXY", &socks), ("HTTPS_PROXY", &gateway)]);
        rig.assert_fetches(2);
    });
}

#[test]
fn a_dead_proxy_is_named_and_no_proxy_goes_round_it() {
    Identity::with_trusted(|trusted| {
        let ((mut rig, _), closed) =
            (over_https(2, &trusted, |_| Duration::ZERO), ClosedPort::new());
        let dead = ("HTTPS_PROXY", closed.url.as_str());
        rig.settings.network.proxies = proxies(&[dead, ("NO_PROXY", "localhost")]);
        let causes = rig.run().causes;
        assert!(causes[0].contains(&closed.url.replace("http://", "the proxy ")), "{causes:?}");

        rig.settings.network.proxies = proxies(&[dead, ("no_proxy", "localhost, 127.0.0.1")]);
        rig.assert_fetches(2);
    });
}

#[test]
fn a_first_handshake_of_5_s_is_waited_for() {
    Identity::with_trusted(|trusted| {
        // Any later connection would be too late.
        let delay = |number| Duration::from_secs(if number == 0 { 5 } else { 600 });
        let (rig, _) = over_https(1, &trusted, delay);
        rig.server.put("/ours/s1.sofa", crate::content(1));
        rig.assert_fetches(1);
    });
}

#[test]
fn first_connections_that_time_out_cost_no_dataset() {
    Identity::with_trusted(|trusted| {
        let delay = |number| Duration::from_secs(if number < 4 { 600 } else { 0 });
        let (mut rig, _) = over_https(4, &trusted, delay);
        rig.settings.network.connect_timeout = Duration::from_secs(2);
        let ours = &rig.registry.datasets()[0];
        let mut twin = ours.clone();
        twin.id = "twin".to_owned();
        for outcome in rig.settings.run(&[ours, &twin], &|_| {}) {
            assert_eq!(outcome.held.len(), 4, "{:?}", outcome.causes);
        }
    });
}
