//! One Lua state, which all of an engine's scripts share.
//!
//! **The collector.** rilua's incremental collector can free a string that is still in use, so it never runs.
//! Garbage goes in full collections, which stop the script: between scripts once it has doubled, and within
//! one only when `limits` finds too much of it.

use std::borrow::Cow;
use std::sync::Arc;

use rilua::vm::closure::Closure;
use rilua::vm::state::LuaState;
use rilua::{Function, Lua, LuaApi, LuaApiMut, LuaError, LuaResult, StdLib, Table, Val};

use super::{bits, json, library, limits, values};
use crate::backend::memory::command::refusal;
use crate::backend::memory::database::Database;
use crate::clock::Host;
use crate::command::Reply;
use crate::error::{Error, Result};

/// Less garbage than this is not worth a collection.
const MIN_GARBAGE: usize = 1 << 20;

pub struct Interpreter {
    lua: Lua,
    /// What a script sees as its globals.
    sandbox: Table,
    /// Functions by their script's hash.
    compiled: Table,
    size_after_collection: usize,
}

pub struct Invocation<'a> {
    pub hash: &'a str,
    pub source: &'a [u8],
    pub keys: &'a [Cow<'a, [u8]>],
    pub args: &'a [Cow<'a, [u8]>],
    pub is_read_only: bool,
}

impl Interpreter {
    pub fn new() -> Result<Self> {
        Self::set_up().map_err(Error::internal)
    }

    fn set_up() -> LuaResult<Self> {
        let mut lua = Lua::new_with(StdLib::BASE | StdLib::STRING | StdLib::TABLE | StdLib::MATH)?;
        lua.gc_stop();
        library::install(&mut lua)?;
        json::install(&mut lua)?;
        bits::install(&mut lua)?;
        limits::install(&mut lua)?;
        lua.exec(include_str!("sandbox.lua"))?;
        // As a global, which no script can see, it is safe from the collector.
        let compiled = lua.create_table();
        lua.set_global("compiled", compiled)?;
        Ok(Self { sandbox: lua.global("sandbox")?, compiled, size_after_collection: lua.gc_count(), lua })
    }

    /// The script's function, which is compiled only once.
    pub fn compile(&mut self, hash: &str, source: &[u8]) -> Result<Function> {
        let key = self.lua.create_string(hash.as_bytes());
        if let Ok(Val::Function(known)) = self.lua.table_raw_get(&self.compiled, key) {
            return Ok(Function::from_gc_ref(known));
        }
        // The space keeps the loader from taking the text for bytecode, which it does not check.
        let source = [b" ", source].concat();
        let function = (limits::check_source(&source)
            .and_then(|()| self.lua.load_bytes(&source, "@user_script")))
        .map_err(|cause| refusal(format_args!("Error compiling script (new function): {cause}")))?;
        if let Some(Closure::Lua(closure)) = self.lua.state_mut().gc.closures.get_mut(function.gc_ref()) {
            closure.env = self.sandbox.gc_ref();
        }
        self.lua
            .table_raw_set(&self.compiled, key, Val::Function(function.gc_ref()))
            .map_err(Error::internal)?;
        Ok(function)
    }

    /// After an error this interpreter must not be used again.
    pub fn run(
        &mut self,
        script: &Invocation<'_>,
        database: &mut Database,
        host: &Arc<dyn Host>,
    ) -> Result<Reply> {
        let function = self.compile(script.hash, script.source)?;
        self.set_arguments(script.keys, script.args).map_err(Error::internal)?;
        limits::start(self.lua.state_mut(), host);
        let returned =
            library::lend(database, script.is_read_only, || self.lua.call_function(&function, &[]));
        let returned = returned.map_err(|error| failure(self.lua.state_mut(), &error, script.hash))?;
        let reply = values::to_reply(self.lua.state_mut(), returned.first().copied().unwrap_or(Val::Nil))?;
        self.collect_if_doubled().map_err(Error::internal)?;
        Ok(reply)
    }

    fn set_arguments(&mut self, keys: &[Cow<'_, [u8]>], args: &[Cow<'_, [u8]>]) -> LuaResult<()> {
        let visible: Table = self.lua.global("visible")?;
        for (name, texts) in [("KEYS", keys), ("ARGV", args)] {
            let state = self.lua.state_mut();
            let list = values::list(state, texts.iter(), |state, text| Ok(values::string(state, text)))?;
            values::set_field(state, visible, name, list)?;
        }
        Ok(())
    }

    fn collect_if_doubled(&mut self) -> LuaResult<()> {
        if self.lua.gc_count() > 2 * self.size_after_collection + MIN_GARBAGE {
            self.set_arguments(&[], &[])?;
            limits::collect(self.lua.state_mut())?;
            self.size_after_collection = self.lua.gc_count();
        }
        Ok(())
    }
}

/// The error as Redis words it. The state is still as it was where the script failed.
fn failure(state: &mut LuaState, error: &LuaError, hash: &str) -> Error {
    let raised = state.error_object.and_then(|raised| values::text_field(state, raised, "err"));
    let cause = raised.unwrap_or_else(|| format!("ERR {error}"));
    let line = values::current_line(state).unwrap_or(1);
    Error::server(format!("{cause} script: {hash}, on @user_script:{line}."))
}
