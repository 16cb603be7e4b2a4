//! What time brings to a queue, and the messages between parents and children.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::new_runs;
use super::port::{Message, QueuePort};
use crate::clock::Clock;
use crate::error::Result;
use crate::stream::timers::{DueSchedule, MovePort, Moved};

/// What a worker's scheduler does for a queue where it would move a stream's timers.
pub struct Maintenance {
    pub queue: Arc<dyn QueuePort>,
    pub clock: Clock,
}

#[async_trait]
impl MovePort for Maintenance {
    async fn move_due(&self) -> Result<Moved> {
        maintain(&*self.queue).await
    }

    async fn add_ticks(&self, schedule: &DueSchedule, ticks: &[u64], next: u64) -> Result<()> {
        self.queue.add_ticks(schedule, ticks.iter().copied().zip(new_runs(&self.clock)).collect(), next).await
    }
}

/// Does a batch of what is due, and carries its messages.
pub async fn maintain(queue: &dyn QueuePort) -> Result<Moved> {
    let (moved, messages) = queue.maintain().await?;
    carry(queue, messages).await?;
    Ok(moved)
}

/// Carries a queue's messages, and those that they cause, so that a cancel reaches every descendant with no worker's help.
pub async fn carry_all(first: Arc<dyn QueuePort>) -> Result<()> {
    let mut queues = vec![first];
    while let Some(queue) = queues.pop() {
        let (moved, messages) = queue.maintain().await?;
        let goes_on = !messages.is_empty() && moved.next_due == Some(Duration::ZERO);
        let cancelled_in = carry(&*queue, messages).await?;
        queues.extend(cancelled_in.iter().map(|name| queue.sibling(name)));
        queues.extend(goes_on.then_some(queue));
    }
    Ok(())
}

/// Gives the queues in which it has cancelled children.
async fn carry(from: &dyn QueuePort, messages: Vec<Message>) -> Result<Vec<String>> {
    let mut routes = BTreeMap::<_, Vec<Message>>::new();
    for message in messages {
        routes.entry((message.to_queue.clone(), message.is_report)).or_default().push(message);
    }
    let mut cancelled_in = Vec::new();
    for ((name, is_report), messages) in routes {
        let to = from.sibling(&name);
        // One word to cancel is for hundreds of children.
        for batch in messages.chunks(if is_report { messages.len() } else { 1 }) {
            let taken = batch.iter().zip(to.deliver(batch).await?).filter(|(_, is_taken)| *is_taken);
            let ids: Vec<&str> = taken.map(|(message, _)| message.id.as_str()).collect();
            from.clear_messages(&ids).await?;
        }
        cancelled_in.extend((!is_report).then_some(name));
    }
    Ok(cancelled_in)
}
