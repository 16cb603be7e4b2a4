//! `top`: the newest posts of a list, by how much has gathered around them and how fresh they are.
//!
//! Counts move between two pages, and a post would then show twice or never. So the first page stores its order,
//! under a digest that lets equal orders share one copy, and a cursor is a position in that.

use std::time::Duration;

use serde_json::Value;

use super::cursor::{Paging, checksum, digest};
use super::lists::{Item, List, Slice};
use super::model::Lead;
use super::{Viewer, labels};
use crate::duration::millis;
use crate::error::{Code, Error, Result};
use crate::feed::model::number_of;
use crate::feed::spelling::topic_key;
use crate::options::Options;
use crate::shown::shown;

const MAX_RANKED: usize = 1000;
const ORDER_LIFETIME: Duration = Duration::from_secs(15 * 60);
const DEFAULT_WINDOW: Duration = Duration::from_secs(48 * 3600);
const DEFAULT_HALF_LIFE: Duration = Duration::from_secs(6 * 3600);
const DEFAULT_WEIGHTS: [(&str, f64); 3] = [("reaction", 1.0), ("repost", 2.0), ("reply", 3.0)];
/// The options that decide an order.
const SETTINGS: [&str; 4] = ["topic", "window", "halfLife", "weights"];

struct Formula {
    half_life: Duration,
    /// In the order of [`DEFAULT_WEIGHTS`].
    weights: [f64; 3],
}

impl Formula {
    fn read(options: &mut Options) -> Result<Self> {
        let half_life =
            options.duration_from("halfLife", Duration::from_millis(1))?.unwrap_or(DEFAULT_HALF_LIFE);
        let mut given = Options::new("weights", options.take("weights").unwrap_or_default())?;
        let mut weights = [0.0; 3];
        for (weight, (name, default)) in weights.iter_mut().zip(DEFAULT_WEIGHTS) {
            let value = given.take(name).unwrap_or(default.into());
            *weight = number_of(&value).filter(|weight| (0.0..=1e9).contains(weight)).ok_or_else(|| {
                let given = shown(&value);
                Error::invalid_option(format!("weights.{name} must be a number from 0 to 1e9, not {given}."))
            })?;
        }
        given.finish()?;
        Ok(Self { half_life, weights })
    }

    /// One for each of [`SETTINGS`], with spaces between.
    fn checksums(&self, topic: Option<&str>, window: Duration) -> String {
        let weights = self.weights.map(|weight| weight.to_bits().to_string()).join(" ");
        let [window, half_life] = [window, self.half_life].map(|time| millis(time).to_string());
        [topic.unwrap_or_default(), &window, &half_life, &weights].map(checksum).join(" ")
    }

    /// The leads' trails, best first and a line each. Of equal scores the newer comes first.
    fn order(&self, leads: &[Lead]) -> String {
        let newest = leads.iter().map(|lead| lead.time).max().unwrap_or_default();
        // Scores are compared by their logarithms, since many half-lives would round them all to 0.
        let score = |lead: &Lead| {
            let kinds: serde_json::Map<_, _> =
                serde_json::from_str(lead.counts.reactions.get()).unwrap_or_default();
            let reactions: u64 = kinds.values().filter_map(Value::as_u64).sum();
            let counts = [reactions, lead.counts.reposts, lead.counts.replies];
            let weighted: f64 =
                counts.iter().zip(self.weights).map(|(count, weight)| *count as f64 * weight).sum();
            (1.0 + weighted).log2() - (newest - lead.time) as f64 / (self.half_life.as_secs_f64() * 1000.0)
        };
        let mut ranked: Vec<(f64, &str)> = Vec::with_capacity(leads.len());
        for lead in leads {
            let score = score(lead);
            ranked.insert(ranked.partition_point(|(other, _)| *other >= score), (score, &lead.trail));
        }
        ranked.iter().map(|(_, trail)| *trail).collect::<Vec<_>>().join("\n")
    }
}

impl Viewer {
    pub async fn top(&self, given: Value) -> Result<Slice> {
        let is_given = SETTINGS.map(|name| !given[name].is_null());
        let mut options = Options::new("top", given)?;
        let topic = options.take("topic").map(|topic| labels::topic(&topic).map(topic_key)).transpose()?;
        let window = options.duration_from("window", Duration::from_millis(1))?.unwrap_or(DEFAULT_WINDOW);
        let formula = Formula::read(&mut options)?;
        let paging = Paging::read(&mut options, format!("top {}", self.actor.id))?;
        options.finish()?;

        let mut checksums = formula.checksums(topic.as_deref(), window);
        let list = topic.map_or(List::Home, List::Topic);
        let (order, from) = match &paging.start {
            Some(cursor) => {
                let (name, first) = cursor.id.split_once(' ').ok_or_else(expired)?;
                check_settings(is_given, &checksums, first)?;
                checksums = first.to_owned();
                let order = self.ports.reads.kept_order(&self.actor, name).await?;
                (order.ok_or_else(expired)?, cursor.created_at as usize)
            }
            None if list.is_own() && self.actor.is_visitor() => return Ok(Slice::default()),
            None => {
                (formula.order(&self.ports.reads.leads(&self.actor, &list, window, MAX_RANKED).await?), 0)
            }
        };
        let (items, next) = self.page_of(&order, from, paging.limit).await?;
        let Some(next) = next else { return Ok(Slice { items, next: None }) };

        let name = digest(&order);
        if paging.start.is_none()
            && let Err(error) = self.ports.reads.keep_order(&self.actor, &name, &order, ORDER_LIFETIME).await
        {
            // A server that takes no writes still gives the first page. Its cursor then counts as expired.
            self.clock.log().failure("ranking_order", &error);
        }
        Ok(Slice { items, next: Some(paging.cursor_at(next as i64, &format!("{name} {checksums}"))) })
    }

    /// The posts from a position on that can still be seen, and the position of the one after them.
    async fn page_of(&self, order: &str, from: usize, limit: usize) -> Result<(Vec<Item>, Option<usize>)> {
        let trails: Vec<&str> = order.lines().skip(from).collect();
        let (mut items, mut position) = (Vec::new(), from);
        for some in trails.chunks(limit + 1) {
            let mut views = self.ports.reads.follow_leads(&self.actor, some).await?;
            for trail in some {
                if let Some(view) = trail.split('\t').next().and_then(|id| views.remove(id)) {
                    if items.len() == limit {
                        return Ok((items, Some(position)));
                    }
                    items.push(Item::Post(Box::new(view)));
                }
                position += 1;
            }
        }
        Ok((items, None))
    }
}

/// A later page may repeat the first one's settings or leave them out, but its order can take no others.
fn check_settings(is_given: [bool; 4], checksums: &str, first: &str) -> Result<()> {
    let pairs = checksums.split(' ').zip(first.split(' '));
    for ((name, is_given), (checksum, first)) in SETTINGS.iter().zip(is_given).zip(pairs) {
        if is_given && checksum != first {
            let message = format!(
                "The cursor is of a ranking with another value for {name}. Leave the cursor out to start a new one."
            );
            return Err(Error::new(Code::InvalidCursor, message));
        }
    }
    Ok(())
}

fn expired() -> Error {
    let message =
        "The order of a ranking is kept for 15 minutes, and this one is gone. Start from the first page.";
    Error::new(Code::CursorExpired, message)
}
