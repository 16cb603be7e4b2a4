//! The feed store's requests. An id that was neither a string nor an integer arrives empty, which no rule accepts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::open::Backend;
use super::router::Router;
use crate::feed::{Capabilities, Draft, Retention, Settings, Side, Store, UserDraft};
use crate::options::Options;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Opened {
    store: u32,
    capabilities: Capabilities,
}

/// Declares each request as its arguments and the call that answers it. Every request also names its store.
macro_rules! requests {
    ($router:ident, $($name:literal $request:ident { $($field:ident: $kind:ty),* } => |$store:ident| $call:expr;)*) => {$(
        #[derive(Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        struct $request { store: u32, $($field: $kind),* }

        $router.call($name, |gateway, $request { store, $($field),* }| async move {
            let $store = gateway.resource::<Store>(store)?;
            $call.await
        });
    )*};
}

pub fn routes(router: &mut Router) {
    router.call("feed.open", |gateway, options: Value| async move {
        let mut options = Options::new("the feed store", options)?;
        let capabilities = Backend::FEED_CAPABILITIES;
        let settings = Settings::read(&mut options, capabilities)?;
        options.finish()?;
        let (port, viewers, event_port) = gateway.backend()?.feed_ports(&settings, &gateway.clock).await?;
        let max_len = settings.events.as_ref().and_then(|events| events.max_len);
        let retention =
            Retention::start(event_port.clone(), gateway.backend()?.upkeep(), max_len, &gateway.clock);
        gateway.backend()?.enrol(retention.participant());
        let store = Store::new(port, settings, gateway.clock.clone())
            .with_viewers(viewers)
            .with_events(event_port, retention);
        Ok(Opened { store: gateway.keep(store), capabilities })
    });

    requests! { router,
        "feed.createUser" CreateUser { draft: UserDraft, now: Value }
            => |store| store.create_user(draft, &now);
        "feed.getUser" GetUser { id: String }
            => |store| store.user(&id);
        "feed.getUserByHandle" GetUserByHandle { handle: String }
            => |store| store.user_by_handle(&handle);
        "feed.getUsers" GetUsers { ids: Vec<String> }
            => |store| store.users(&ids);
        "feed.updateUser" UpdateUser { id: String, changes: Value }
            => |store| store.update_user(&id, changes);
        "feed.deleteUser" DeleteUser { id: String }
            => |store| store.delete_user(&id);

        "feed.follow" Follow { follower: String, followee: String }
            => |store| store.follow(&follower, &followee);
        "feed.unfollow" Unfollow { follower: String, followee: String }
            => |store| store.unfollow(&follower, &followee);
        "feed.isFollowing" IsFollowing { follower: String, followee: String }
            => |store| store.is_following(&follower, &followee);
        "feed.edges" Edges { user: String, side: Side, page: Value }
            => |store| store.edges(&user, side, page);
        "feed.followCounts" CountFollows { user: String }
            => |store| store.follow_counts(&user);

        "feed.publish" Publish { draft: Draft, now: Value }
            => |store| store.publish(draft, &now);
        "feed.getPost" GetPost { id: String }
            => |store| store.post(&id);
        "feed.getPosts" GetPosts { ids: Vec<String> }
            => |store| store.posts(&ids);
        "feed.updatePost" UpdatePost { id: String, changes: Value }
            => |store| store.update_post(&id, changes);
        "feed.expirePost" ExpirePost { id: String, ttl: Value }
            => |store| store.expire_post(&id, &ttl);
        "feed.deletePost" DeletePost { id: String }
            => |store| store.delete_post(&id);
        "feed.postsByAuthor" PostsByAuthor { author: String, page: Value }
            => |store| store.posts_by_author(&author, page);
        "feed.feed" Feed { user: String, page: Value }
            => |store| store.feed(&user, page);

        "feed.setHidden" SetHidden { post: String, value: Value }
            => |store| store.set_hidden(&post, value);
        "feed.setSuspended" SetSuspended { user: String, value: Value }
            => |store| store.set_suspended(&user, value);
        "feed.createSpace" CreateSpace { fields: Value, now: Value }
            => |store| store.create_space(fields, &now);
        "feed.getSpace" GetSpace { id: String }
            => |store| store.space(&id);
        "feed.updateSpace" UpdateSpace { id: String, changes: Value }
            => |store| store.update_space(&id, changes);
        "feed.deleteSpace" DeleteSpace { id: String }
            => |store| store.delete_space(&id);
        "feed.addMember" AddMember { space: String, user: String, options: Value }
            => |store| store.add_member(&space, &user, options);
        "feed.removeMember" RemoveMember { space: String, user: String }
            => |store| store.remove_member(&space, &user);

        "feed.notify" Notify { users: Vec<String>, notification: Value }
            => |store| store.notify(&users, notification);
    }
}
