//! The queue port on Redis: one script for each step. `docs/internals/storage-jobs.md` describes the keys.

mod events;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::{ToRedisArgs, Value};
use serde_json::json;

use self::events::RedisEvents;
pub use self::worker::RedisWorker;
use super::connection::{Link, Room, words};
use super::lua::job as scripts;
use super::reply;
use super::script::Script;
use super::stream::scripts::{Keys, flag, stream_keys};
use crate::error::Result;
use crate::job::port::{
    Action, EventReader, Handle, Lookup, Message, NewRun, NewSchedule, Page, QueuePort, Stats, View,
    script_json,
};
use crate::job::stream_of;
use crate::stream::timers::{DueSchedule, Moved};

#[derive(Clone)]
pub struct RedisQueue {
    link: Arc<Link>,
    keys: Keys,
}

impl RedisQueue {
    pub fn new(link: Arc<Link>, name: &str) -> Self {
        Self { keys: stream_keys(&link, &stream_of(name)), link }
    }

    async fn run(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.link.eval(script, &self.keys, &args).await
    }

    /// For the steps that finish work, which a full client must not refuse.
    async fn run_reserved(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.link.eval_in(Room::Reserved, script, &self.keys, &args).await
    }

    async fn run_read(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.link.eval_read(script, &self.keys, &args).await
    }
}

#[async_trait]
impl QueuePort for RedisQueue {
    fn sibling(&self, name: &str) -> Arc<dyn QueuePort> {
        Arc::new(Self::new(self.link.clone(), name))
    }

