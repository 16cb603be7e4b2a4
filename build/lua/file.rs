//! Reads a Lua file into its directives and its top-level statements.

use std::fs;
use std::path::{Path, PathBuf};

use super::Result;

#[derive(Default)]
pub struct File {
    path: PathBuf,
    pub shebang: Option<String>,
    /// A variant of `Effect`.
    pub effect: Option<&'static str>,
    pub includes: Vec<String>,
    /// The table of a library that starts with `local Name = {}` and ends with `return Name`. Those two lines are not
    /// among its statements.
    pub table: Option<String>,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    /// Without indentation and the lines that are comments, which would only add to the WebAssembly module.
    pub code: String,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let mut file = Self { path: path.to_owned(), ..Self::default() };
        for line in fs::read_to_string(path).map_err(|error| error.to_string())?.lines() {
            let text = line.trim();
            if text.starts_with("#!") {
                file.shebang = Some(format!("{text}\n"));
            } else if let Some(directive) = text.strip_prefix("-- @") {
                file.read_directive(directive)?;
            } else if text.contains("[[") || text.contains("[=") {
                return Err("long brackets are not supported, since files are read by the line".to_owned());
            } else if !text.is_empty() && !text.starts_with("--") {
                let goes_on = line.starts_with([' ', '}', ')']) || text == "end";
                match file.statements.last_mut().filter(|_| goes_on) {
                    Some(statement) => statement.code += &format!("{text}\n"),
                    None => file.statements.push(Statement { code: format!("{text}\n") }),
                }
            }
        }
        file.take_table();
        Ok(file)
    }

    fn read_directive(&mut self, directive: &str) -> Result<()> {
        match directive.split_once(' ') {
            Some(("effect", "once")) => self.effect = Some("Once"),
            Some(("effect", "repeatable")) => self.effect = Some("Repeatable"),
            Some(("include", names)) => {
                self.includes.extend(names.split(',').map(|name| name.trim().to_owned()));
            }
            _ => return Err(format!("`-- @{directive}` is neither an @include nor a known @effect")),
        }
        Ok(())
    }

    fn take_table(&mut self) {
        if let [first, .., last] = &self.statements[..]
            && let Some(table) =
                first.code.strip_prefix("local ").and_then(|rest| rest.strip_suffix(" = {}\n"))
            && last.code == format!("return {table}\n")
            && self.shebang.is_none()
        {
            self.table = Some(table.to_owned());
            self.statements.pop();
            self.statements.remove(0);
        }
    }

    pub fn problem(&self, problem: &str) -> String {
        format!("{}: {problem}", self.path.display())
    }
}

impl Statement {
    /// The name of the function, the constant or the member of `table` that this defines, if that is all it does.
    pub fn definition(&self, table: Option<&str>) -> Option<&str> {
        let is_member = |name: &&str| name.rsplit_once('.').is_some_and(|(owner, _)| Some(owner) == table);
        let is_constant = |name: &&str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let before = |end: &str| self.code.split_once(end).map(|(start, _)| start);
        let (function, target) = (before("(").unwrap_or_default(), before(" =").unwrap_or_default());
        function
            .strip_prefix("local function ")
            .or(function.strip_prefix("function ").filter(is_member))
            .or(target.strip_prefix("local ").filter(is_constant))
            .or(Some(target).filter(is_member))
    }

    /// Each `name` and `Table.name` in it. Words in strings are among them, which can only keep too much.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        let words = self.code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
        words.flat_map(|word| word.split("..")).map(|path| {
            let names = if path.starts_with(|c: char| c.is_ascii_uppercase()) { 2 } else { 1 };
            path.match_indices('.').nth(names - 1).map_or(path, |(end, _)| &path[..end])
        })
    }
}
