//! What an entry of the events stream means for subscribers. `docs/live.md` lists the events.

use crate::feed::events::{News, Reach};
use crate::feed::spelling::topic_key;
use crate::stream::Fields;

const VERSION: &str = "1";
const BUCKET_DIGITS: usize = 2;

/// What a subscriber wants to hear of. One of `subscribe` has only followees' ids, as they are. A viewer's interests
/// each start with a control character, which no id holds.
pub mod interest {
    /// What any viewer may have in their home.
    pub const ANY_HOME: &str = "\0";

    /// A user's posts and reposts.
    pub fn user(id: &str) -> String {
        format!("\x01{id}")
    }

    pub fn topic(key: &str) -> String {
        format!("\x02{key}")
    }

    /// All the topics of a bucket, which is as much as the events of a deleted user tell (`lua/lib/events.lua`).
    pub fn bucket(digits: &str) -> String {
        format!("\x05{digits}")
    }

    /// A viewer keeps it when they leave the topic, since others of theirs may be in it.
    pub fn bucket_of_topic(key: &str) -> String {
        bucket(&sha1_smol::Sha1::from(key).digest().to_string()[..super::BUCKET_DIGITS])
    }

    pub fn space(id: &str) -> String {
        format!("\x03{id}")
    }

    /// What concerns one viewer alone.
    pub fn own(user: &str) -> String {
        format!("\x04{user}")
    }
}

pub enum Change {
    UserDeleted {
        user: String,
    },
    Follow {
        follower: String,
        followee: String,
        is_on: bool,
    },
    /// A viewer gains or loses a topic or a space.
    Interest {
        user: String,
        interest: String,
        is_on: bool,
    },
    /// For those who have any of the interests. A deletion takes the very interest with it.
    News {
        news: Box<News>,
        interests: Vec<String>,
        is_deletion: bool,
    },
}

impl Change {
    fn signal(kind: &str, interests: Vec<String>, is_deletion: bool) -> Self {
        let news = Box::new(News { kind: kind.to_owned(), ..News::default() });
        Self::News { news, interests, is_deletion }
    }

    fn reset(users: &[&str]) -> Self {
        Self::signal("reset", users.iter().map(|user| interest::own(user)).collect(), false)
    }
}

/// An entry that one store appended.
pub struct Event<'a>(&'a Fields);

impl<'a> Event<'a> {
    /// `None` for any other entry: others may write to the stream too.
    pub fn of(fields: &'a Fields, store: &str) -> Option<Self> {
        Some(Self(fields))
            .filter(|event| event.field("version") == Some(VERSION) && event.field("store") == Some(store))
    }

    /// The user whose topics it refers to, and the references.
    pub fn topic_refs(&self) -> Option<(&'a str, Vec<String>)> {
        let refs = self.list("topicRefs")?;
        Some((self.field("authorId").or(self.field("userId"))?, refs))
    }

    /// An entry that was stored before there were references holds the names themselves.
    pub fn stored_topics(&self) -> Vec<String> {
        self.list("topics").unwrap_or_else(|| self.field("topic").map(str::to_owned).into_iter().collect())
    }

