//! Races at every step, on the engine in memory. `__test__/cassandra/faults.test.mjs` stops steps on a server.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{join, join_all, join3};

use super::CassandraFeed;
use crate::backend::cassandra::engine::{Cql, Engine, Query, Read, Row};
use crate::backend::cassandra::memory::MemoryEngine;
use crate::backend::cassandra::tests::{memory, run};
use crate::clock::Clock;
use crate::error::{Code, Result};
use crate::feed::transfer::Part;
use crate::feed::{Handle, Id, Millis, NewPost, NewUser, Page, Port, PostEdit, Side, User, UserEdit};

const SCHEDULES: usize = 1000;
const PAGE: Page = Page { limit: 20, before: None, after: None };

/// Holds each query back at random, now and then for longer than a reservation is waited for.
struct Jittery(Arc<MemoryEngine>, Clock);

impl Jittery {
    async fn wait(&self) -> &MemoryEngine {
        for _ in 0..[0, 0, 1, 1, 2, 3, 8, 60][self.1.random() as usize % 8] {
            tokio::task::yield_now().await;
        }
        &self.0
    }
}

#[async_trait]
impl Engine for Jittery {
    fn now(&self) -> Millis {
        self.0.now()
    }

    fn timestamp(&self) -> i64 {
        self.0.timestamp()
    }

    fn advance_time(&self, by: Duration) -> Result<()> {
        self.0.advance_time(by)
    }

    async fn table_names(&self) -> Result<Vec<String>> {
        self.0.table_names().await
    }

    async fn column_names(&self, table: &str) -> Result<Vec<String>> {
        self.0.column_names(table).await
    }

    async fn change_schema(&self, cql: Cql) -> Result<()> {
        self.0.change_schema(cql).await
    }

    async fn select(&self, query: Query, read: Read) -> Result<Vec<Row>> {
        self.wait().await.select(query, read).await
    }

    async fn scan(&self, cql: Cql, from: Option<&str>) -> Result<Part<Row>> {
        self.wait().await.scan(cql, from).await
    }

    async fn write(&self, query: Query) -> Result<bool> {
        self.wait().await.write(query).await
    }

    async fn write_together(&self, queries: Vec<Query>) -> Result<()> {
        self.wait().await.write_together(queries).await
    }
}

fn id(text: &str) -> Id {
    Id::parse(text).unwrap()
}

fn post_by(author: &str) -> NewPost {
    NewPost { id: id("p"), author: id(author), body: "hello".to_owned(), data: None, ttl: None }
}

async fn create(feed: &CassandraFeed, user: &str, handle: &str) -> Result<Millis> {
    feed.create_user(&NewUser { id: id(user), handle: Handle::parse(handle).unwrap(), data: None }, None)
        .await
}

async fn rename(feed: &CassandraFeed, user: &str, handle: &str) -> Result<User> {
    feed.update_user(&id(user), &UserEdit { handle: Some(Handle::parse(handle).unwrap()), data: None }).await
}

fn in_many_schedules(users: &[&str], race: impl AsyncFn(&CassandraFeed)) {
    run(async |clock| {
        for _ in 0..SCHEDULES {
            let engine = Arc::new(Jittery(memory(&clock), clock.clone()));
            let feed = CassandraFeed::open(engine, "feed:", &clock).await.unwrap();
            for user in users {
                create(&feed, user, user).await.unwrap();
            }
            race(&feed).await;
        }
    });
}

#[test]
fn users_exist_exactly_as_their_racing_creators_were_told() {
    in_many_schedules(&[], async |feed| {
        let wishes = [("a", "x"), ("a", "y"), ("b", "x")];
        let [first, second, third] = wishes.map(|(user, handle)| create(feed, user, handle));
        let results: [_; 3] = join3(first, second, third).await.into();
        assert!(results.iter().any(Result::is_ok));
        for ((user, handle), result) in wishes.into_iter().zip(results) {
            let by_id = feed.user(&id(user)).await.unwrap();
            let by_handle = feed.user_by_handle(&Handle::parse(handle).unwrap()).await.unwrap();
            assert_eq!(by_id.is_some_and(|found| found.handle == handle), result.is_ok());
            assert_eq!(by_handle.is_some_and(|found| found.id == user), result.is_ok());
            assert!(
                result.err().is_none_or(|error| matches!(error.code, Code::UserExists | Code::HandleTaken))
            );
        }
    });
}

#[test]
fn nothing_that_races_a_deletion_outlives_it() {
    in_many_schedules(&["ada", "bob"], async |feed| {
        let (ada, bob, post) = (id("ada"), id("bob"), post_by("ada"));
        let (deleted, ..) =
            join3(feed.delete_user(&ada), feed.follow(&bob, &ada), feed.publish(&post, None)).await;
        assert_eq!(deleted, Ok(true));
        assert_eq!(feed.count_edges(&feed.member("bob").await.unwrap(), Side::Following).await, Ok(0));
        assert!(feed.stored_post("p", Read::Plain).await.unwrap().is_none());
    });
}

