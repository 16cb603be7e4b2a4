//! EVAL and its kin, on a Lua 5.1 that is written in Rust and so runs in WebAssembly too.

mod bits;
mod interpreter;
mod json;
mod library;
mod limits;
mod values;

use std::sync::Arc;

use foldhash::HashMap;

use self::interpreter::{Interpreter, Invocation};
use super::command::{Args, ok, refusal, shown, wrong_arity};
use super::database::Database;
use crate::clock::Host;
use crate::command::{Command, Reply, is_word};
use crate::error::{Error, Result};

const COMMANDS: [&str; 5] = ["evalsha", "eval", "evalsha_ro", "eval_ro", "script"];
/// All but `no-writes` concern replicas, Cluster or a full server, and mean nothing here.
const FLAGS: [&str; 5] = ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

pub fn is_scripting(command: &Command<'_>) -> bool {
    COMMANDS.iter().any(|name| is_word(command.name(), name))
}

pub struct Scripts {
    host: Arc<dyn Host>,
    by_hash: HashMap<String, Script>,
    /// Made at first use, and again after a script has failed, which can leave it in any state.
    interpreter: Option<Interpreter>,
}

struct Script {
    source: Vec<u8>,
    is_read_only: bool,
}

impl Scripts {
    pub fn new(host: &Arc<dyn Host>) -> Self {
        Self { host: host.clone(), by_hash: HashMap::default(), interpreter: None }
    }

    /// Runs a command for which `is_scripting` holds.
    pub fn run(&mut self, database: &mut Database, command: &Command<'_>) -> Result<Reply> {
        let name = shown(command.name()).to_lowercase();
        let mut args = Args(&command.args[1..]);
        if name == "script" {
            return self.manage(args);
        }
        if args.left() < 2 {
            return Err(wrong_arity(&name));
        }
        let script = args.value()?;
        let key_count =
            usize::try_from(args.integer()?).map_err(|_| refusal("Number of keys can't be negative"))?;
        let (keys, args) = (args.0.split_at_checked(key_count))
            .ok_or_else(|| refusal("Number of keys can't be greater than number of args"))?;

        let hash =
            if name.starts_with("evalsha") { shown(script).to_lowercase() } else { self.load(script)? };
        let script = self.by_hash.get(&hash).ok_or_else(no_script)?;
        let is_read_only = script.is_read_only || name.ends_with("_ro");
        let mut interpreter = self.interpreter.take().map_or_else(Interpreter::new, Ok)?;
        let invocation = Invocation { hash: &hash, source: &script.source, keys, args, is_read_only };
        let reply = interpreter.run(&invocation, database, &self.host)?;
        self.interpreter = Some(interpreter);
        Ok(reply)
    }

    fn manage(&mut self, mut args: Args<'_>) -> Result<Reply> {
        match (args.one_of(&["load", "exists", "flush", "kill"]), args.left()) {
            (Some("load"), 1) => self.load(args.value()?).map(Reply::text),
            (Some("exists"), 1..) => {
                let exists = |hash| self.by_hash.contains_key(&shown(hash).to_lowercase());
                Ok(args.map(|hash| Reply::Integer(exists(hash).into())).collect())
            }
            (Some("flush"), _) => {
                args.one_of(&["sync", "async"]);
                args.finish().map_err(|_| refusal("SCRIPT FLUSH only support SYNC|ASYNC option"))?;
                *self = Self::new(&self.host);
                Ok(ok())
            }
            (Some("kill"), 0) => Err(Error::server("NOTBUSY No scripts in execution right now.")),
            (Some(subcommand), _) => Err(wrong_arity(&format!("script|{subcommand}"))),
            (None, _) => Err(args.next().map_or_else(
                || wrong_arity("script"),
                |other| refusal(format_args!("unknown subcommand '{}'. Try SCRIPT HELP.", shown(other))),
            )),
        }
    }

    /// Keeps a script that compiles, and gives its hash.
    fn load(&mut self, source: &[u8]) -> Result<String> {
        let hash = sha1_smol::Sha1::from(source).digest().to_string();
        if !self.by_hash.contains_key(&hash) {
            let script = Script::read(source)?;
            let interpreter = self.interpreter.take().map_or_else(Interpreter::new, Ok)?;
            self.interpreter.insert(interpreter).compile(&hash, &script.source)?;
            self.by_hash.insert(hash.clone(), script);
        }
        Ok(hash)
    }
}

impl Script {
    /// Takes off a first line such as `#!lua flags=no-writes`, but leaves its end, so that line numbers hold.
    fn read(source: &[u8]) -> Result<Self> {
        if !source.starts_with(b"#!") {
            return Ok(Self { source: source.to_vec(), is_read_only: false });
        }
        let end =
            source.iter().position(|&byte| byte == b'\n').ok_or_else(|| refusal("Invalid script shebang"))?;
        let shebang = shown(&source[..end]);
        let mut words = shebang.split_ascii_whitespace();
        if let Some(engine) = words.next().filter(|engine| *engine != "#!lua") {
            return Err(refusal(format_args!("Unexpected engine in script shebang: {engine}")));
        }
        let mut is_read_only = false;
        for word in words {
            let flags = (word.strip_prefix("flags="))
                .ok_or_else(|| refusal(format_args!("Unknown lua shebang option: {word}")))?;
            for flag in flags.split_terminator(',') {
                if !FLAGS.contains(&flag) {
                    return Err(refusal(format_args!("Unexpected flag in script shebang: {flag}")));
                }
                is_read_only |= flag == "no-writes";
            }
        }
        Ok(Self { source: source[end..].to_vec(), is_read_only })
    }
}

fn no_script() -> Error {
    Error::server("NOSCRIPT No matching script. Please use EVAL.")
}
