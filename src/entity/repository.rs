//! Saves, changes and removes one schema's entities.

use std::hash::BuildHasher;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use ulid::Ulid;

use super::date;
use super::index::{Definition, parse_stored, take_step};
use super::invalid_entity;
use super::model::Entity;
use super::port::{Expiry, Port, Record, STEP_ENTITIES, Written};
use super::schema::Schema;
use super::search::{Query, Search};
use crate::clock::Clock;
use crate::duration::EPOCH_MILLIS;
use crate::error::{Code, Error, Result, quoted};
use crate::shown::shown;

const MAX_ID_BYTES: usize = 512;
const MAX_DATA_BYTES: usize = 8 << 20;
const MAX_TERMS: usize = 10_000;
const MAX_TTL_SECONDS: f64 = 1e12;
const MAX_ATTEMPTS: u32 = 200;
const UPDATE_QUEUES: usize = 256;

pub struct Repository {
    pub schema: Schema,
    port: Box<dyn Port>,
    clock: Clock,
    /// What the stored index was last known to be. Another process may have made it for another schema.
    definition: Mutex<Arc<Definition>>,
    last_id: Mutex<Ulid>,
    /// Updates of one entity wait their turn here, rather than undo each other's attempts.
    update_queues: Vec<tokio::sync::Mutex<()>>,
    /// Of the searches that find the index unfinished, one carries the rebuild on and the others wait here.
    rebuilding: tokio::sync::Mutex<()>,
}

impl Repository {
    pub fn new(schema: Schema, port: Box<dyn Port>, clock: Clock) -> Self {
        Self {
            definition: Mutex::new(Arc::new(Definition::of(&schema))),
            last_id: Mutex::new(Ulid::nil()),
            update_queues: (0..UPDATE_QUEUES).map(|_| tokio::sync::Mutex::default()).collect(),
            rebuilding: tokio::sync::Mutex::default(),
            schema,
            port,
            clock,
        }
    }

    /// A ULID above the one before, so that order by id is order of creation.
    pub fn new_id(&self) -> String {
        let mut last = self.last_id.lock();
        let fresh = Ulid::from_parts(self.clock.host().now(), self.clock.random());
        // A random stride keeps an id from giving the next one away.
        *last = if fresh.timestamp_ms() > last.timestamp_ms() {
            fresh
        } else {
            Ulid(last.0 + 1 + (fresh.0 & u128::from(u64::MAX)))
        };
        last.to_string()
    }

    pub async fn create_index(self: Arc<Self>) -> Result<()> {
        let definition = Arc::new(Definition::of(&self.schema));
        *self.definition.lock() = definition.clone();
        let clock = self.clock.clone();
        clock
            .apart_if(definition.analyses_text(), async move { definition.build(&*self.port, None).await })
            .await
    }

    pub async fn drop_index(&self) -> Result<()> {
        Definition::default().build(&*self.port, None).await
    }

    /// Checks all the entities before it stores any.
    pub async fn save(&self, entities: Vec<(Value, Value)>) -> Result<Vec<Entity>> {
        let mut definition = self.definition.lock().clone();
        let records = entities
            .into_iter()
            .map(|(id, data)| record(storable_id(id)?, &self.schema.normalized(data)?, &definition));
        let mut records = records.collect::<Result<Vec<_>>>()?;
        let mut stored = 0;
        while stored < records.len() {
            let step = take_step(&mut &records[stored..]);
            if let Written::Outdated(json) = self.port.write(&definition.json, step, None).await? {
                definition = self.follow(json).await?;
                for outdated in &mut records[stored..] {
                    *outdated = record(outdated.id.clone(), &parse_stored(&outdated.data)?, &definition)?;
                }
            } else {
                stored += step.len();
            }
        }
        records.into_iter().map(|record| Entity::new(record.id, Some(record.data))).collect()
    }

