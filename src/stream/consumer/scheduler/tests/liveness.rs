//! One handler that never ends, under the default options.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::ms;
use super::server::{GROUP, Server};
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::scheduler::{NewStream, Scheduler};
use crate::stream::consumer::settings::Settings;
use crate::stream::consumer::step::{Action, GroupStep, Step};
use crate::stream::port::Member;

/// The second in which its lease was last renewed, within twenty minutes.
fn last_renewal(answers_pings: bool) -> u64 {
    let mut server = Server::default();
    let member = Member {
        group: GROUP.into(),
        name: "one".into(),
        instance: "one".into(),
        concurrency: 1,
        rules: None,
    };
    let joined = server.join(server.port.clone(), member, &["0".into()]).remove(0);
    server.add(0, vec![("n".into(), "0".into())], None);
    let settings = Settings::read(Value::Null, Some("group".into()), None).unwrap();
    let mut scheduler = Scheduler::new(Arc::new(settings), "one".into(), Box::new(|_| ms(10)));
    scheduler.listen(NewStream { name: "0".into(), slot: 0, joined, batching: None }, ms(0));

    let mut renewed_at = Duration::ZERO;
    // Once it has started, a plan every two seconds is enough.
    for now in (0..10).chain((2000..=20 * 60_000).step_by(2000)).map(ms) {
        server.set_time(now);
        for action in scheduler.plan(now).actions {
            match action {
                Action::Start(step) => {
                    if matches!(step, Step::Group(_, GroupStep::Renew(_))) {
                        renewed_at = now;
                    }
                    let reply = server.perform(0, &step);
                    scheduler.complete(step, now, Ok(reply), now);
                }
                Action::Tell(Notice::Ping, _) if answers_pings => scheduler.pong(now),
                Action::Tell(..) => {}
            }
        }
    }
    renewed_at.as_secs()
}

#[test]
fn a_slow_handler_keeps_its_lease() {
    assert_eq!(last_renewal(true), 20 * 60);
}

#[test]
fn a_blocked_event_loop_loses_its_lease_after_fifteen_minutes() {
    assert!(last_renewal(false).abs_diff(15 * 60) <= 2);
}
