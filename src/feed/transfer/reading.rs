//! Judges a row that is to be imported. Its `data` arrives as JSON text, and its ids as strings.

use serde_json::Value;

use super::acts::{Act, ActRow};
use super::dates;
use super::notifications::{ActorRow, MAX_ACTORS, MAX_ORDER, NotificationRow};
use super::rows::{FollowRow, PostRow, Row, SpaceRow, UserRow};
use crate::error::{Code, Error, Result};
use crate::feed::labels;
use crate::feed::model::{Audience, Hider, Links, Millis, NewUser};
use crate::feed::names::{Id, MAX_ID_BYTES};
use crate::feed::rules::{self, Rules, is_something};
use crate::options::Options;
use crate::shown::kind;

type ReadFields = fn(&RowReader, &mut Options) -> Result<Row>;

const TYPES: &[(&str, ReadFields)] = &[
    ("user", RowReader::user),
    ("follow", RowReader::follow),
    ("post", RowReader::post),
    ("space", RowReader::space),
    ("notification", RowReader::notification),
    ("reaction", |reader, fields| reader.act(Act::Reaction, fields)),
    ("repost", |reader, fields| reader.act(Act::Repost, fields)),
    ("request", |reader, fields| reader.act(Act::Request, fields)),
    ("block", |reader, fields| reader.act(Act::Block, fields)),
    ("mute", |reader, fields| reader.act(Act::Mute, fields)),
    ("topic", |reader, fields| reader.act(Act::Topic, fields)),
    ("private", |reader, fields| reader.act(Act::Private, fields)),
    ("suspended", |reader, fields| reader.act(Act::Suspended, fields)),
    ("member", |reader, fields| reader.act(Act::Member, fields)),
    ("notificationsOff", |reader, fields| reader.act(Act::NotificationsOff, fields)),
    ("notificationKey", |reader, fields| reader.act(Act::NotificationKey, fields)),
];

pub struct RowReader {
    pub rules: Rules,
    pub allows_any_date: bool,
}

impl RowReader {
    pub fn read(&self, given: Value) -> Result<Row> {
        if !given.is_object() {
            return Err(Error::invalid_option(format!("A row must be an object, not {}.", kind(&given))));
        }
        let mut fields = Options::new("this type of row", given)?;
        let no_type = || Error::invalid_option("A row needs a type, such as 'user', 'follow' or 'post'.");
        let row = fields.choice("type", TYPES)?.ok_or_else(no_type)?(self, &mut fields)?;
        fields.finish()?;
        Ok(row)
    }

    fn user(&self, fields: &mut Options) -> Result<Row> {
        let user = NewUser {
            id: self.rules.id(&required(fields, "id")?)?,
            handle: self.rules.handle(&fields.take("handle").unwrap_or_default())?,
            data: rules::data("user", fields.text("data")?.filter(|json| is_something(json)))?,
        };
        Ok(Row::User(UserRow { user, created_at: self.date(fields, "createdAt")? }))
    }

    fn follow(&self, fields: &mut Options) -> Result<Row> {
        let (follower_id, followee_id) = (reference(fields, "followerId")?, reference(fields, "followeeId")?);
        if follower_id == followee_id {
            return Err(Error::new(Code::SelfFollow, "Users cannot follow themselves."));
        }
        Ok(Row::Follow(FollowRow { follower_id, followee_id, created_at: self.date(fields, "createdAt")? }))
    }

    fn post(&self, fields: &mut Options) -> Result<Row> {
        let data = fields.text("data")?;
        let has_data = data.as_deref().is_some_and(is_something);
        let expires_at = self.date(fields, "expiresAt")?;
        let mut links = Links::read(fields, expires_at.is_some())?;
        links.audience.take_if(|audience| *audience == Audience::Public);
        links.hidden_by =
            fields.choice("hiddenBy", &[Hider::Store, Hider::Viewer].map(|by| (by.name(), by)))?;
        Ok(Row::Post(PostRow {
            id: self.rules.id(&required(fields, "id")?)?,
            author_id: reference(fields, "authorId")?,
            body: self.rules.body(&fields.take("body").unwrap_or_default(), has_data)?,
            created_at: self.date(fields, "createdAt")?,
            edited_at: self.date(fields, "editedAt")?,
            expires_at,
            links,
            data: rules::data("post", data)?,
        }))
    }

