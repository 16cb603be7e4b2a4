//! Recovers entries that are under the consumer's name but not in its hands: a predecessor's after a restart,
//! and its own after a lost reply.
//!
//! The consumer joins, which marks a time on the back end's clock, and renews all that it holds. What has not been
//! renewed since that time is then nobody's, and is recovered. A live replica may share the name. It renews its entries
//! every second, so where there is a namesake, only the entries that stay silent are recovered.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use super::quarantine::Quarantine;
use super::stream::{Attention, Phase, Terms};
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::step::{GroupStep, StreamId};
use crate::stream::port::{Joined, Recovered, Recovery};

const NAMESAKE_SILENCE: Duration = Duration::from_secs(3);
const NEVER: Duration = Duration::from_secs(1 << 32);
const ASK_AGAIN: Duration = Duration::from_millis(100);

impl Scheduler {
    pub(super) fn rejoin(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        let is_restart = match stream.phase {
            Phase::Left | Phase::Rejoining { .. } => return,
            Phase::Renewing { terms, .. } | Phase::Recovering { terms, .. } => terms.is_restart,
            Phase::Open => false,
        };
        stream.phase = Phase::Rejoining { is_restart };
        if self.quarantine.awaits(id) {
            self.quarantine = Quarantine::None;
        }
    }

    pub(super) fn plan_recovery(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        // Entries on their way to us would look left behind.
        if self.stage != Stage::Running || stream.is_open() || stream.is_taking() {
            return;
        }
        match stream.phase {
            Phase::Rejoining { .. } if stream.is_ready(Kind::Join) && stream.is_ready(Kind::Recover) => {
                self.start(id, GroupStep::Join);
            }
            Phase::Renewing { terms, at } if stream.alarm.has_reached(at) && stream.is_ready(Kind::Renew) => {
                self.streams[id].phase = Phase::Recovering { terms, at };
                self.renew_all_of(id);
                self.plan_recovery(id);
            }
            Phase::Recovering { terms, at }
                if stream.is_renewed() && stream.is_ready(Kind::Recover) && stream.alarm.has_reached(at) =>
            {
                let silence = match terms.patient_until {
                    None => Duration::ZERO,
                    Some(until) if self.now < until => NEVER,
                    Some(_) => NAMESAKE_SILENCE,
                };
                let max_stalls = terms.is_restart.then_some(self.settings.policy.max_stalls);
                self.start(
                    id,
                    GroupStep::Recover(Recovery { renewed_by: terms.joined_at + 1, silence, max_stalls }),
                );
            }
            _ => {}
        }
    }

    pub(super) fn on_joined(&mut self, id: StreamId, joined: &Joined) {
        let stream = &mut self.streams[id];
        let Phase::Rejoining { is_restart } = stream.phase else { return };
        // An outage silenced the namesake too, so it gets time to come back.
        let patient_until = joined.has_namesake.then_some(self.now + NAMESAKE_SILENCE);
        stream.phase = Phase::after_join(Terms { joined_at: joined.at, patient_until, is_restart }, self.now);
        if joined.created_group {
            let stream = stream.name.to_string();
            self.tell(Notice::GroupRecreated { stream });
        }
    }

    pub(super) fn on_recovered(&mut self, id: StreamId, recovered: &Recovered) {
        self.has_progressed = true;
        let stream = &mut self.streams[id];
        let Phase::Recovering { terms, .. } = stream.phase else { return };
        if recovered.has_undecided {
            let wait = if recovered.count > 0 { Duration::ZERO } else { ASK_AGAIN };
            stream.phase = Phase::Recovering { terms, at: self.now + wait };
            return;
        }
        // The look finds what was recovered, which then runs before anything new.
        (stream.phase, stream.poll_at, stream.position) = (Phase::Open, Duration::ZERO, None);
        if stream.attention == Attention::Warm {
            stream.attention = Attention::Waking;
        }
    }
}
