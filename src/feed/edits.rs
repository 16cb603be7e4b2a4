//! Reads the changes that a caller wants made to a user or a post.

use serde_json::Value;

use super::links;
use super::model::{NewData, PostEdit, UserEdit};
use super::rules::{self, Rules, is_something};
use crate::error::Result;
use crate::options::Options;

impl UserEdit {
    pub(super) fn read(changes: Value, rules: &Rules) -> Result<Self> {
        let mut changes = Options::new("updateUser", changes)?;
        let handle = changes.take("handle").map(|handle| rules.handle(&handle)).transpose()?;
        let edit = Self { handle, data: new_data("user", &mut changes)? };
        changes.finish()?;
        Ok(edit)
    }
}

impl PostEdit {
    pub(super) fn read(changes: Value, rules: &Rules) -> Result<Self> {
        let mut changes = Options::new("an edit of a post", changes)?;
        // Only the back end can tell whether the post will have data.
        let body = changes.take("body").map(|body| rules.body(&body, true)).transpose()?;
        let (topics, mentions) = (links::topics(&mut changes)?, links::mentions(&mut changes)?);
        let edit = Self { body, data: new_data("post", &mut changes)?, topics, mentions };
        changes.finish()?;
        Ok(edit)
    }
}

pub(super) fn new_data(owner: &str, changes: &mut Options) -> Result<Option<NewData>> {
    let read = |json: String| rules::data(owner, is_something(&json).then_some(json));
    changes.text("data")?.map(read).transpose()
}
