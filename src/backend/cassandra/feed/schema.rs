//! The tables, one for each query. Every partition key starts with the store's prefix.
//!
//! A *life* is a random number that tells one user or post from an earlier one with the same id. The stored format
//! has it in the columns named `claim`.

use super::format;
use crate::backend::cassandra::engine::{Cql, Engine};
use crate::clock::Clock;
use crate::error::{Code, Result};

const FORMAT_TABLE: &str = "feed_format";
const RETRIES: u32 = 7;

/// The format's table is last, so that whoever can read it can use the others.
const TABLES: [(&str, Cql); 7] = [
    (
        "users_by_id",
        "CREATE TABLE IF NOT EXISTS @users_by_id (
            prefix text, user_id text, claim bigint, handle text, created_at bigint, state text,
            data text, revision bigint,
            PRIMARY KEY ((prefix, user_id)))",
    ),
    (
        "users_by_handle",
        "CREATE TABLE IF NOT EXISTS @users_by_handle (
            prefix text, handle text, user_id text, claim bigint, revision bigint,
            PRIMARY KEY ((prefix, handle)))",
    ),
    (
        "following_by_user",
        "CREATE TABLE IF NOT EXISTS @following_by_user (
            prefix text, user_id text, user_claim bigint, other_id text, other_claim bigint,
            PRIMARY KEY ((prefix, user_id, user_claim), other_id, other_claim))",
    ),
    (
        "followers_by_user",
        "CREATE TABLE IF NOT EXISTS @followers_by_user (
            prefix text, user_id text, user_claim bigint, other_id text, other_claim bigint,
            PRIMARY KEY ((prefix, user_id, user_claim), other_id, other_claim))",
    ),
    (
        "posts_by_id",
        "CREATE TABLE IF NOT EXISTS @posts_by_id (
            prefix text, post_id text, claim bigint, version bigint, author_id text, author_claim bigint,
            created_at bigint, expires_at bigint, body text, data text, edited_at bigint,
            PRIMARY KEY ((prefix, post_id)))",
    ),
    (
        "posts_by_author",
        "CREATE TABLE IF NOT EXISTS @posts_by_author (
            prefix text, author_id text, author_claim bigint, created_at bigint, post_id text, claim bigint,
            expires_at bigint, body text, data text, edited_at bigint,
            PRIMARY KEY ((prefix, author_id, author_claim), created_at, post_id, claim))
            WITH CLUSTERING ORDER BY (created_at DESC, post_id DESC, claim DESC)",
    ),
    (
        FORMAT_TABLE,
        "CREATE TABLE IF NOT EXISTS @feed_format (name text, version bigint, PRIMARY KEY ((name)))",
    ),
];

macro_rules! later_column {
    ($table:literal, $column:literal, $type:literal) => {
        ($table, $column, concat!("ALTER TABLE @", $table, " ADD ", $column, " ", $type))
    };
}

/// What the tables of format 1 may lack.
const LATER_COLUMNS: [(&str, &str, Cql); 5] = [
    later_column!("users_by_id", "data", "text"),
    later_column!("users_by_id", "revision", "bigint"),
    later_column!("users_by_handle", "revision", "bigint"),
    later_column!("posts_by_id", "edited_at", "bigint"),
    later_column!("posts_by_author", "edited_at", "bigint"),
];

pub async fn create_tables(engine: &dyn Engine, clock: &Clock) -> Result<()> {
    beside_others(clock, || create_missing(engine)).await
}

pub async fn add_later_columns(engine: &dyn Engine, clock: &Clock) -> Result<()> {
    beside_others(clock, || add_missing(engine)).await.map_err(|mut error| {
        if error.code == Code::AuthFailed {
            let statements = LATER_COLUMNS.map(|(.., cql)| cql).join("; ").replace('@', "");
            error.message += &format!(
                " The tables need more columns. Grant ALTER, or run this in the keyspace: {statements};"
            );
        }
        error
    })
}

/// A change may be refused at first while another process makes it too: a server lists a table a moment before it
/// can be used, and refuses a column that it has.
async fn beside_others<F: Future<Output = Result<()>>>(clock: &Clock, change: impl Fn() -> F) -> Result<()> {
    for failures in 1..=RETRIES {
        match change().await {
            Err(error) if matches!(error.code, Code::ServerError | Code::OutcomeUnknown) => {
                clock.sleep(clock.backoff(failures)).await;
            }
            result => return result,
        }
    }
    change().await
}

/// Creates only what is missing, so a role with no right to change the schema can open tables that exist.
async fn create_missing(engine: &dyn Engine) -> Result<()> {
    let existing = engine.table_names().await?;
    let exists = |table: &str| existing.iter().any(|name| name == table);
    if exists(FORMAT_TABLE) {
        format::refuse_unknown(engine).await?;
    }
    for (name, cql) in TABLES {
        if !exists(name) {
            engine.change_schema(cql).await?;
        }
    }
    // This fails until the last table can be used.
    format::refuse_unknown(engine).await
}

async fn add_missing(engine: &dyn Engine) -> Result<()> {
    for (table, column, cql) in LATER_COLUMNS {
        if !engine.column_names(table).await?.iter().any(|name| name == column) {
            engine.change_schema(cql).await?;
        }
    }
    Ok(())
}
