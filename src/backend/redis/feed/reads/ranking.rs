//! The leads that `top` ranks, and its orders, which are kept in their viewer's shard.

use std::time::Duration;

use async_trait::async_trait;

use super::Reads;
use crate::backend::redis::lua::feed_reads as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::viewer::{Actor, Item, Lead, List, RankingPort, Views};

/// How many orders a user keeps, and how many all visitors keep between them.
const ORDERS_FOR_A_USER: u32 = 50;
const ORDERS_FOR_VISITORS: u32 = 1000;

#[async_trait]
impl RankingPort for Reads {
    async fn leads(&self, me: &Actor, list: &List, window: Duration, count: usize) -> Result<Vec<Lead>> {
        let mut plan = self.plan(me, list).await?;
        plan.greatest_age = millis(window).to_string();
        let lead = |item| if let Item::Lead(lead) = item { Some(lead) } else { None };
        Ok(self
            .entries(me, &plan, None, count)
            .await?
            .into_iter()
            .filter_map(|entry| lead(entry.item))
            .collect())
    }

    async fn follow_leads(&self, me: &Actor, trails: &[&str]) -> Result<Views> {
        self.load(me, trails, true).await
    }

    async fn keep_order(&self, me: &Actor, digest: &str, order: &str, lifetime: Duration) -> Result<()> {
        let most = if me.is_visitor() { ORDERS_FOR_VISITORS } else { ORDERS_FOR_A_USER };
        let args = [&me.id, digest, order, &millis(lifetime).to_string(), &most.to_string()];
        self.shards.of(&me.id).run(&lua::KEEP_RANKING, &args[..]).await.map(drop)
    }

    async fn kept_order(&self, me: &Actor, digest: &str) -> Result<Option<String>> {
        Ok(self.shards.of(&me.id).run(&lua::GET_RANKING, &[&me.id, digest][..]).await?.texts()?.pop())
    }
}
