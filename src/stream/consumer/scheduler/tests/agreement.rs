//! Asserts that all that can be asked about a group's entries gives one answer: its keys, its counts, its lists and `explain`.
//!
//! The keys are read directly after every step. The scripts that users' calls run are asked whenever those have changed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::judge::Judge;
use super::server::{Server, at_once};
use crate::stream::EntryId;
use crate::stream::operating::{self, Page, State};
use crate::stream::upkeep::UpkeepPort;

const LISTED: [(State, &str); 5] = [
    (State::Unread, "unread"),
    (State::Running, "running"),
    (State::Retrying, "retrying"),
    (State::Held, "held"),
    (State::Dead, "dead"),
];
/// Each state of a record, with the state that users see and the queue that it is in.
const RECORDED: [(&str, &str, &str); 8] = [
    ("waiting", "held", "ready"),
    ("blocked", "held", "key-queues"),
    ("throttled", "held", "rate-queues"),
    ("retrying", "retrying", "ready"),
    ("quarantined", "retrying", "quarantine"),
    ("leased", "running", "leases"),
    ("acknowledged", "finished", "leases"),
    ("dead", "dead", ""),
];
const INDEXES: [&str; 9] = [
    "held-ids",
    "retrying-ids",
    "running-ids",
    "dead-ids",
    "ready",
    "key-queues",
    "rate-queues",
    "quarantine",
    "leases",
];

/// The state that users should see of each entry.
type States = BTreeMap<EntryId, &'static str>;

#[derive(Default)]
pub struct Agreement {
    /// By stream, as at the last check.
    known: BTreeMap<usize, States>,
}

impl Agreement {
    pub fn check(&mut self, server: &Server, stream: usize, judge: &Judge) {
        let (seed, name) = (judge.scenario.seed, stream.to_string());
        let jobs = server.entries(stream);
        let position = server.position(stream);
        let mut states = states_in_keys(server, stream, (jobs.keys().copied(), position), seed);
        // A plain read knows nothing of records, so after a seek back it can give a recorded entry a second delivery.
        let pending = server.pending(stream);
        let recorded = states.clone();
        states.extend(pending.iter().map(|id| (*id, "running")));
        let is_recorded = |id: &EntryId| !matches!(recorded[id], "unread" | "finished");
        let may_double = judge.scenario.seek.is_some() && judge.rules.is_none();
        assert!(
            may_double || !pending.iter().any(is_recorded),
            "seed {seed}: an entry is both pending and recorded"
        );
        let before = self.known.insert(stream, states.clone()).unwrap_or_default();
        let changed: Vec<_> = states.iter().filter(|(id, state)| before.get(id) != Some(state)).collect();
        if changed.is_empty() {
            return;
        }

        let (operator, stats) = (server.operator(stream), at_once(server.port.stats(&name)).unwrap());
        let stats = &stats.groups[0];
        let counts = [stats.lag, stats.pending, stats.retrying, stats.held, stats.dead];
        for ((state, word), count) in LISTED.into_iter().zip(counts) {
            // An entry that a seek has gone back past will be read again, whatever its present delivery is doing.
            let is_listed =
                |id: &EntryId| if state == State::Unread { *id > position } else { recorded[id] == word };
            let mut ids: Vec<_> = states.keys().copied().filter(is_listed).collect();
            ids.extend(pending.iter().filter(|_| state == State::Running));
            ids.sort();
            assert_eq!(
                count,
                ids.len() as u64,
                "seed {seed}: the count of {word} entries differs from the keys"
            );
            if changed.iter().any(|(id, own)| **own == word || before.get(id) == Some(&word)) {
                let page = Page { state, after: EntryId::ZERO, offset: 0, limit: 1000 };
                let listed = at_once(operating::list(&*operator, page)).unwrap().entries;
                let listed: Vec<_> = listed.iter().map(|status| status.entry.id).collect();
                assert_eq!(listed, ids, "seed {seed}: the list of {word} entries differs from the keys");
            }
        }
        for (id, state) in changed {
            let (said, job) = (server.explain(stream, *id), jobs[id]);
            let progress = &judge.jobs[job];
            let is_true = match *state {
                "finished" => (said == "done" && progress.has_succeeded) || said == "skipped",
                _ => said == *state,
            };
            assert!(
                is_true,
                "seed {seed}: explain calls job {job} {said}, by the keys it is {state}, and it has succeeded: {}",
                progress.has_succeeded
            );
        }
    }
}

/// Works out the states, leaving the pending list aside, and asserts that the keys agree with each other.
fn states_in_keys(
    server: &Server,
    stream: usize,
    (ids, position): (impl Iterator<Item = EntryId>, EntryId),
    seed: u64,
) -> States {
    let keys = server.group_keys(stream);
    let hash =
        |name: &str| keys.hash(name).into_iter().map(|(id, value)| (EntryId::parse(&id).unwrap(), value));
    let mut states: States = ids.map(|id| (id, if id > position { "unread" } else { "finished" })).collect();

    let mut indexes: BTreeMap<String, BTreeSet<EntryId>> = BTreeMap::new();
    let mut in_hands = server.pending(stream);
    let mut awaited_keys = BTreeSet::new();
    for (id, record) in hash("tracked") {
        let record: Value = serde_json::from_str(&record).unwrap();
        let (own, seen, queue) =
            RECORDED.into_iter().find(|(own, ..)| record["state"] == json!(own)).unwrap();
        states.insert(id, seen);
        for index in [format!("{seen}-ids"), queue.to_owned()] {
            indexes.entry(index).or_default().insert(id);
        }
        in_hands.extend((queue == "leases").then_some(id));
        awaited_keys.extend(record["key"].as_str().filter(|_| own == "blocked").map(str::to_owned));
    }
    for index in INDEXES {
        let expected = indexes.remove(index).unwrap_or_default();
        assert_eq!(keys.ids_in(index), expected, "seed {seed}: {index} differs from the records");
    }

    let locks = keys.hash("key-locks");
    assert!(
        awaited_keys.iter().all(|key| locks.contains_key(key)),
        "seed {seed}: an entry waits for a free lock"
    );
    let tallies = [
        ("key-holders", locks),
        ("slot-holders", keys.hash("slot-counts")),
        ("permit-holders", keys.hash("permit-counts")),
    ];
    for (holders, counts) in tallies {
        let mut held: BTreeMap<String, usize> = BTreeMap::new();
        for (id, value) in hash(holders) {
            let is_lock = holders == "key-holders";
            let may_hold =
                in_hands.contains(&id) || (is_lock && !matches!(states[&id], "finished" | "unread"));
            assert!(may_hold, "seed {seed}: {id} is {}, and still in {holders}", states[&id]);
            *held.entry(if is_lock { value } else { first_word(&value).to_owned() }).or_default() += 1;
        }
        let counts = counts.into_iter().map(|(label, count)| (label, first_word(&count).parse().unwrap()));
        assert_eq!(counts.collect::<BTreeMap<_, _>>(), held, "seed {seed}: {holders} is miscounted");
    }
    states
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap()
}
