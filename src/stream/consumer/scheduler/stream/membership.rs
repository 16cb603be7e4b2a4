//! Joins the group, recovers entries that are under the consumer's name but not in its hands, and leaves. Such entries
//! are a predecessor's after a restart, and its own after a lost reply.
//!
//! ```text
//! listen ─▶ Renewing ─▶ Recovering ─▶ Open ─▶ Left
//!              ▲                       │ a read or a claim failed, or the group is gone
//!              └─────── Rejoining ◀────┘
//! ```
//!
//! The consumer joins, which marks a time on the back end's clock, and renews all that it holds. What has not been
//! renewed since that time is then nobody's, and is recovered. A live replica may share the name. It renews its entries
//! every second, so where there is such a namesake, only the entries that stay unrenewed are recovered.

use std::time::Duration;

use super::steps::Steps;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::step::GroupStep;
use crate::stream::port::{Joined, Recovered, Recovery};

/// Lets the back end's clock move on, so that renewals from now on are later than the join.
const CLOCK_TICK: Duration = Duration::from_millis(3);
const NAMESAKE_SILENCE: Duration = Duration::from_secs(3);
const NEVER: Duration = Duration::from_secs(1 << 32);
const ASK_AGAIN: Duration = Duration::from_millis(100);

pub struct Membership {
    phase: Phase,
    /// The entries to recover are a dead process's, and one of them may have killed it.
    is_restart: bool,
    /// They may be our own, so even a consumer that is closing must recover them.
    has_lost_reply: bool,
}

#[derive(Clone, Copy)]
enum Phase {
    Rejoining,
    Renewing(Terms),
    Recovering(Terms),
    Open,
    Left,
}

/// Which entries a recovery takes.
#[derive(Clone, Copy)]
struct Terms {
    /// On the back end's clock.
    joined_at: u64,
    /// If there is a namesake, the time from which its silence counts as death.
    patient_until: Option<Duration>,
}

impl Membership {
    pub fn new(joined: &Joined, steps: &mut Steps, now: Duration) -> Self {
        Self { phase: renewing(joined, Duration::ZERO, steps, now), is_restart: true, has_lost_reply: false }
    }

    /// Only an open stream gives entries.
    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// Whether it will be open in a moment: it waits for no namesake, and the server is answering.
    pub fn is_opening(&self, steps: &Steps) -> bool {
        matches!(self.phase, Phase::Renewing(terms) | Phase::Recovering(terms) if terms.patient_until.is_none())
            && [Kind::Renew, Kind::Recover].into_iter().all(|kind| !steps[kind].is_failing())
    }

    pub fn has_left(&self) -> bool {
        matches!(self.phase, Phase::Left)
    }

    /// Whether it is recovering what a lost reply held, and the server is answering.
    pub fn is_handing_back(&self, steps: &Steps) -> bool {
        self.has_lost_reply
            && matches!(self.phase, Phase::Renewing(_) | Phase::Recovering(_))
            && !steps[Kind::Renew].is_failing()
    }

    pub fn note_lost_reply(&mut self) {
        self.has_lost_reply = true;
    }

    pub fn rejoin(&mut self) {
        if !self.has_left() {
            self.phase = Phase::Rejoining;
        }
    }

    /// Whether all of the stream's leases must be renewed now.
    pub fn take_renewal_request(&mut self, steps: &Steps, cx: &Context) -> bool {
        let Phase::Renewing(terms) = self.phase else { return false };
        let is_due = self.may_proceed(steps, cx) && steps.is_ready(Kind::Renew, cx.now);
        if is_due {
            self.phase = Phase::Recovering(terms);
        }
        is_due
    }

    pub fn plan(&mut self, is_renewed: bool, steps: &mut Steps, cx: &mut Context) {
        if self.is_open() || !self.may_proceed(steps, cx) || !steps.is_ready(Kind::Recover, cx.now) {
            return;
        }
        match self.phase {
            Phase::Rejoining if steps.is_ready(Kind::Join, cx.now) => steps.start(GroupStep::Join, cx),
            Phase::Recovering(terms) if is_renewed => {
                let silence = match terms.patient_until {
                    None => Duration::ZERO,
                    Some(until) if cx.now < until => NEVER,
                    Some(_) => NAMESAKE_SILENCE,
                };
                let max_stalls = self.is_restart.then_some(cx.settings.policy.max_stalls);
                steps.start(
                    GroupStep::Recover(Recovery { renewed_by: terms.joined_at + 1, silence, max_stalls }),
                    cx,
                );
            }
            _ => {}
        }
    }

    pub fn plan_leaving(&mut self, steps: &mut Steps, cx: &mut Context) {
        // Any of these could bring entries to hand back, or write the group's keys again after we had left.
        let unfinished = [
            Kind::Read,
            Kind::Claim,
            Kind::Join,
            Kind::Poll,
            Kind::Renew,
            Kind::NoteStarts,
            Kind::Signal,
            Kind::Leave,
        ];
        if !self.has_left()
            && !self.has_lost_reply
            && unfinished.into_iter().all(|kind| steps[kind].is_idle())
        {
            steps.start(GroupStep::Leave, cx);
        }
    }

    /// False if that join no longer matters.
    pub fn on_joined(&mut self, joined: &Joined, steps: &mut Steps, now: Duration) -> bool {
        let is_awaited = matches!(self.phase, Phase::Rejoining);
        if is_awaited {
            // An outage silenced the namesake too, so it gets time to come back.
            self.phase = renewing(joined, NAMESAKE_SILENCE, steps, now);
        }
        is_awaited
    }

    pub fn on_renewal_failed(&mut self) {
        if let Phase::Recovering(terms) = self.phase {
            self.phase = Phase::Renewing(terms);
        }
    }

    /// True if that opens the stream.
    pub fn on_recovered(&mut self, recovered: &Recovered, steps: &mut Steps, now: Duration) -> bool {
        if !matches!(self.phase, Phase::Recovering(_)) {
            return false;
        }
        if !recovered.has_undecided {
            *self = Self { phase: Phase::Open, is_restart: false, has_lost_reply: false };
        } else if recovered.count == 0 {
            steps.timers.set(StreamTimer::Recover, now + ASK_AGAIN);
        }
        self.is_open()
    }

    pub fn on_left(&mut self) {
        self.phase = Phase::Left;
    }

    /// Entries on their way to us would look left behind, so it waits for those.
    fn may_proceed(&self, steps: &Steps, cx: &Context) -> bool {
        (!cx.shutdown.has_begun() || self.has_lost_reply)
            && !steps.is_taking()
            && !steps.timers.is_running(StreamTimer::Recover, cx.now)
    }
}

fn renewing(joined: &Joined, patience: Duration, steps: &mut Steps, now: Duration) -> Phase {
    steps.timers.set(StreamTimer::Recover, now + CLOCK_TICK);
    Phase::Renewing(Terms {
        joined_at: joined.at,
        patient_until: joined.has_namesake.then_some(now + patience),
    })
}
