//! Posts and users by name, as a viewer sees them. What they may not see is `None`, as is what does not exist.

use super::Viewer;
use super::model::{PostView, UserView};
use crate::error::Result;
use crate::feed::batches::{distinct, in_order_of};
use crate::feed::names::{Handle, Id};

impl Viewer {
    pub async fn post(&self, id: String) -> Result<Option<PostView>> {
        Ok(self.posts(&[id]).await?.pop().flatten())
    }

    pub async fn posts(&self, ids: &[String]) -> Result<Vec<Option<PostView>>> {
        let views = self.ports.reads.views(&self.actor, &texts(&distinct(ids)?)).await?;
        Ok(in_order_of(ids, views, |view| &view.post.id))
    }

    pub async fn user(&self, id: String) -> Result<Option<UserView>> {
        Ok(self.users(&[id]).await?.pop().flatten())
    }

    pub async fn users(&self, ids: &[String]) -> Result<Vec<Option<UserView>>> {
        let views = self.ports.reads.profiles(&self.actor, &texts(&distinct(ids)?)).await?;
        Ok(in_order_of(ids, views, |view| &view.user.id))
    }

    pub async fn user_by_handle(&self, handle: &str) -> Result<Option<UserView>> {
        let Some(handle) = Handle::parse(handle).ok().filter(|handle| !handle.is_empty()) else {
            return Ok(None);
        };
        self.ports.reads.profile_by_handle(&self.actor, &handle).await
    }
}

fn texts(ids: &[Id]) -> Vec<&str> {
    ids.iter().map(|id| &**id).collect()
}
