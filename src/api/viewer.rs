//! A viewer's requests.

use serde::Deserialize;
use serde_json::Value;

use super::router::Router;
use crate::feed::viewer::{Listing, Write};
use crate::feed::{Draft, Store};

/// Declares each request as its arguments and the call that answers it. Every request also names its store and its
/// viewer, who is `None` for a visitor.
macro_rules! requests {
    (
        $router:ident, |$store:ident, $me:ident|
        $($name:literal $request:ident { $($field:ident: $kind:ty),* } => $call:expr;)*
    ) => {$(
        #[derive(Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        struct $request { store: u32, viewer: Option<String>, $($field: $kind),* }

        $router.call($name, |gateway, $request { store, viewer, $($field),* }| async move {
            let $store = gateway.resource::<Store>(store)?;
            let $me = $store.viewer(viewer.as_deref())?;
            $call.await
        });
    )*};
}

pub fn routes(router: &mut Router) {
    requests! { router, |store, me|
        "viewer.publish" Publish { draft: Draft, now: Value }
            => me.publish(|| store.new_post(draft), &now);
        "viewer.edit" Edit { post: String, changes: Value } => me.edit(&post, changes);
        "viewer.delete" Delete { post: String } => me.delete(&post);
        "viewer.react" React { post: String, kind: Value, now: Value } => me.react(&post, &kind, &now);
        "viewer.unreact" Unreact { post: String, kind: Value } => me.unreact(&post, &kind);
        "viewer.repost" Repost { post: String, now: Value } => me.repost(&post, &now);
        "viewer.unrepost" Unrepost { post: String } => me.unrepost(&post);

        "viewer.follow" Follow { user: String, now: Value } => me.follow(&user, &now);
        "viewer.unfollow" Unfollow { user: String } => me.end(&user, |user| Write::Unfollow { user });
        "viewer.removeFollower" RemoveFollower { user: String }
            => me.end(&user, |user| Write::RemoveFollower { user });
        "viewer.accept" Accept { user: String } => me.end(&user, |user| Write::Accept { user });
        "viewer.reject" Reject { user: String } => me.end(&user, |user| Write::Reject { user });
        "viewer.block" Block { user: String } => me.block(&user);
        "viewer.unblock" Unblock { user: String } => me.end(&user, |user| Write::Unblock { user });
        "viewer.mute" Mute { user: String, options: Value } => me.mute(&user, options);
        "viewer.unmute" Unmute { user: String } => me.end(&user, |user| Write::Unmute { user });
        "viewer.followTopic" FollowTopic { topic: Value } => me.follow_topic(&topic);
        "viewer.unfollowTopic" UnfollowTopic { topic: Value } => me.unfollow_topic(&topic);
        "viewer.setHidden" SetHidden { post: String, value: Value } => me.set_hidden(&post, value);
        "viewer.setPrivate" SetPrivate { value: Value } => me.set_private(value);

        "viewer.post" GetPost { post: String } => me.post(post);
        "viewer.getPosts" GetPosts { ids: Vec<String> } => me.posts(&ids);
        "viewer.user" GetUser { user: String } => me.user(user);
        "viewer.getUsers" GetUsers { ids: Vec<String> } => me.users(&ids);
        "viewer.userByHandle" GetUserByHandle { handle: String } => me.user_by_handle(&handle);
        "viewer.home" GetHome { page: Value } => me.home(page);
        "viewer.countNew" CountNew { head: Value } => me.count_new(&head);
        "viewer.thread" GetThread { post: String, options: Value } => me.thread(&post, options);
        "viewer.list" GetList { list: Listing, page: Value } => me.list(list, page);
        "viewer.top" Top { options: Value } => me.top(options);

        "viewer.notifications" Notifications { page: Value } => me.notifications(page);
        "viewer.unreadCount" UnreadCount {} => me.unread_count();
        "viewer.markRead" MarkRead { which: Value } => me.mark_read(which);
        "viewer.setNotifications" SetNotifications { types: Value } => me.set_notifications(types);
        "viewer.notificationSettings" NotificationSettings {} => me.notification_settings();
    }
}
