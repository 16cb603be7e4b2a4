//! The leads that `top` ranks, and its orders, which are kept in their viewer's shard.

use std::time::Duration;

use super::Reads;
use super::timelines::Form;
use super::window::{ReadItem, Window};
use crate::backend::redis::lua::feed_reads as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::viewer::{Actor, Lead, List};

/// How many orders a user keeps, and how many all visitors keep between them.
const ORDERS_FOR_A_USER: u32 = 50;
const ORDERS_FOR_VISITORS: u32 = 1000;

const LEAD: ReadItem<Lead> =
    |reply, id| Ok(Lead { trail: reply.trail(id)?, time: reply.number()?, counts: reply.counts()? });

impl Reads {
    pub(super) async fn find_leads(
        &self,
        me: &Actor,
        list: &List,
        max_age: Duration,
        count: usize,
    ) -> Result<Vec<Lead>> {
        let mut timeline = self.timeline(me, list, Form::Rank).await?;
        timeline.options["maxAge"] = millis(max_age).into();
        let entries = self.read_timeline(&timeline, Window::down(None, count), LEAD).await?;
        Ok(entries.into_iter().map(|entry| entry.item).collect())
    }

    pub(super) async fn store_order(
        &self,
        me: &Actor,
        digest: &str,
        order: &str,
        lifetime: Duration,
    ) -> Result<()> {
        let max = if me.is_visitor() { ORDERS_FOR_VISITORS } else { ORDERS_FOR_A_USER };
        let args = [&me.id, digest, order, &millis(lifetime).to_string(), &max.to_string()];
        self.shards.of(&me.id).run(&lua::KEEP_RANKING, &args[..]).await.map(drop)
    }

    pub(super) async fn find_order(&self, me: &Actor, digest: &str) -> Result<Option<String>> {
        Ok(self.shards.of(&me.id).run(&lua::GET_RANKING, &[&me.id, digest][..]).await?.texts()?.pop())
    }
}
