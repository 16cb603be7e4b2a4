//! What jobs need from storage. Each step is atomic, and all times are on the back end's clock.
//!
//! Inputs, outputs, records and steps are text that only JavaScript and the scripts read.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;
use crate::stream::timers::{DueSchedule, Moved};

/// One queue.
#[async_trait]
pub trait QueuePort: Send + Sync {
    /// Another queue of the same back end.
    fn sibling(&self, name: &str) -> Arc<dyn QueuePort>;

    /// For each job, `+` and its run, or `=` and the run that has its id, or nothing if there are too many kinds.
    /// Safe to repeat.
    async fn add(&self, runs: &[NewRun<'_>]) -> Result<Vec<String>>;

    /// The words of a command that does the same, among a user's own commands.
    fn add_command(&self, run: NewRun<'_>) -> Vec<Vec<u8>>;

    /// The first of these jobs, and at least one. A view is empty if there is no such job.
    async fn read(&self, lookups: &[Lookup]) -> Result<Vec<View>>;

    /// Part of the page, and the position of its last job if more follow.
    async fn list(&self, page: &Page) -> Result<(Vec<View>, Option<String>)>;

    async fn stats(&self, states: &[&str]) -> Result<Stats>;

    /// Whether the job was in a state for the action, and whether the queue now has messages for others.
    async fn act(&self, handle: &Handle, action: Action) -> Result<(bool, bool)>;

    /// Gives `sent`, `ended`, or the limit that refuses it: `signals` or `bytes`.
    async fn send(&self, handle: &Handle, name: &str, data: &[u8]) -> Result<String>;

    /// Takes requests about progress and steps, each with its value. Gives each one's answer and value, in turn.
    async fn write(&self, writes: &[(&[u8], &[u8])]) -> Result<View>;

    /// The names and records of a run's steps, and the names and values of those that have finished.
    async fn read_steps(&self, run: &str) -> Result<[View; 2]>;

    async fn set_paused(&self, is_paused: bool) -> Result<()>;

    /// False if it is new, and there is no room for it.
    async fn set_schedule(&self, schedule: &NewSchedule, input: &[u8]) -> Result<bool>;

    async fn remove_schedule(&self, name: &str) -> Result<bool>;

    async fn schedules(&self) -> Result<Vec<DueSchedule>>;

    /// Adds a job for each tick, with the run beside it, unless the schedule has changed or moved since it was found due.
    async fn add_ticks(&self, schedule: &DueSchedule, ticks: Vec<(u64, String)>, next: u64) -> Result<()>;

    /// Does a batch of what is due. Its messages come again unless they are cleared.
    async fn maintain(&self) -> Result<(Moved, Vec<Message>)>;

    /// Says of each message whether it is taken. Safe to repeat.
    async fn deliver(&self, messages: &[Message]) -> Result<Vec<bool>>;

    async fn clear_messages(&self, ids: &[&str]) -> Result<()>;

    /// With `is_dedicated` it has a connection of its own, and so may block.
    fn events(&self, is_dedicated: bool) -> Box<dyn EventReader>;
}

/// Reads the changes to a queue's watched jobs.
#[async_trait]
pub trait EventReader: Send {
    /// Must be called every few seconds, for events to be kept. `anchor` is where the reader stood at the last call.
    async fn subscribe(&mut self, anchor: Option<&str>) -> Result<Subscription>;

    /// Each event's position, and its runs and their news in turn. It returns within `block`.
    async fn read(&mut self, after: &str, block: Duration) -> Result<Vec<(String, View)>>;
}

pub struct Subscription {
    /// Set if events since the anchor may be missing. Reading goes on from here.
    pub restart_at: Option<String>,
    /// Set if the queue has no worker to maintain it.
    pub maintenance_in: Option<Duration>,
}

/// Texts, in the order that the script which made them describes.
pub type View = Vec<String>;

pub struct NewRun<'a> {
    /// The JSON of a `NewJob`.
    pub job: &'a str,
    pub run: String,
    pub input: &'a [u8],
}

/// One run, or else the latest of an id.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Handle {
    pub name: String,
    pub id: String,
    pub run: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Lookup {
    #[serde(flatten)]
    pub handle: Handle,
    /// With its input, progress and steps.
    pub is_whole: bool,
    /// From now on its changes are events.
    pub watches: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Cancel,
    Retry,
    Promote,
    RetryCleanup,
}

#[derive(Serialize)]
pub struct Page {
    /// A job's name after `j`, or after `c` for its cleanups.
    pub kind: String,
    pub state: &'static str,
    pub after: Option<String>,
    pub offset: u64,
    pub limit: u64,
}

pub struct Stats {
    pub is_paused: bool,
    pub workers: u64,
    /// Each kind, as `Page` names it, with its count in each state.
    pub kinds: Vec<(String, Vec<u64>)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewSchedule {
    pub name: String,
    /// Both as JSON.
    pub timing: String,
    pub job: String,
    pub first_wait: u64,
    pub max: u64,
}

/// A child's report to its parent, or a parent's word to cancel some of its children.
pub struct Message {
    pub id: String,
    pub to_queue: String,
    pub is_report: bool,
    pub body: String,
    pub value: Vec<u8>,
}

/// JSON for a script. What is absent is left out, since Lua takes a `null` for true.
pub fn script_json(value: &impl Serialize) -> String {
    fn drop_nulls(value: &mut Value) {
        match value {
            Value::Object(members) => {
                members.retain(|_, member| !member.is_null());
                members.values_mut().for_each(drop_nulls);
            }
            Value::Array(items) => items.iter_mut().for_each(drop_nulls),
            _ => {}
        }
    }
    let mut value = serde_json::json!(value);
    drop_nulls(&mut value);
    value.to_string()
}
