//! A step's way to the server and back, on which it is delayed, may block, and may be lost.

use std::mem::{replace, take};
use std::time::Duration;

use rand::Rng;

use super::ms;
use super::world::{Event, World};
use crate::error::{Code, Error};
use crate::stream::Entry;
use crate::stream::consumer::step::{GroupStep, Reply, Route, Step};
use crate::stream::port::{Settlement, Verdict};

const TIME_OUT: Duration = ms(200);

impl World<'_> {
    pub fn send(&mut self, id: usize, step: Step) {
        let commands = if matches!(&step, Step::Read { after, .. } if !after.is_empty()) { 2 } else { 1 };
        self.sent_at.extend(vec![self.now; commands]);
        let is_too_large = matches!(&step, Step::Group(_, GroupStep::Settle(batch))
            if self.is_too_large(batch.iter().filter_map(dead_entry)));
        if is_too_large || self.random.random_bool(self.scenario.loss) {
            return self.lose(id, step, self.now);
        }
        self.at(self.now + self.scenario.round_trip / 2, id, Event::Arrive(step, self.now));
    }

    pub fn arrive(&mut self, id: usize, mut step: Step, started_at: Duration) {
        let block = match &mut step {
            Step::Read { route: Route::Blocking { block, .. }, .. }
            | Step::Watch { route: Route::Blocking { block, .. }, .. } => take(block),
            _ => Duration::ZERO,
        };
        let reply = self.perform(id, &step);
        if is_nothing(&reply) && !block.is_zero() {
            self.at(self.now + block, id, Event::Unblock(self.made));
            self.blocked.insert(self.made - 1, (id, step, started_at));
            return;
        }
        // Among hundreds of streams, asking every blocked step again after each poll would take too long.
        let is_routine =
            matches!(step, Step::Group(_, GroupStep::Poll(_) | GroupStep::Sweep(_) | GroupStep::Recover(_)));
        let is_news = matches!(step, Step::Group(..)) && (!is_routine || self.scenario.more_streams < 2);
        self.answer(id, step, started_at, reply);
        if is_news {
            self.unblock_all();
        }
    }

    pub fn unblock(&mut self, number: u64) {
        if let Some((id, step, started_at)) = self.blocked.remove(&number) {
            let reply = self.perform(id, &step);
            self.answer(id, step, started_at, reply);
        }
    }

    pub fn unblock_all(&mut self) {
        for (number, (id, step, started_at)) in take(&mut self.blocked) {
            match self.perform(id, &step) {
                reply if is_nothing(&reply) => drop(self.blocked.insert(number, (id, step, started_at))),
                reply => self.answer(id, step, started_at, reply),
            }
        }
    }

    pub fn cut(&mut self) {
        for (id, step, started_at) in take(&mut self.blocked).into_values() {
            self.lose(id, step, started_at);
        }
    }

    fn answer(&mut self, id: usize, step: Step, started_at: Duration, reply: Reply) {
        let is_too_large = matches!(&reply, Reply::Claimed(claimed, _)
            if self.is_too_large(claimed.entries.iter().map(|taken| &taken.entry)));
        let is_first_delivery = has_entries(&reply) && !replace(&mut self.has_delivered, true);
        let is_doomed = is_too_large || (is_first_delivery && self.scenario.loses_first_delivery);
        if is_doomed || self.random.random_bool(self.scenario.loss) {
            return self.lose(id, step, started_at);
        }
        self.at(
            self.now + self.scenario.round_trip / 2,
            id,
            Event::Return(step, started_at, Box::new(Ok(reply))),
        );
    }

    fn is_too_large<'e>(&self, entries: impl Iterator<Item = &'e Entry> + Clone) -> bool {
        self.scenario
            .narrow_at
            .is_some_and(|most| entries.clone().count() > 1 && entries.map(Entry::size).sum::<usize>() > most)
    }

    fn lose(&mut self, id: usize, step: Step, started_at: Duration) {
        self.at(
            self.now + TIME_OUT,
            id,
            Event::Return(step, started_at, Box::new(Err(Error::new(Code::Timeout, "lost")))),
        );
    }
}

fn dead_entry(settlement: &Settlement) -> Option<&Entry> {
    match &settlement.verdict {
        Verdict::Dead { entry, .. } => Some(entry),
        _ => None,
    }
}

fn has_entries(reply: &Reply) -> bool {
    matches!(reply, Reply::Entries(batches, _) if !batches.is_empty())
        || matches!(reply, Reply::Claimed(claimed, _) if !claimed.entries.is_empty())
}

pub fn is_nothing(reply: &Reply) -> bool {
    matches!(reply, Reply::Entries(batches, news) if batches.is_empty() && news.is_empty())
        || matches!(reply, Reply::News(news) if news.is_empty())
}
