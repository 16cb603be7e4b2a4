//! The two ends of a delivery: how an entry that has arrived becomes one, and the verdict on one that has failed.

use std::sync::Arc;
use std::time::Duration;

use crate::stream::consumer::notice::{
    BROKEN_PREFETCH, FailedAttempt, Later, NO_PREFETCH, PrefetchId, Redelivery, Ticket,
};
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::in_flight::{Delivery, Load};
use crate::stream::consumer::step::StreamId;
use crate::stream::policy::Policy;
use crate::stream::port::{History, Settlement, Taken, Verdict};

/// What the entries of one read or claim have in common.
pub struct Arrival {
    pub stream: StreamId,
    pub token: Arc<str>,
    /// For a claim, its time on the back end's clock.
    pub claimed_at: Option<u64>,
    pub weight: Load,
}

impl Arrival {
    /// Puts the entries in flight. Gives their first ticket and, for a claim, what JavaScript must know of each.
    pub fn accept(
        &self,
        entries: impl ExactSizeIterator<Item = Taken>,
        cx: &mut Context,
    ) -> (Ticket, Vec<Option<Redelivery>>, Vec<PrefetchId>) {
        let (mut deliveries, mut again, mut prefetches) =
            (Vec::with_capacity(entries.len()), Vec::new(), Vec::new());
        cx.note_arrival();
        for mut taken in entries {
            let in_flight = &mut cx.window.in_flight;
            let prefetch =
                taken.key.take().map(|key| in_flight.prefetches.enter((self.stream, key), taken.follows));
            if let Some(at) = self.claimed_at {
                again.push(taken.history.as_ref().map(|history| Redelivery {
                    attempt: history.failures + 1,
                    at,
                    is_given_up: cx.settings.policy.gives_up_after(history.stalls),
                }));
                prefetches.push(prefetch.map_or(NO_PREFETCH, |prefetch| prefetch.unwrap_or(BROKEN_PREFETCH)));
            }
            let mut delivery = self.delivery(taken, cx.now);
            if let Some(prefetch) = prefetch {
                // A prefetch has one weight for all its entries.
                (delivery.prefetch, delivery.weight) = (prefetch, 0);
            }
            deliveries.push(delivery);
        }
        cx.window
            .pace
            .note_largest(deliveries.iter().map(|delivery| delivery.entry.size()).max().unwrap_or(0));
        (cx.window.in_flight.add(deliveries.into_iter()), again, prefetches)
    }

    /// Gives a delivery that is to be handed back at once.
    pub fn refuse(&self, mut taken: Taken, cx: &mut Context) -> Delivery {
        if let Some(key) = taken.key.take() {
            cx.window.in_flight.prefetches.break_key((self.stream, key), cx.now);
        }
        self.delivery(taken, cx.now)
    }

    fn delivery(&self, Taken { entry, mut history, rate, .. }: Taken, now: Duration) -> Delivery {
        if let Some(history) = history.as_mut().filter(|history| history.failures > 0) {
            history.retried_at.extend(self.claimed_at);
        }
        Delivery {
            stream: self.stream,
            entry,
            token: self.token.clone(),
            history,
            weight: self.weight,
            prefetch: None,
            rate,
            is_claimed: self.claimed_at.is_some(),
            needs_script: self.claimed_at.is_some(),
            is_void: false,
            is_dismissed: false,
            since: now,
        }
    }
}

pub fn judge(delivery: Delivery, failure: FailedAttempt, policy: &Policy) -> Settlement {
    let lease = delivery.lease();
    let mut history = delivery.history.map(|history| *history).unwrap_or_default();
    if let Some(Later { after, pauses_group }) = failure.later {
        // This attempt does not count, and nor does its time.
        history.retried_at.pop();
        let verdict = Verdict::Retry { after: Duration::from_millis(after), history, pauses_group };
        return Settlement { lease, verdict };
    }
    history.failures += 1;
    history.error_details = failure.details;
    let retry = |after, history| Verdict::Retry { after, history, pauses_group: false };
    let verdict = match policy.retry_after(history.failures, failure.is_fatal) {
        Some(usual) => {
            let wait = failure.retry_after.map_or(usual, Duration::from_millis);
            retry(policy.vary(wait, (&lease.token, lease.id)), history)
        }
        None if failure.is_shared => retry(Duration::ZERO, History { runs_alone: true, ..history }),
        None => Verdict::Dead { entry: delivery.entry, sends_body: false, error: failure.error, history },
    };
    Settlement { lease, verdict }
}
