//! Every Lua script under `backend/redis`, as a [`Script`]: `feed/lua/get-post.lua` is `feed::GET_POST`.
//!
//! To add one, add its file. `build/lua/` finds it and writes the rest of this module. A script starts like this:
//!
//! ```lua
//! #!lua flags=allow-oom
//! -- @effect once
//! -- @include time, feed/shard
//! ```
//!
//! - The shebang goes to the server. One that is out of memory refuses a script with no flag before it has written
//!   anything, and runs one with `allow-oom` or `no-writes`.
//! - The [`Effect`] is `repeatable` if a second run is harmless, and otherwise `once`.
//! - A library is a file in a `lib` folder: `feed/shard` is `feed/lua/lib/shard.lua`, and `time`, which subjects
//!   share, is `lib/time.lua` here. It has no shebang or effect, and may include others. Each runs once, before
//!   whatever includes it. It starts with `local Name = {}` and ends with `return Name`, and its other locals are
//!   private. A file may use only the libraries that it names itself, which `npm run lint -- lua` checks.
//! - A script gets only those of a library's functions and constants that it can reach. The build tells a top-level
//!   statement by its lack of indentation.

use super::connection::Effect;
use super::script::Script;

include!(concat!(env!("OUT_DIR"), "/lua.rs"));
