//! A join as one `SORT_RO ... BY ... GET`.
//!
//! The server orders lists, sorted sets and numbers as we do. It compares text by its locale and leaves ties
//! loose, and a plain set has no order, so for those SORT only gathers the rows, which are ordered here.

use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::try_join;
use redis::{Cmd, Pipeline, Value};

use super::{RedisJoins, limit, strings, values};
use crate::backend::redis::connection::Effect;
use crate::backend::redis::{reply, slots};
use crate::error::{Code, Error, Result};
use crate::join::{Fields, Ids, Port, Query, Range, Row, Shortcut, Strategy, Window, arrange};

/// Takes nothing from a list or a sorted set, and so tells a plain set from them.
const NO_PLACES: Range =
    Range { window: Window { offset: 0, count: Some(0) }, descending: false, scores: None };

/// A row, and its value of `sortBy` if that was read.
type Weighed = (Row, Option<Vec<u8>>);

struct Sort<'a> {
    joins: &'a RedisJoins,
    query: &'a Query,
    fields: &'a [String],
    /// The stored form of the hashes' pattern.
    pattern: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// The server orders the rows and cuts the page.
    Page,
    /// Every row, in no order, with its value of `sortBy`.
    Everything,
}

impl RedisJoins {
    pub(super) async fn sort(&self, query: &Query) -> Result<Option<Shortcut>> {
        let Some(fields) = &query.fields else { return Ok(None) };
        let pattern = format!("{}{}*{}", self.link.key_prefix(), query.hash.before, query.hash.after);
        let sort = Sort { joins: self, query, fields, pattern };
        match (query.strategy, sort.obstacle()) {
            (Strategy::Sort, Some(obstacle)) => Err(cannot_sort(obstacle)),
            (Strategy::Sort, None) => match sort.run().await {
                Err(error) if is_denial(&error) => Err(cannot_sort(&error.message)),
                found => found.map(Some),
            },
            (Strategy::Auto, None) if sort.is_worthwhile() => match sort.run().await {
                Err(error) if is_denial(&error) => {
                    self.is_sort_denied.store(true, Relaxed);
                    Ok(None)
                }
                found => found.map(Some),
            },
            _ => Ok(None),
        }
    }
}