    /// Replaces top-level properties. The write succeeds only on the data that was read, or is tried again.
    pub async fn update(self: Arc<Self>, id: Value, changes: Value) -> Result<Entity> {
        let (clock, is_costly) = (self.clock.clone(), self.definition.lock().analyses_text());
        clock.apart_if(is_costly, async move { self.replace_properties(id, changes).await }).await
    }

    async fn replace_properties(&self, id: Value, changes: Value) -> Result<Entity> {
        let id = read_id(id)?;
        let changes = self.schema.normalized(changes)?;
        let queue = foldhash::fast::FixedState::default().hash_one(&id) as usize % UPDATE_QUEUES;
        let _turn = self.update_queues[queue].lock().await;
        for attempt in 1..=MAX_ATTEMPTS {
            let Some(before) = self.port.read(std::slice::from_ref(&id)).await?.pop().flatten() else {
                return Entity::new(id, None);
            };
            let mut data = parse_stored(&before)?;
            for (name, value) in changes.as_object().into_iter().flatten() {
                data[name] = value.clone();
            }
            let definition = self.definition.lock().clone();
            let record = record(id.clone(), &data, &definition)?;
            match self.port.write(&definition.json, std::slice::from_ref(&record), Some(&before)).await? {
                Written::Done => return Entity::new(id, Some(record.data)),
                Written::Outdated(json) => drop(self.follow(json).await?),
                Written::Changed => self.clock.sleep(self.clock.backoff(attempt) / 32).await,
            }
        }
        let message =
            format!("Other writes to {} kept getting in the way of this update. Try again.", quoted(&id));
        Err(Error::server(message).retryable(true))
    }

    pub async fn fetch(&self, ids: Vec<Value>) -> Result<Vec<Entity>> {
        let ids = read_ids(ids)?;
        let mut found = Vec::with_capacity(ids.len());
        while found.len() < ids.len() {
            found.extend(self.port.read(first_step(&ids[found.len()..])).await?);
        }
        ids.into_iter().zip(found).map(|(id, data)| Entity::new(id, data)).collect()
    }

    pub async fn exists(&self, id: Value) -> Result<bool> {
        Ok(self.port.read(&[read_id(id)?]).await?.pop().flatten().is_some())
    }

    pub async fn remove(&self, ids: Vec<Value>) -> Result<()> {
        let ids = read_ids(ids)?;
        let mut removed = 0;
        while removed < ids.len() {
            removed += self.port.remove(first_step(&ids[removed..])).await?;
        }
        Ok(())
    }

    pub async fn expire(&self, ids: Vec<Value>, seconds: &Value) -> Result<()> {
        let number = seconds.as_f64().or_else(|| seconds.as_str()?.trim().parse().ok());
        let Some(number) = number.filter(|number| number.abs() <= MAX_TTL_SECONDS) else {
            let message =
                format!("The time to live must be a number of seconds up to 1e12, not {}.", shown(seconds));
            return Err(Error::invalid_option(message));
        };
        if EPOCH_MILLIS.contains(&(number * 1000.0)) {
            let message =
                format!("The time to live is {number} seconds, which looks like a date. Use expireAt.");
            return Err(Error::invalid_option(message));
        }
        self.set_expiry(ids, Expiry::AfterMs((number * 1000.0).ceil() as i64)).await
    }

    pub async fn expire_at(&self, ids: Vec<Value>, date: &Value) -> Result<()> {
        let refuse = |cause| Error::invalid_option(format!("The date of expiry {cause}."));
        self.set_expiry(ids, Expiry::AtMs(date::millis(date, self.schema.date_unit).map_err(refuse)?)).await
    }

    pub async fn find(self: Arc<Self>, query: Query) -> Result<Vec<Entity>> {
        let (clock, is_costly) = (self.clock.clone(), query.is_costly());
        let search = async move {
            let search = Search::new(&self.schema, &*self.port, &query)?;
            self.once_indexed(search.tags(), || search.find()).await
        };
        clock.apart_if(is_costly, search).await
    }