    /// The user whose suspension starts or ends.
    pub fn suspended_user(&self) -> Option<&'a str> {
        self.field("userId")
            .filter(|_| matches!(self.field("type"), Some("user.suspended" | "user.unsuspended")))
    }

    /// `topics` are the names that it refers to, and `reach` is that of its [`Self::suspended_user`].
    pub fn changes(&self, topics: &[String], reach: &Reach) -> Option<Vec<Change>> {
        let (kind, user) = (self.field("type")?, self.field("userId").unwrap_or_default());
        let shift = |interest, is_on| {
            vec![Change::Interest { user: user.to_owned(), interest, is_on }, Change::reset(&[user])]
        };
        Some(match kind {
            "post.published" | "post.updated" | "post.deleted" | "post.hidden" | "post.unhidden"
            | "reposted" | "unreposted" => vec![self.post_news(kind, topics)?],
            "notification.added" | "notification.removed" | "notifications.read" => {
                vec![Change::signal("notification", vec![interest::own(user)], false)]
            }
            "followed" | "unfollowed" => {
                let (follower, followee) = (self.text("followerId")?, self.text("followeeId")?);
                let reset = Change::reset(&[&follower]);
                vec![Change::Follow { follower, followee, is_on: kind == "followed" }, reset]
            }
            "topic.followed" => {
                let key = topic_key(topics.first()?);
                let (user, interest) = (user.to_owned(), interest::bucket_of_topic(&key));
                let mut changes = shift(interest::topic(&key), true);
                changes.push(Change::Interest { user, interest, is_on: true });
                changes
            }
            "topic.unfollowed" => shift(interest::topic(&topic_key(topics.first()?)), false),
            "member.added" | "member.removed" => {
                shift(interest::space(self.field("spaceId")?), kind == "member.added")
            }
            "blocked" | "unblocked" => vec![Change::reset(&[user, self.field("otherId")?])],
            "muted" | "unmuted" => vec![Change::reset(&[user])],
            "user.suspended" | "user.unsuspended" => {
                let mut interests = vec![interest::user(user)];
                interests.extend(reach.topic_keys.iter().map(|key| interest::topic(key)));
                interests.extend(reach.space_ids.iter().map(|id| interest::space(id)));
                interests.extend(reach.reposters.iter().map(|id| interest::user(id)));
                interests.sort_unstable();
                interests.dedup();
                vec![Change::signal("reset", interests, false)]
            }
            "user.deleted" => vec![
                Change::signal("reset", vec![interest::user(user)], true),
                Change::UserDeleted { user: user.to_owned() },
            ],
            "space.deleted" => {
                vec![Change::signal("reset", vec![interest::space(self.field("spaceId")?)], true)]
            }
            _ => return None,
        })
    }

    /// `None` for a reply, which is in no home.
    fn post_news(&self, kind: &str, topics: &[String]) -> Option<Change> {
        // A deleted space has one event for all its posts.
        if self.field("replyTo").is_some() || self.field("cause") == Some("space") {
            return None;
        }
        let reposters = self.list("repostedBy").unwrap_or_default();
        let has_more_reposters =
            self.field("reposts").is_some_and(|count| count != reposters.len().to_string());
        let mut buckets = self.list("topicRefs").unwrap_or_default();
        buckets.retain(|digits| digits.len() == BUCKET_DIGITS);
        let mut news = Box::new(News {
            kind: kind.to_owned(),
            post_id: self.text("postId")?,
            author_id: self.text("authorId")?,
            created_at: self.text("createdAt").unwrap_or_default(),
            topic_keys: topics.iter().map(|name| topic_key(name)).collect(),
            space_id: self.text("spaceId").unwrap_or_default(),
            is_for_followers: self.field("audience") == Some("followers"),
            is_author_deleted: self.field("cause") == Some("user"),
            reposters,
            is_reach_partial: has_more_reposters || !buckets.is_empty(),
        });
        let mut interests: Vec<_> = buckets.iter().map(|digits| interest::bucket(digits)).collect();
        if matches!(kind, "reposted" | "unreposted") {
            news.reposters = vec![self.text("userId")?];
        } else {
            interests.push(interest::user(&news.author_id));
            interests.extend(self.field("spaceId").map(interest::space));
        }
        interests.extend((kind == "post.published").then(|| news.author_id.clone()));
        interests.extend(news.topic_keys.iter().map(|key| interest::topic(key)));
        interests.extend(news.reposters.iter().map(|user| interest::user(user)));
        interests.extend(has_more_reposters.then(|| interest::ANY_HOME.to_owned()));
        Some(Change::News { news, interests, is_deletion: false })
    }

    fn field(&self, wanted: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().find(|(name, _)| name == wanted.as_bytes())?;
        str::from_utf8(value).ok()
    }

    fn text(&self, name: &str) -> Option<String> {
        self.field(name).map(str::to_owned)
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        serde_json::from_str(self.field(name)?).ok()
    }
}
