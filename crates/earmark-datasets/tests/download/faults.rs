//! Hosts that misbehave.

use std::time::Duration;

use earmark_datasets::download::Trust;

use crate::server::{Act, ClosedPort};
use crate::{FILE_BYTES, Rig, content};

const FILES: &[&str] = &["/files/{file}"];

fn answer(status: u16, header: &str) -> Act {
    Act::Answer(status, if header.is_empty() { String::new() } else { format!("{header}\r\n") })
}

fn in_turn(rig: &Rig, acts: Vec<Act>) {
    let mut acts = acts.into_iter();
    rig.server.script(move |_| acts.next().unwrap_or(Act::Serve));
}

#[test]
fn passing_faults_are_outlasted() {
    for acts in [
        vec![answer(500, ""), answer(429, ""), answer(503, "Retry-After: 0")],
        vec![Act::HangUp],
        vec![Act::Html],
        vec![Act::CutUnmeasured(500)],
        vec![Act::Cut(500), answer(416, "")],
        vec![Act::Cut(500), answer(206, "Content-Range: bytes 7-8/9")],
        vec![answer(302, "Location: /hop/x"), answer(307, "Location: /files/s1.sofa")],
    ] {
        let rig = Rig::new(1, FILES);
        in_turn(&rig, acts.clone());
        rig.assert_fetches(1);
        assert_eq!(rig.server.take_requests().len(), acts.len() + 1, "{acts:?}");
    }
}

#[test]
fn cut_transfers_resume_for_as_long_as_they_get_further() {
    let rig = Rig::new(1, FILES);
    rig.server.script(|_| Act::Cut(FILE_BYTES / 8));
    rig.assert_fetches(1);
    assert_eq!(rig.server.body_bytes(), FILE_BYTES);
    assert!(rig.server.take_requests()[1].if_range.is_some());
}

#[test]
fn files_are_asked_for_uncompressed_so_that_ranges_count_their_own_bytes() {
    let rig = Rig::new(1, FILES);
    rig.assert_fetches(1);
    assert_eq!(rig.server.take_requests()[0].accept_encoding.as_deref(), Some("identity"));
}

#[test]
fn a_range_that_is_ignored_starts_the_file_again() {
    let rig = Rig::new(1, FILES);
    in_turn(&rig, vec![Act::Cut(500), Act::IgnoreRange]);
    rig.assert_fetches(1);
    assert_eq!(rig.server.take_requests().len(), 2);
}

#[test]
fn a_stalled_transfer_times_out_and_resumes() {
    let mut rig = Rig::new(1, FILES);
    rig.settings.network.stall_timeout = Duration::from_secs(1);
    in_turn(&rig, vec![Act::Stall(500)]);
    rig.assert_fetches(1);
    assert_eq!(rig.server.take_requests()[1].range.as_deref(), Some("500-"));
}

#[test]
fn two_issues_of_a_file_are_never_joined() {
    let rig = Rig::listing("s1.sofa", FILES);
    rig.server.put("/files/s1.sofa", content(7));
    in_turn(&rig, vec![Act::Cut(500), answer(404, "")]);
    assert_eq!(rig.run().missing, ["s1.sofa"]);
    assert!(!rig.path("s1.sofa").exists());
    rig.server.put("/files/s1.sofa", content(1));
    rig.assert_fetches(1);
    assert_eq!(rig.run().held[0].trust, Trust::Unverified);
}

#[test]
fn without_a_digest_neither_a_page_nor_half_a_file_counts() {
    for act in [Act::Html, Act::CutUnmeasured(500)] {
        let rig = Rig::listing("s1.sofa", FILES);
        rig.server.put("/files/s1.sofa", content(1));
        rig.server.script(move |_| act.clone());
        let outcome = rig.run();
        assert!(outcome.causes[0].contains("no whole SOFA file"), "{:?}", outcome.causes);
        assert!(!rig.path("s1.sofa").exists());
    }
}

#[test]
fn retry_after_is_honoured_up_to_the_cap() {
    let mut rig = Rig::new(1, FILES);
    rig.settings.network.longest_wait = Duration::from_millis(300);
    in_turn(&rig, vec![answer(429, "Retry-After: 86400")]);
    rig.assert_fetches(1);
    let requests = rig.server.take_requests();
    assert!(requests[1].at - requests[0].at >= Duration::from_millis(300));
}

#[test]
fn addresses_are_tried_in_order_and_a_failing_one_is_given_up() {
    let rig = Rig::new(18, &["/gone/{file}", "/failing/{file}", "/files/{file}", "/spare/{file}"]);
    rig.server
        .script(|asked| if asked.path.contains("failing") { answer(500, "") } else { Act::Serve });
    rig.assert_fetches(18);
    let requests = rig.server.take_requests();
    let count = |folder| requests.iter().filter(|asked| asked.path.starts_with(folder)).count();
    assert_eq!(["/gone", "/files", "/spare"].map(count), [18, 18, 0]);
    assert!((12..=24).contains(&count("/failing")), "{}", count("/failing"));
}

#[test]
fn endless_redirects_and_empty_answers_bring_no_file() {
    let rig = Rig::new(1, FILES);
    rig.server.script(|_| answer(302, "Location: again"));
    assert!(rig.run().causes[0].contains("redirected over 10 times"));
    rig.server.script(|_| Act::Answer(200, String::new()));
    assert_eq!(rig.run().missing, ["s1.sofa"]);
}

#[test]
fn a_host_that_is_down_is_given_up_before_any_file_uses_all_its_tries() {
    let (mut rig, closed) = (Rig::new(18, FILES), ClosedPort::new());
    rig.settings.mirror = Some(closed.url.parse().unwrap());
    let outcome = rig.run();
    assert_eq!(outcome.missing.len(), 18);
    for cause in &outcome.causes {
        assert!(cause.contains("no connection") && !cause.contains("tries"), "{cause}");
    }
    assert!(rig.server.take_requests().is_empty(), "a mirror replaces the dataset's own host");
}

#[test]
fn a_host_that_never_answers_is_waited_for_twice() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut rig = Rig::new(18, FILES);
    rig.settings.network.stall_timeout = Duration::from_millis(100);
    rig.settings.mirror = Some(format!("http://{}", silent.local_addr().unwrap()).parse().unwrap());
    assert_eq!(rig.run().missing.len(), 18);
    silent.set_nonblocking(true).unwrap();
    assert!((2..=8).contains(&silent.incoming().map_while(Result::ok).count()));
}

#[test]
fn datasets_on_one_host_share_its_few_connections() {
    let rig = Rig::new(12, FILES);
    rig.server.script(|_| Act::Dawdle);
    let ours = &rig.registry.datasets()[0];
    let mut twin = ours.clone();
    twin.id = "twin".to_owned();
    assert!(rig.settings.run(&[ours, &twin], &|_| {}).iter().all(|outcome| outcome.is_complete()));
    assert!((2..=4).contains(&rig.server.most_at_once()), "{}", rig.server.most_at_once());
}
