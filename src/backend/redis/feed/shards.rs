//! Where things live. `docs/internals/storage-feeds.md` describes the format, all of which is fixed for a version.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use redis::{ToRedisArgs, Value};

use super::reply::Reply;
use crate::backend::redis::script::Script;
use crate::backend::redis::{Link, slots};
use crate::error::{Error, Result, quoted};

const SINGLE_TAG: [u16; 1] = [0];
/// The slot of each lies near the middle of its own sixteenth of a Cluster's slots.
const CLUSTER_TAGS: [u16; 16] = [18, 249, 72, 223, 19, 2, 64, 222, 265, 34, 404, 155, 264, 22, 219, 48];

/// Keys that share a slot, so that one script can reach all of them.
#[derive(Clone)]
pub struct Shard {
    /// Its place among the store's shards.
    pub index: usize,
    link: Arc<Link>,
    /// As `lua/lib/shard.lua` describes them.
    keys: [String; 2],
    /// Whether a script has run here since the clearer last asked.
    was_used: Arc<AtomicBool>,
}

impl Shard {
    pub async fn run(&self, script: &Script, args: impl ToRedisArgs + Sync) -> Result<Reply> {
        Reply::read(self.eval(script, None, args).await?)
    }

    /// Runs a script that may declare a third key, and gives its reply as it came.
    pub async fn eval(
        &self,
        script: &Script,
        third: Option<&[u8]>,
        args: impl ToRedisArgs + Sync,
    ) -> Result<Value> {
        let keys: Vec<&[u8]> = self.keys.iter().map(String::as_bytes).chain(third).collect();
        let reply = self.link.eval(script, &keys, &args).await;
        self.note_use();
        reply
    }

    pub fn note_use(&self) {
        self.was_used.store(true, Ordering::Relaxed);
    }

    /// What `read` gives. While the shard's slot migrates no script can run, so then it is `None`, without the wait,
    /// if the shard lacks the key with this name (as `own_key` takes it).
    pub async fn if_it_has<T>(
        &self,
        name: &[&str],
        read: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let lacks_it = async {
            let exists = redis::cmd("EXISTS").arg(self.own_key(name)).take();
            matches!(Box::pin(self.link.peek_when_stalled(exists)).await, Ok(Value::Int(0)))
        };
        tokio::select! {
            biased;
            found = read => found.map(Some),
            true = lacks_it, if self.link.is_cluster() => Ok(None),
        }
    }

    pub fn take_was_used(&self) -> bool {
        self.was_used.swap(false, Ordering::Relaxed)
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// What starts the name of each of its keys.
    pub fn root(&self) -> &str {
        &self.keys[0]
    }

    /// The key whose name, after the shard's root, is these pieces.
    pub fn own_key(&self, pieces: &[&str]) -> String {
        self.keys[0].clone() + &pieces.concat()
    }

    pub fn key(&self, kind: &str, id: &str) -> String {
        format!("{}{kind}:{id}", self.keys[0])
    }

    pub fn slot(&self) -> u16 {
        slots::slot(self.keys[0].as_bytes())
    }
}

impl PartialEq for Shard {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

#[derive(Clone)]
pub struct Shards(Vec<Shard>);

impl Shards {
    /// `count` is one that [`is_known_count`] accepts.
    pub fn new(link: &Arc<Link>, prefix: &str, count: usize) -> Self {
        let prefix = format!("{}{prefix}", link.key_prefix());
        let tags: &[u16] = if count == 1 { &SINGLE_TAG } else { &CLUSTER_TAGS };
        let shard = |(index, tag): (usize, &u16)| {
            let root = format!("{prefix}{{{tag}}}:");
            Shard {
                index,
                link: link.clone(),
                keys: [root.clone(), root + "newest"],
                was_used: Arc::default(),
            }
        };
        Self(tags.iter().enumerate().map(shard).collect())
    }

    /// The same shards, reached through another link.
    pub fn through(&self, link: &Arc<Link>) -> Self {
        Self(self.0.iter().map(|shard| Shard { link: link.clone(), ..shard.clone() }).collect())
    }

    /// The shard of a user's id, a post's id or a handle.
    pub fn of(&self, name: &str) -> &Shard {
        let hash = crc16::State::<crc16::XMODEM>::calculate(name.as_bytes());
        &self.0[usize::from(hash) % self.0.len()]
    }

    /// What `read` gives, or `None` in place of waiting for a shard that has neither the user nor anyone they follow.
    pub async fn if_it_concerns<T>(
        &self,
        shard: &Shard,
        user: &str,
        read: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        if shard == self.of(user) {
            read.await.map(Some)
        } else {
            shard.if_it_has(&["following:", user], read).await
        }
    }

    pub fn all(&self) -> &[Shard] {
        &self.0
    }

    pub fn is_single(&self) -> bool {
        self.0.len() == 1
    }
}

pub fn is_known_count(count: usize) -> bool {
    count == SINGLE_TAG.len() || count == CLUSTER_TAGS.len()
}

/// Only the first pair of braces in a key chooses its slot, and the prefix comes before the shard's tag.
pub fn count_on_cluster(prefix: &str) -> Result<usize> {
    match prefix.split_once('{').and_then(|(_, rest)| rest.find('}')) {
        None => Ok(CLUSTER_TAGS.len()),
        Some(0) => Err(Error::invalid_option(format!(
            "The prefix {} has an empty {{}}, which makes a Cluster ignore hash tags. Take it out.",
            quoted(prefix)
        ))),
        Some(_) => Ok(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cluster_tag_has_its_own_sixteenth_of_the_slots() {
        for (n, tag) in CLUSTER_TAGS.iter().enumerate() {
            let slot = crc16::State::<crc16::XMODEM>::calculate(tag.to_string().as_bytes()) % 16_384;
            assert_eq!(usize::from(slot) / 1024, n);
        }
    }

    #[test]
    fn a_tag_in_the_prefix_leaves_one_slot_and_so_one_shard() {
        for (prefix, count) in
            [("feed:", 16), ("a}b:", 16), ("a{b:", 16), ("}{", 16), ("{app}:", 1), ("{a}{}", 1)]
        {
            assert_eq!(count_on_cluster(prefix), Ok(count), "{prefix}");
        }
        assert!(count_on_cluster("a{}{b}:").is_err());
    }
}
