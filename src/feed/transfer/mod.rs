//! Takes a store's contents out as rows, and puts such rows in.

mod acts;
mod checks;
mod dates;
mod export;
mod import;
mod notifications;
mod port;
mod reading;
mod roster;
mod rows;
mod skips;

pub use acts::{Act, ActRow};
pub use export::{Export, Scope};
pub use import::{Import, Progress};
pub use notifications::{ActorRow, NotificationRow};
pub use port::{Fate, Identity, Part, Section, TransferPort, ViewerSection};
pub use rows::{PostRow, Row, SpaceRow, UserRow};