    pub async fn count(self: Arc<Self>, query: Query) -> Result<u64> {
        let (clock, is_costly) = (self.clock.clone(), query.is_costly());
        let search = async move {
            let search = Search::new(&self.schema, &*self.port, &query)?;
            self.once_indexed(search.tags(), || search.count()).await
        };
        clock.apart_if(is_costly, search).await
    }

    /// Runs a search. If the index has its fields, but they are not built or follow earlier rules, it is
    /// finished first. The process that began the rebuild may be gone, so waiting would not do.
    async fn once_indexed<T, Run: Future<Output = Result<T>>>(
        self: &Arc<Self>,
        tags: &[&str],
        search: impl Fn() -> Run,
    ) -> Result<T> {
        let missing = match search().await {
            Err(error) if error.code == Code::IndexMissing => error,
            result => return result,
        };
        let rebuilding = self.rebuilding.lock().await;
        let stored = self.port.definition().await?;
        if stored.is_empty() {
            return Err(missing);
        }
        let definition = self.follow(stored).await?;
        if !tags.iter().all(|tag| definition.tags().contains(tag)) {
            return Err(missing);
        }
        let (repository, is_costly) = (self.clone(), definition.analyses_text());
        let rebuild = async move { definition.build(&*repository.port, Some(&definition.json)).await };
        self.clock.apart_if(is_costly, rebuild).await?;
        drop(rebuilding);
        search().await
    }

    async fn set_expiry(&self, ids: Vec<Value>, expiry: Expiry) -> Result<()> {
        for step in read_ids(ids)?.chunks(STEP_ENTITIES) {
            self.port.expire(step, expiry).await?;
        }
        Ok(())
    }

    /// Adopts the stored definition. One that follows earlier rules is replaced, since nothing here can make
    /// its terms. The next `createIndex`, or the first search that needs it, does the rebuild.
    async fn follow(&self, json: String) -> Result<Arc<Definition>> {
        let mut definition = Definition::parse(json)?;
        if let Some(renewed) = definition.renewed(&self.schema) {
            self.port.define(&renewed.json, &renewed.tags(), Some(&definition.json)).await?;
            definition = renewed;
        }
        let definition = Arc::new(definition);
        *self.definition.lock() = definition.clone();
        Ok(definition)
    }
}

fn record(id: String, data: &Value, definition: &Definition) -> Result<Record> {
    let too_large =
        |cause| Error::new(Code::TooLarge, format!("The entity {} {cause}. Split it.", quoted(&id)));
    let json = data.to_string();
    if json.len() > MAX_DATA_BYTES {
        return Err(too_large(format!("is {} bytes of JSON, and the limit is 8 MiB", json.len())));
    }
    let terms = definition.terms(data);
    if terms.len() > MAX_TERMS {
        return Err(too_large(format!(
            "has {} values and words to index, and the limit is {MAX_TERMS}",
            terms.len()
        )));
    }
    Ok(Record { id, data: json, terms })
}

fn first_step(ids: &[String]) -> &[String] {
    &ids[..ids.len().min(STEP_ENTITIES)]
}

fn read_ids(ids: Vec<Value>) -> Result<Vec<String>> {
    ids.into_iter().map(read_id).collect()
}

fn read_id(id: Value) -> Result<String> {
    match id {
        Value::String(id) if id.len() > MAX_ID_BYTES => {
            Err(invalid_entity(format!("The id {} is longer than {MAX_ID_BYTES} bytes.", quoted(&id))))
        }
        Value::String(id) => Ok(id),
        other => Err(invalid_entity(format!("An entity's id must be a string, not {}.", shown(&other)))),
    }
}

fn storable_id(id: Value) -> Result<String> {
    Some(read_id(id)?)
        .filter(|id| !id.is_empty())
        .ok_or_else(|| invalid_entity("An entity's id cannot be empty."))
}
