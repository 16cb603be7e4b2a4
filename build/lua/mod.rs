//! Turns the Lua files into Rust statics. `src/backend/redis/lua/mod.rs` has the rules that they follow.

mod file;
mod reach;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use file::File;

type Result<T> = std::result::Result<T, String>;

/// By name, such as `feed/shard`.
type Files = BTreeMap<String, File>;

/// The Rust source for all the Lua under `root`: a module for each folder's scripts.
pub fn module(root: &Path) -> Result<String> {
    let (mut libraries, mut scripts) = (Files::new(), Files::new());
    for path in lua_files(root).map_err(|error| format!("{}: {error}", root.display()))? {
        let file = File::read(&path).map_err(|problem| format!("{}: {problem}", path.display()))?;
        let inside = path.strip_prefix(root).unwrap_or(&path).with_extension("");
        let mut segments: Vec<_> = inside.iter().map(|segment| segment.to_string_lossy()).collect();
        let is_library = segments.iter().any(|segment| segment == "lib");
        if is_library && (file.shebang.is_some() || file.effect.is_some()) {
            return Err(file.problem("only a script has a shebang or an effect"));
        }
        segments.retain(|segment| segment != "lua" && segment != "lib");
        let files = if is_library { &mut libraries } else { &mut scripts };
        if let Some(namesake) = files.insert(segments.join("/"), file) {
            return Err(namesake.problem(&format!("{} has the same name", path.display())));
        }
    }

    // Scripts share the text of a statement, so the binary holds it once.
    let (mut texts, mut folders) = (BTreeMap::new(), BTreeMap::<_, String>::new());
    for (name, script) in &scripts {
        let (folder, name) =
            name.rsplit_once('/').ok_or_else(|| script.problem("a script belongs in a subject's folder"))?;
        let (Some(shebang), Some(effect)) = (&script.shebang, script.effect) else {
            return Err(script.problem("a script needs `#!lua`, and `-- @effect once` or `repeatable`"));
        };
        let mut parts = format!("{shebang:?}");
        for text in parts_of(script, &libraries)? {
            let next = texts.len();
            parts += &format!(", TEXT_{}", texts.entry(text).or_insert(next));
        }
        *folders.entry(constant(folder).to_lowercase()).or_default() +=
            &format!("pub static {}: Script = Script::new(Effect::{effect}, &[{parts}]);\n", constant(name));
    }

    let texts = texts.iter().map(|(text, number)| format!("static TEXT_{number}: &str = {text:?};\n"));
    let folders =
        folders.iter().map(|(name, scripts)| format!("pub mod {name} {{\nuse super::*;\n{scripts}}}\n"));
    Ok(texts.chain(folders).collect())
}

/// What a script needs of each of its libraries, and then its own code.
fn parts_of(script: &File, libraries: &Files) -> Result<Vec<String>> {
    let mut names = Vec::new();
    find_includes(script, libraries, &[], &mut names)?;
    let included: Vec<_> = names.iter().map(|name| &libraries[*name]).collect();
    let (needed, mut parts) = (reach::needed(script, &included), Vec::new());
    for (place, library) in included.iter().enumerate() {
        let statements = needed.range((place, 0)..(place + 1, 0));
        let code: Vec<_> = statements.map(|&(_, at)| library.statements[at].code.clone()).collect();
        match &library.table {
            // All but the table is private. A block costs less than a function would.
            Some(table) if !code.is_empty() => {
                parts.push(format!("local {table} = {{}}\ndo\n"));
                parts.extend(code);
                parts.push("end\n".to_owned());
            }
            _ => parts.extend(code),
        }
    }
    parts.push(script.statements.iter().map(|statement| statement.code.as_str()).collect());
    Ok(parts)
}

/// Adds the libraries that a file includes to `found`, each after its own. `trail` led to this file.
fn find_includes<'a>(
    file: &'a File,
    libraries: &'a Files,
    trail: &[&str],
    found: &mut Vec<&'a str>,
) -> Result<()> {
    for name in file.includes.iter().map(String::as_str) {
        let longer = [trail, &[name]].concat();
        if trail.contains(&name) {
            return Err(file.problem(&format!("includes go in a circle: {}", longer.join(", "))));
        }
        if !found.contains(&name) {
            let library =
                libraries.get(name).ok_or_else(|| file.problem(&format!("{name} is no library")))?;
            find_includes(library, libraries, &longer, found)?;
            found.push(name);
        }
    }
    Ok(())
}

fn constant(name: &str) -> String {
    name.replace(['/', '-'], "_").to_uppercase()
}

fn lua_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(lua_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "lua") {
            files.push(path);
        }
    }
    Ok(files)
}