    fn space(&self, fields: &mut Options) -> Result<Row> {
        Ok(Row::Space(SpaceRow {
            id: self.rules.id(&required(fields, "id")?)?,
            is_private: fields.boolean("isPrivate")?.unwrap_or(true),
            created_at: self.date(fields, "createdAt")?,
            data: rules::data("space", fields.text("data")?.filter(|json| is_something(json)))?,
        }))
    }

    fn notification(&self, fields: &mut Options) -> Result<Row> {
        let at = self.date(fields, "at")?.ok_or_else(|| Error::invalid_option("The row has no at."))?;
        let order = fields.integer("order", 1..=MAX_ORDER)?;
        let order = order.unwrap_or((at.max(0) as u64).saturating_mul(1000).clamp(1, MAX_ORDER));
        let actor = |(place, given): (usize, Value)| {
            let mut fields = Options::new("an actor", given)?;
            let actor = ActorRow {
                id: reference(&mut fields, "id")?,
                order: fields
                    .integer("order", 1..=MAX_ORDER)?
                    .unwrap_or(order.saturating_sub(place as u64).max(1)),
                is_withdrawn: fields.boolean("isWithdrawn")?.unwrap_or(false),
            };
            fields.finish().map(|()| actor)
        };
        let actors = match fields.take("actors") {
            None => Vec::new(),
            Some(Value::Array(actors)) if actors.len() <= MAX_ACTORS => actors,
            Some(_) => {
                return Err(Error::invalid_option(format!("actors must be an array of up to {MAX_ACTORS}.")));
            }
        };
        let mut label = |name, read: fn(&Value) -> Result<&str>| {
            fields.take(name).map(|given| read(&given).map(str::to_owned)).transpose()
        };
        let no_type = || Error::invalid_option("The row has no notificationType.");
        let row = NotificationRow {
            notification_type: label("notificationType", labels::notification_type)?.ok_or_else(no_type)?,
            group: label("group", |given| labels::label("group", given, MAX_ID_BYTES))?,
            user_id: reference(fields, "userId")?,
            post_id: fields.text("postId")?.as_deref().map(Id::parse).transpose()?,
            at,
            order,
            is_unread: fields.boolean("isUnread")?.unwrap_or(false),
            actors: actors.into_iter().enumerate().map(actor).collect::<Result<_>>()?,
            shows_without_actors: fields.boolean("showsWithoutActors")?.unwrap_or(false),
            data: rules::data("notification", fields.text("data")?)?,
        };
        row.check().map(|()| Row::Notification(row))
    }

    fn act(&self, act: Act, fields: &mut Options) -> Result<Row> {
        let (shape, user) = (act.shape(), reference(fields, "userId")?);
        let subject = match shape.subject {
            None => Id::stored(String::new()),
            Some("topic") => {
                Id::stored(labels::new_topic(&fields.take("topic").unwrap_or_default())?.to_owned())
            }
            Some(name) => reference(fields, name)?,
        };
        let kind = match act {
            Act::Reaction => labels::new_kind(&fields.take("kind").unwrap_or_default())?.to_owned(),
            Act::Member => fields
                .choice("role", &[("member", "member"), ("admin", "admin")])?
                .unwrap_or("member")
                .to_owned(),
            Act::NotificationsOff | Act::NotificationKey => {
                labels::notification_type(&fields.take("notificationType").unwrap_or_default())?.to_owned()
            }
            _ => String::new(),
        };
        let time = shape.time.map_or(Ok(None), |name| self.date(fields, name))?;
        let row = ActRow { act, user, subject, kind, time };
        if row.other_user() == Some(&row.user) {
            return Err(Error::invalid_option("userId and otherId must differ."));
        }
        Ok(Row::Act(row))
    }

    /// An empty text is none, as a table's empty cell is.
    fn date(&self, fields: &mut Options, name: &'static str) -> Result<Option<Millis>> {
        let given = fields.take(name).filter(|given| given != "");
        given.map(|given| dates::read(name, &given, self.allows_any_date)).transpose()
    }
}

fn required(fields: &mut Options, name: &'static str) -> Result<String> {
    fields.text(name)?.ok_or_else(|| Error::new(Code::InvalidId, format!("The row has no {name}.")))
}

/// The id of something that exists, which a strict store may hold although it would not take it now.
fn reference(fields: &mut Options, name: &'static str) -> Result<Id> {
    Id::parse(&required(fields, name)?).map_err(|error| Error::new(error.code, format!("{name}: {error}")))
}
