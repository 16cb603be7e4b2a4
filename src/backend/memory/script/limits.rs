//! Stops a script that runs too long or takes too much memory. It shares the user's process, so unlike a
//! server's it cannot be left to run.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::stdlib::{base, string, table};
use rilua::vm::closure::{Closure, RustClosure};
use rilua::vm::state::{LuaState, MASK_COUNT};
use rilua::{Lua, LuaApiMut, LuaError, LuaResult, Table, Val, runtime_error};

use super::values;
use crate::clock::Host;

/// When Redis begins to answer BUSY.
const LONGEST_RUN: Duration = Duration::from_secs(5);
/// Beyond what the script's arguments take.
pub const MAX_BYTES: usize = 512 << 20;
const INSTRUCTIONS_BETWEEN_CHECKS: i32 = 1000;
/// The size of a C function's stack in Redis's Lua.
const MAX_UNPACKED: i64 = 7999;
/// In tokens. The compiler recurses once for each link of a chain such as `a + b + c`, on the native stack.
const LONGEST_CHAIN: usize = 1000;

struct Allowance {
    host: Arc<dyn Host>,
    until: Duration,
    collect_at: usize,
}

thread_local! {
    /// Of the script that this thread is running. rilua's functions are plain pointers, and capture nothing.
    static ALLOWANCE: RefCell<Option<Allowance>> = const { RefCell::new(None) };
}

/// Sets the hook, and guards the library's functions that can take any amount of memory in one call.
pub fn install(lua: &mut Lua) -> LuaResult<()> {
    let (strings, tables): (Table, Table) = (lua.global("string")?, lua.global("table")?);
    lua.table_set_function(&strings, "rep", repeat)?;
    lua.table_set_function(&strings, "gsub", substitute)?;
    lua.table_set_function(&tables, "concat", concatenate)?;
    lua.register_function("unpack", unpack)?;

    let state = lua.state_mut();
    state.hook.hook_func =
        Val::Function(state.gc.alloc_closure(Closure::Rust(RustClosure::new(check, "check"))));
    state.hook.hook_mask = MASK_COUNT;
    state.hook.base_hook_count = INSTRUCTIONS_BETWEEN_CHECKS;
    state.hook.hook_count = INSTRUCTIONS_BETWEEN_CHECKS;
    Ok(())
}

pub fn check_source(source: &[u8]) -> LuaResult<()> {
    let (mut lexer, mut chain) = (Lexer::new(source, "@user_script"), 0);
    loop {
        chain = match lexer.next()?.0 {
            Token::Eos => return Ok(()),
            Token::Char(b',' | b'=' | b';') | Token::Do | Token::Then | Token::End | Token::Return => 0,
            _ => chain + 1,
        };
        if chain > LONGEST_CHAIN {
            return Err(runtime_error(format!("user_script:{}: expression too long", lexer.line())));
        }
    }
}

pub fn start(state: &mut LuaState, host: &Arc<dyn Host>) {
    let size = state.gc.total_alloc();
    state.gc.set_alloc_limit(size.saturating_add(MAX_BYTES));
    let (until, collect_at) = (host.uptime() + LONGEST_RUN, size + MAX_BYTES / 8);
    ALLOWANCE.set(Some(Allowance { host: host.clone(), until, collect_at }));
}

/// A full collection, which would otherwise start the incremental collector again.
pub fn collect(state: &mut LuaState) -> LuaResult<()> {
    state.full_gc()?;
    state.gc.gc_state.gc_threshold = usize::MAX;
    Ok(())
}

fn check(state: &mut LuaState) -> LuaResult<u32> {
    let Some(mut allowance) = ALLOWANCE.take() else { return Ok(0) };
    let is_late = allowance.host.uptime() > allowance.until;
    if state.gc.total_alloc() > allowance.collect_at {
        collect(state)?;
        allowance.collect_at = state.gc.total_alloc() + MAX_BYTES / 8;
    }
    ALLOWANCE.set(Some(allowance));
    if is_late {
        // From now on every instruction fails, so a `pcall` cannot keep the script alive.
        (state.hook.base_hook_count, state.hook.hook_count) = (1, 1);
        return Err(runtime_error(format!(
            "Script stopped after {LONGEST_RUN:?}, which is the limit in memory."
        )));
    }
    state.gc.check_alloc_limit().map(|()| 0)
}

fn make_room(state: &LuaState, bytes: usize) -> LuaResult<()> {
    let room = state.gc.gc_state.alloc_limit.saturating_sub(state.gc.total_alloc());
    if bytes > room { Err(LuaError::Memory) } else { Ok(()) }
}

fn repeat(state: &mut LuaState) -> LuaResult<u32> {
    let (part, count) = (state.check_string(1)?, state.check_integer(2)?.max(0));
    let count = if part.is_empty() { 0 } else { count.try_into().unwrap_or(usize::MAX) };
    make_room(state, part.len().saturating_mul(count))?;
    values::give_string(state, &part.repeat(count))
}

fn substitute(state: &mut LuaState) -> LuaResult<u32> {
    let length = |place| values::bytes(state, values::argument(state, place)).map_or(0, <[u8]>::len);
    let (text, replacement) = (length(0), length(2));
    if make_room(state, replacement.saturating_mul(text + 1)).is_err() {
        // It may still fit, if there are few matches. Replacing them with nothing counts them.
        let (slot, top, nothing) = (state.base + 2, state.top, values::string(state, b""));
        let given = std::mem::replace(&mut state.stack[slot], nothing);
        string::str_gsub(state)?;
        let count = if let Val::Num(count) = state.pop() { count as usize } else { 0 };
        (state.stack[slot], state.top) = (given, top);
        make_room(state, replacement.saturating_mul(count))?;
    }
    string::str_gsub(state)
}

fn concatenate(state: &mut LuaState) -> LuaResult<u32> {
    let length = |value| values::bytes(state, value).map_or(0, <[u8]>::len);
    let separator = length(values::argument(state, 1));
    let parts = values::items(state, values::argument(state, 0));
    make_room(state, parts.fold(0, |sum: usize, part| sum.saturating_add(length(part) + separator)))?;
    table::tab_concat(state)
}

fn unpack(state: &mut LuaState) -> LuaResult<u32> {
    let length = match values::argument(state, 0) {
        Val::Table(list) => Table::from_gc_ref(list).raw_len(state),
        _ => 0,
    };
    let (first, last) = (state.opt_integer(2, 1)?, state.opt_integer(3, length)?);
    if last.saturating_sub(first) >= MAX_UNPACKED {
        return Err(values::located(state, "too many results to unpack"));
    }
    // The library's own takes no numbers in strings, as ARGV has them.
    let list = values::argument(state, 0);
    state.top = state.base;
    [list, Val::Num(first as f64), Val::Num(last as f64)].into_iter().for_each(|value| state.push(value));
    base::lua_unpack(state)
}