    async fn add(&self, runs: &[NewRun<'_>]) -> Result<Vec<String>> {
        texts(self.run(&scripts::ADD, add_arguments(runs)).await?)
    }

    fn add_command(&self, run: NewRun<'_>) -> Vec<Vec<u8>> {
        let command = scripts::ADD.whole_call(&self.keys, &add_arguments(&[run]));
        words(&command).map(<[u8]>::to_vec).collect()
    }

    async fn read(&self, lookups: &[Lookup]) -> Result<Vec<View>> {
        views(self.run_read(&scripts::READ, script_json(&lookups)).await?)
    }

    async fn list(&self, page: &Page) -> Result<(Vec<View>, Option<String>)> {
        let [last, found] = reply::tuple(self.run_read(&scripts::LIST, script_json(page)).await?)?;
        Ok((views(found)?, reply::optional(last, reply::text)?))
    }

    async fn stats(&self, states: &[&str]) -> Result<Stats> {
        let [is_paused, workers, kinds] = reply::tuple(self.run_read(&scripts::STATS, states).await?)?;
        let kind = |row| {
            let [kind, counts] = reply::tuple(row)?;
            Ok((
                reply::text(kind)?,
                reply::list(counts)?.into_iter().map(reply::number).collect::<Result<_>>()?,
            ))
        };
        Ok(Stats {
            is_paused: flag(is_paused)?,
            workers: reply::number(workers)?,
            kinds: reply::list(kinds)?.into_iter().map(kind).collect::<Result<_>>()?,
        })
    }

    async fn act(&self, handle: &Handle, action: Action) -> Result<(bool, bool)> {
        let args = (script_json(handle), script_json(&action));
        let [has_acted, has_messages] = reply::tuple(self.run(&scripts::ACT, args).await?)?;
        Ok((flag(has_acted)?, flag(has_messages)?))
    }

    async fn send(&self, handle: &Handle, name: &str, data: &[u8]) -> Result<String> {
        reply::text(self.run(&scripts::SEND, (script_json(handle), name, data)).await?)
    }

    async fn write(&self, writes: &[(&[u8], &[u8])]) -> Result<View> {
        texts(self.run_reserved(&scripts::WRITE, writes).await?)
    }

    async fn read_steps(&self, run: &str) -> Result<[View; 2]> {
        let [steps, values] = reply::tuple(self.run_reserved(&scripts::READ_STEPS, run).await?)?;
        Ok([texts(steps)?, texts(values)?])
    }

    async fn set_paused(&self, is_paused: bool) -> Result<()> {
        self.run(&scripts::SET_PAUSED, is_paused).await.map(drop)
    }

    async fn set_schedule(&self, schedule: &NewSchedule, input: &[u8]) -> Result<bool> {
        flag(self.run(&scripts::SET_SCHEDULE, (script_json(schedule), input)).await?)
    }

    async fn remove_schedule(&self, name: &str) -> Result<bool> {
        flag(self.run(&scripts::REMOVE_SCHEDULE, name).await?)
    }

    async fn schedules(&self) -> Result<Vec<DueSchedule>> {
        schedules(self.run(&scripts::LIST_SCHEDULES, None::<u8>).await?)
    }

    async fn add_ticks(&self, schedule: &DueSchedule, ticks: Vec<(u64, String)>, next: u64) -> Result<()> {
        let DueSchedule { name, definition, from } = schedule;
        let due = json!({ "name": name, "timing": definition, "from": from, "next": next, "ticks": ticks });
        self.run_reserved(&scripts::ADD_TICKS, due.to_string()).await.map(drop)
    }

    async fn maintain(&self) -> Result<(Moved, Vec<Message>)> {
        let [now, timers, next_due, due, messages] =
            reply::tuple(self.run_reserved(&scripts::MAINTAIN, None::<u8>).await?)?;
        let moved = Moved {
            now: reply::number(now)?,
            timers: reply::number(timers)?,
            next_due: wait(next_due)?,
            schedules: schedules(due)?,
        };
        Ok((moved, reply::list(messages)?.into_iter().map(message).collect::<Result<_>>()?))
    }

    async fn deliver(&self, messages: &[Message]) -> Result<Vec<bool>> {
        let args: Vec<_> = messages.iter().map(|message| (&message.body, &message.value)).collect();
        flags(self.run_reserved(&scripts::DELIVER, args).await?)
    }

    async fn clear_messages(&self, ids: &[&str]) -> Result<()> {
        self.run_reserved(&scripts::CLEAR_MESSAGES, ids).await.map(drop)
    }

    fn events(&self, is_dedicated: bool) -> Box<dyn EventReader> {
        Box::new(RedisEvents::new(self.clone(), is_dedicated))
    }
}

/// Jobs that follow one with the same options go without them.
fn add_arguments<'a>(runs: &'a [NewRun<'_>]) -> Vec<(&'a str, &'a str, &'a [u8])> {
    let mut last = "";
    let arguments = |run: &'a NewRun<'_>| {
        let is_same = std::mem::replace(&mut last, run.job) == run.job;
        (if is_same { "" } else { run.job }, run.run.as_str(), run.input)
    };
    runs.iter().map(arguments).collect()
}

fn flags(reply: Value) -> Result<Vec<bool>> {
    reply::list(reply)?.into_iter().map(flag).collect()
}

fn wait(reply: Value) -> Result<Option<Duration>> {
    Ok(reply::optional(reply, reply::number)?.map(Duration::from_millis))
}

fn texts(reply: Value) -> Result<View> {
    reply::list(reply)?.into_iter().map(reply::text).collect()
}

fn views(reply: Value) -> Result<Vec<View>> {
    reply::list(reply)?.into_iter().map(texts).collect()
}

fn schedules(reply: Value) -> Result<Vec<DueSchedule>> {
    let schedule = |row| {
        let [name, timing, from] = reply::tuple(row)?;
        Ok(DueSchedule {
            name: reply::text(name)?,
            definition: reply::text(timing)?,
            from: reply::number(from)?,
        })
    };
    reply::list(reply)?.into_iter().map(schedule).collect()
}

fn message(row: Value) -> Result<Message> {
    let [id, body, value] = reply::tuple(row)?;
    let body = reply::text(body)?;
    let members: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
    Ok(Message {
        id: reply::text(id)?,
        to_queue: members["to"].as_str().ok_or_else(|| reply::unexpected("a job's message"))?.to_owned(),
        is_report: members.get("child").is_some(),
        body,
        value: reply::bytes(value)?,
    })
}
