//! Takes verdicts to `settle.lua`. Most are successes, which cross as bare ids and tokens.

use redis::{ToRedisArgs, Value};
use serde::Serialize;

use super::entries;
use super::scripts::{Caller, SETTLE, flag};
use crate::backend::redis::reply;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::EntryId;
use crate::stream::port::{Applied, Settled, Settlement, Verdict};

/// Where some ids lie, so that a script can ask the pending list about all of them at once.
#[derive(Serialize)]
pub struct Span {
    first: String,
    last: String,
    count: usize,
}

impl Span {
    pub fn of(ids: impl Iterator<Item = EntryId> + Clone) -> Self {
        let text = |id: Option<EntryId>| id.unwrap_or_default().to_string();
        Self { first: text(ids.clone().min()), last: text(ids.clone().max()), count: ids.count() }
    }
}

#[derive(Serialize)]
struct SettleOptions<'a> {
    span: Span,
    successes: usize,
    verdicts: Vec<OtherVerdict<'a>>,
}

#[derive(Serialize)]
struct OtherVerdict<'a> {
    id: String,
    token: &'a str,
    #[serde(flatten)]
    kind: Kind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Kind<'a> {
    Dismissed,
    HandBack,
    Retry { failures: u32, retried_at: String, after: u64, runs_alone: bool, pauses_group: bool },
    Dead { failures: u32, error: &'a str },
}

/// A verdict other than success, with its last error's details and its body, either of which may be empty.
fn describe(verdict: &Verdict) -> Option<(Kind<'_>, &str, Vec<u8>)> {
    Some(match verdict {
        Verdict::Done | Verdict::Answer(_) => return None,
        Verdict::Dismissed => (Kind::Dismissed, "", Vec::new()),
        Verdict::HandBack => (Kind::HandBack, "", Vec::new()),
        Verdict::Retry { after, history, pauses_group } => {
            let times: Vec<String> = history.retried_at.iter().map(u64::to_string).collect();
            let kind = Kind::Retry {
                failures: history.failures,
                retried_at: times.join(" "),
                after: millis(*after),
                runs_alone: history.runs_alone,
                pauses_group: *pauses_group,
            };
            (kind, history.error_details.as_str(), Vec::new())
        }
        Verdict::Dead { entry, sends_body, error, history } => {
            let body = if *sends_body { entries::write_body(&entry.fields) } else { Vec::new() };
            (Kind::Dead { failures: history.failures, error }, history.error_details.as_str(), body)
        }
    })
}

pub async fn settle(caller: &Caller, settlements: &[Settlement]) -> Result<Settled> {
    let (mut successes, mut verdicts) = (Vec::new(), Vec::new());
    let (mut other_data, mut is_success): (Vec<Vec<u8>>, Vec<bool>) = Default::default();
    for Settlement { lease, verdict } in settlements {
        let (id, token, other) = (lease.id.to_string(), &*lease.token, describe(verdict));
        is_success.push(other.is_none());
        match other {
            None => successes.push((id, token)),
            Some((kind, details, body)) => {
                verdicts.push(OtherVerdict { id, token, kind });
                (details, body).write_redis_args(&mut other_data);
            }
        }
    }
    let (span, count) = (Span::of(settlements.iter().map(|settlement| settlement.lease.id)), successes.len());
    let options = SettleOptions { span, successes: count, verdicts };
    let [replies, has_freed] = reply::tuple(caller.call(&SETTLE, options, (successes, other_data)).await?)?;

    let replies = reply::list(replies)?;
    let (mut of_successes, mut of_others) = (replies.iter(), replies.iter().skip(count));
    let applied = |is_success| match if is_success { of_successes.next() } else { of_others.next() } {
        Some(Value::Int(1)) => Applied::Yes,
        Some(Value::Int(2)) => Applied::NeedsBody,
        _ => Applied::No,
    };
    Ok(Settled { applied: is_success.into_iter().map(applied).collect(), has_freed: flag(has_freed)? })
}