#[test]
fn a_timeline_agrees_with_its_post_after_racing_changes() {
    in_many_schedules(&["ada"], async |feed| {
        let (ada, post) = (id("ada"), id("p"));
        let is_shown = async || {
            let is_listed = !feed.posts_by_author(&ada, &PAGE).await.unwrap().is_empty();
            assert_eq!(feed.post(&post).await.unwrap().is_some(), is_listed);
            is_listed
        };
        let expire = |seconds| feed.expire_post(&post, Duration::from_secs(seconds));
        feed.publish(&post_by("ada"), None).await.unwrap();
        assert_eq!(join(expire(10), expire(1000)).await, (Ok(true), Ok(true)));
        feed.engine.advance_time(Duration::from_secs(20)).unwrap();
        if is_shown().await {
            assert_eq!(join(feed.delete_post(&post), expire(2000)).await.0, Ok(true));
            assert!(!is_shown().await);
        }
    });
}

/// Each user is found by their handle, and there is a row for no other handle.
async fn assert_handles_agree(feed: &CassandraFeed, users: &[&str], handles: &[&str]) {
    let ids: Vec<_> = users.iter().copied().map(id).collect();
    let users = feed.users(&ids).await.unwrap();
    for handle in handles {
        let owners: Vec<_> =
            users.iter().filter(|user| user.handle == *handle).map(|user| &user.id).collect();
        let found = feed.account_by_handle(handle).await.unwrap();
        assert_eq!(Vec::from_iter(found.as_ref().map(|found| &found.member.id)), owners, "{handle}");
        assert_eq!(feed.holding(handle, Read::Plain).await.unwrap().is_some(), found.is_some(), "{handle}");
    }
}

#[test]
fn racing_renames_lose_no_handle_and_double_none() {
    const USERS: [&str; 3] = ["a", "b", "c"];
    const HANDLES: [&str; 4] = ["a", "b", "x", "y"];
    in_many_schedules(&USERS[..2], async |feed| {
        let act = async || {
            for _ in 0..2 {
                let chance = feed.clock.random() as usize;
                let (user, handle) = (USERS[chance % 5 % 3], HANDLES[chance / 5 % 4]);
                let result = match chance / 20 % 10 {
                    0 => feed.delete_user(&id(user)).await.map(drop),
                    1 => create(feed, user, handle).await.map(drop),
                    _ => rename(feed, user, handle).await.map(|user| assert_eq!(user.handle, handle)),
                };
                let refusals = [Code::UserExists, Code::HandleTaken, Code::UserNotFound];
                assert!(result.err().is_none_or(|error| refusals.contains(&error.code)));
            }
        };
        join_all([(); 4].map(|()| act())).await;
        assert_handles_agree(feed, &USERS, &HANDLES).await;
    });
}

#[test]
fn one_of_two_who_want_a_handle_gets_it() {
    in_many_schedules(&["a", "b"], async |feed| {
        let (first, second) = join(rename(feed, "a", "x"), rename(feed, "b", "x")).await;
        assert_ne!(first.is_ok(), second.is_ok());
        assert_handles_agree(feed, &["a", "b"], &["a", "b", "x"]).await;
    });
}

#[test]
fn racing_edits_and_a_change_of_expiry_all_hold_in_both_rows() {
    in_many_schedules(&["ada"], async |feed| {
        let (ada, post) = (id("ada"), id("p"));
        let body = PostEdit { body: Some("edited".to_owned()), ..PostEdit::default() };
        let data = PostEdit { data: Some(serde_json::from_str("7").unwrap()), ..PostEdit::default() };
        feed.publish(&post_by("ada"), None).await.unwrap();
        let expire = feed.expire_post(&post, Duration::from_secs(10));
        let (first, second, expired) =
            join3(feed.update_post(&post, &body), feed.update_post(&post, &data), expire).await;
        assert!(first.unwrap().is_some() && second.unwrap().is_some() && expired.unwrap());

        let stored = feed.post(&post).await.unwrap().unwrap();
        assert_eq!((&*stored.body, stored.data.as_ref().unwrap().get()), ("edited", "7"));
        let listed = feed.posts_by_author(&ada, &PAGE).await.unwrap();
        assert_eq!(serde_json::json!(listed), serde_json::json!([stored]));
        feed.engine.advance_time(Duration::from_secs(10)).unwrap();
        assert!(feed.posts_by_author(&ada, &PAGE).await.unwrap().is_empty());
    });
}
