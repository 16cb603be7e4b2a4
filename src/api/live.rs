//! The requests behind `store.subscribe` and a viewer's `live`. Each names its store, and most name a subscriber.

use serde_json::Value;

use super::router::Router;
use crate::feed::{News, Store};

/// The store, the subscriber, the user or else a visitor, whether it is a viewer, and the options.
type Joining = (u32, u32, Option<String>, bool, Value);

pub fn routes(router: &mut Router) {
    router.call("live.join", |gateway, (store, key, user, is_viewer, options): Joining| async move {
        let store = gateway.resource::<Store>(store)?;
        let viewer = is_viewer.then(|| store.viewer(user.as_deref())).transpose()?;
        store.live()?.join(key, &user.unwrap_or_default(), viewer, options).await
    });
    router.call("live.catchUp", |gateway, (store, key): (u32, u32)| async move {
        gateway.resource::<Store>(store)?.live()?.catch_up(key).await
    });
    router.ask("live.attach", |gateway, (store, key): (u32, u32)| {
        gateway.resource::<Store>(store)?.live()?.attach(key)
    });
    router.ask("live.detach", |gateway, (store, key): (u32, u32)| {
        gateway.resource::<Store>(store)?.live().map(|live| live.detach(key))
    });
    router.ask("live.leave", |gateway, (store, key): (u32, u32)| {
        // A store without events refused the subscriber, and so has nothing to forget.
        if let Ok(live) = gateway.resource::<Store>(store)?.live() {
            live.leave(key);
        }
        Ok(())
    });
    router.call("live.nextRound", |gateway, store: u32| async move {
        gateway.resource::<Store>(store)?.live()?.next_round().await
    });
    router.call("live.deliver", |gateway, (store, news, users): (u32, News, Vec<String>)| async move {
        gateway.resource::<Store>(store)?.inbox()?.deliver(&news, &users).await
    });
    router.call("live.judge", |gateway, (store, news, viewers): (u32, News, Vec<String>)| async move {
        gateway.resource::<Store>(store)?.inbox()?.judge(&news, &viewers).await
    });
    router.call("live.topics", |gateway, (store, user, refs): (u32, String, Vec<String>)| async move {
        gateway.resource::<Store>(store)?.live()?.topics(&user, &refs).await
    });
}