impl Sort<'_> {
    /// SORT's patterns have no escapes, so some names would mean something else in one.
    fn obstacle(&self) -> Option<&'static str> {
        let Self { joins: RedisJoins { link, .. }, query, pattern, .. } = self;
        let mut fields = self.fields.iter().chain(&query.sort_by);
        if link.key_prefix().contains('*') || query.hash.after.contains("->") || pattern.contains('\0') {
            Some("It would misread a * in keyPrefix, or a -> or NUL in hash.")
        } else if fields.any(|name| name.is_empty() || name.contains('\0')) {
            Some("It cannot read a field whose name is empty or holds a NUL.")
        } else if link.enforces_slots()
            && slots::slot(pattern.as_bytes()) != slots::slot(&link.key(&query.key))
        {
            Some("On Cluster it needs the key and the hashes under one hash tag.")
        } else {
            None
        }
    }

    /// Not for a page in text order, for which it would load every row.
    fn is_worthwhile(&self) -> bool {
        let Query { scores, sort_by, alpha, window, .. } = self.query;
        let is_text_page = sort_by.is_some() && *alpha && *window != Window::ALL;
        scores.is_none() && !is_text_page && !self.joins.is_sort_denied.load(Relaxed)
    }

    async fn run(&self) -> Result<Shortcut> {
        let query = self.query;
        if query.sort_by.is_none() {
            return self.in_own_order().await;
        }
        if !query.alpha {
            match self.send(Extent::Page).await {
                // The server does not say which value is not a number, and `arrange` does.
                Err(error) if error.message.contains("can't be converted") => {}
                page => return page.map(in_order),
            }
        }
        self.arranged(self.send(Extent::Everything).await?)
    }

    /// The page is right unless the key is a plain set, which is learnt in the same round trip.
    async fn in_own_order(&self) -> Result<Shortcut> {
        let Self { joins, query, .. } = self;
        let (is_auto, is_paged) = (query.strategy == Strategy::Auto, query.window != Window::ALL);
        // The script costs more than TYPE, but brings a set's members, which saves a round trip.
        if is_auto && is_paged && joins.has_paged_a_set.load(Relaxed) {
            return Ok(match try_join(joins.ids(&query.key, NO_PLACES), self.send(Extent::Page)).await? {
                (Ids::InOrder(_), page) => in_order(page),
                (Ids::Unordered(members), _) => Shortcut::Members(members),
            });
        }

        let key = joins.link.key(&query.key);
        let mut commands = Pipeline::with_capacity(2);
        commands.cmd("TYPE").arg(&key).add_command(self.command(Extent::Page));
        let [kind, page] =
            reply::tuple(Value::Array(joins.sort_link.send(Effect::Repeatable, &commands).await?))?;
        let page = self.rows(page, Extent::Page)?;
        if reply::bytes(kind)? != b"set" {
            Ok(in_order(page))
        } else if query.window.offset == 0 && query.window.count.is_none_or(|count| page.len() < count) {
            self.arranged(page)
        } else if is_auto {
            joins.has_paged_a_set.store(true, Relaxed);
            let members = joins.link.run(Effect::Repeatable, redis::cmd("SMEMBERS").arg(key).take()).await?;
            strings(members).map(Shortcut::Members)
        } else {
            self.arranged(self.send(Extent::Everything).await?)
        }
    }

    fn arranged(&self, rows: Vec<Weighed>) -> Result<Shortcut> {
        arrange(rows, |row| &row.id, self.query).map(Shortcut::Rows)
    }

    async fn send(&self, extent: Extent) -> Result<Vec<Weighed>> {
        self.rows(self.joins.sort_link.run(Effect::Repeatable, self.command(extent)).await?, extent)
    }

    fn command(&self, extent: Extent) -> Cmd {
        let Self { joins, query, fields, pattern } = self;
        let field = |name: &String| format!("{pattern}->{name}");
        let mut command = redis::cmd("SORT_RO");
        command.arg(joins.link.key(&query.key)).arg("BY");
        match (extent, &query.sort_by) {
            (Extent::Page, Some(sort_by)) => command.arg(field(sort_by)),
            _ => command.arg("nosort"),
        };
        if extent == Extent::Page {
            command.arg(limit(query.window)).arg(if query.descending { "DESC" } else { "ASC" });
        }
        command.arg("GET").arg("#");
        for name in fields.iter().chain(self.weight(extent)) {
            command.arg("GET").arg(field(name));
        }
        command
    }

    /// The field that is read after the asked ones, to order by.
    fn weight(&self, extent: Extent) -> Option<&String> {
        self.query.sort_by.as_ref().filter(|_| extent == Extent::Everything)
    }

    fn rows(&self, reply: Value, extent: Extent) -> Result<Vec<Weighed>> {
        let mut items = reply::list(reply)?.into_iter();
        let mut rows = Vec::with_capacity(items.len() / (1 + self.fields.len()));
        while let Some(id) = items.next() {
            let fields = Fields::Asked(values(items.by_ref().take(self.fields.len()))?);
            let weight = self.weight(extent).and_then(|_| items.next()).unwrap_or_default();
            rows.push((Row { id: reply::bytes(id)?, fields }, reply::optional(weight, reply::bytes)?));
        }
        Ok(rows)
    }
}

fn in_order(page: Vec<Weighed>) -> Shortcut {
    Shortcut::Rows(page.into_iter().map(|(row, _)| row).collect())
}

fn is_denial(error: &Error) -> bool {
    let says = |words| error.code == Code::ServerError && error.message.contains(words);
    error.code == Code::Unsupported
        || error.is_refusal("NOPERM")
        || says("of SORT denied")
        || says("unknown command")
}

fn cannot_sort(cause: &str) -> Error {
    let cause = cause.trim_end_matches('.');
    Error::unsupported(format!("SORT cannot serve this join. {cause}. Leave strategy out to use a pipeline."))
}
