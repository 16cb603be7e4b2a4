//! Export and import. An imported row takes the steps of the call that would make it, many rows side by side.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use futures_util::{StreamExt, stream};

use super::accounts::{ACTIVE, Member, RESERVED};
use super::entries::{Entry, NEVER, Place, data_text};
use super::pages::Span;
use super::{CONCURRENCY, CassandraFeed, ROWS_PER_READ};
use crate::backend::cassandra::engine::Cql;
use crate::error::{Code, Error, Result};
use crate::feed::transfer::{Fate, Identity, Part, PostRow, Row, Section, TransferPort, UserRow};
use crate::feed::{Cursor, Id, Millis, Page, Side};

/// No table lists the users of one prefix. A filter on the server could pass many rows of others in one time-out.
const SCAN_USERS: Cql = "SELECT prefix, user_id, handle, state FROM @users_by_id";
/// A post can have 64 KiB of data.
const POSTS_PER_PART: usize = 100;

#[async_trait]
impl TransferPort for CassandraFeed {
    async fn scan_users(&self, from: Option<&str>) -> Result<Part<Identity>> {
        let Part { items: rows, next } = self.engine.scan(SCAN_USERS, from).await?;
        let mut items = Vec::new();
        for mut row in rows {
            if row.text("prefix")? != self.prefix {
                continue;
            }
            let (id, state) = (row.text("user_id")?, row.text("state")?);
            if state == ACTIVE || (state == RESERVED && self.account(&id).await?.is_some()) {
                items.push(Identity { id, handle: row.text("handle")? });
            }
        }
        Ok(Part { items, next })
    }

    async fn rows_of(&self, user: &Id, section: Section, from: Option<&str>) -> Result<Part<Row>> {
        let Some(account) = self.account(user).await? else {
            return Ok(Part { items: Vec::new(), next: None });
        };
        match section {
            Section::Followers => self.follow_rows(&account.member, Side::Followers, from).await,
            Section::Following => self.follow_rows(&account.member, Side::Following, from).await,
            Section::Posts => self.post_rows(&account.member, from).await,
        }
    }

    fn check_supported(&self, row: &Row) -> Result<()> {
        match row {
            Row::User(_) | Row::Follow(_) => Ok(()),
            Row::Post(post) if post.links.is_empty() => Ok(()),
            _ => Err(Error::unsupported(
                "A store on Cassandra has no viewers, and so no replies, topics, mentions, reactions, reposts, \
                 requests, blocks, mutes, notifications, spaces or private users.",
            )),
        }
    }

    async fn import(&self, rows: &[Row]) -> Vec<Result<Fate>> {
        // After a failure no row is begun, but those under way are finished and not left half made.
        let has_failed = AtomicBool::new(false);
        let import = async |row| {
            if has_failed.load(Ordering::Relaxed) {
                return None;
            }
            let fate = self.import_row(row).await;
            if fate.is_err() {
                has_failed.store(true, Ordering::Relaxed);
            }
            Some(fate)
        };
        let imports: Vec<_> = rows.iter().map(import).collect();
        let fates: Vec<_> = stream::iter(imports).buffered(CONCURRENCY).collect().await;
        fates.into_iter().map_while(|fate| fate).collect()
    }
}

impl CassandraFeed {
    async fn follow_rows(&self, user: &Member, side: Side, from: Option<&str>) -> Result<Part<Row>> {
        let others = self.scan_edges(user, side, from.unwrap_or_default()).next(ROWS_PER_READ).await?;
        let others = others.unwrap_or_default();
        let next = others.get(ROWS_PER_READ - 1).map(|last| last.id.clone());
        let row = |other: Member| Row::follow(&user.id, side, other.id, None);
        Ok(Part { items: others.into_iter().map(row).collect(), next })
    }

    /// A place is a time, a space and an id.
    async fn post_rows(&self, author: &Member, from: Option<&str>) -> Result<Part<Row>> {
        let (time, id) = from.and_then(|place| place.split_once(' ')).unzip();
        let after = Cursor {
            created_at: time.map_or(Ok(Millis::MIN), str::parse).map_err(Error::internal)?,
            id: id.unwrap_or_default().to_owned(),
        };
        let page = Page { limit: POSTS_PER_PART, before: None, after: Some(after) };
        let entries = self.read_timeline(author, &Span::of(&page), page.limit).await?;
        let next =
            entries.get(page.limit - 1).map(|last| format!("{} {}", last.place.created_at, last.place.id));
        let now = self.engine.now();
        let rows = entries.into_iter().filter(|entry| entry.expires_at > now).map(|entry| {
            let expires_at = Some(entry.expires_at).filter(|time| *time != NEVER);
            Ok(Row::post(entry.into_post(&author.id)?, expires_at))
        });
        Ok(Part { items: rows.collect::<Result<_>>()?, next })
    }

    async fn import_row(&self, row: &Row) -> Result<Fate> {
        let now = self.engine.now();
        let stored = match row {
            Row::User(UserRow { user, created_at }) => self.register(user, created_at.unwrap_or(now)).await,
            Row::Follow(follow) => {
                let (follower, followee) = self.members(&follow.follower_id, &follow.followee_id).await?;
                if self.is_linked(&follower, &followee).await? {
                    return Ok(Fate::Existing);
                }
                self.link(&follower, &followee).await
            }
            Row::Post(post) if post.expires_at.is_some_and(|time| time <= now) => return Ok(Fate::expired()),
            Row::Post(post) => self.add_post(&post.author_id, self.imported_entry(post, now)).await,
            Row::Act(_) | Row::Space(_) | Row::Notification(_) => self.check_supported(row),
        };
        match stored {
            Err(error) if matches!(error.code, Code::UserExists | Code::PostExists) => Ok(Fate::Existing),
            stored => stored.map(|()| Fate::Added),
        }
    }

    fn imported_entry(&self, post: &PostRow, now: Millis) -> Entry {
        let created_at = post.created_at.unwrap_or(now);
        Entry {
            place: Place { created_at, id: post.id.to_string(), life: self.new_life() },
            expires_at: post.expires_at.unwrap_or(NEVER),
            edited_at: post.edited_at,
            body: post.body.clone(),
            data: data_text(&post.data),
        }
    }
}
