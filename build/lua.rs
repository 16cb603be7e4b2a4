//! Turns the Lua files into Rust statics. `src/backend/redis/lua/mod.rs` has the rules that they follow.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, String>;

/// By name, such as `feed/shard`.
type Files = BTreeMap<String, File>;

#[derive(Default)]
struct File {
    path: PathBuf,
    shebang: Option<String>,
    /// A variant of `Effect`.
    effect: Option<&'static str>,
    includes: Vec<String>,
    /// Without indentation and the lines that are comments, which would only add to the WebAssembly module.
    code: String,
}

/// The Rust source for all the Lua under `root`: a static for each library, and a module for each folder's scripts.
pub fn module(root: &Path) -> Result<String> {
    let (mut libraries, mut scripts) = (Files::new(), Files::new());
    for path in lua_files(root).map_err(|error| format!("{}: {error}", root.display()))? {
        let file = File::read(&path).map_err(|problem| format!("{}: {problem}", path.display()))?;
        let inside = path.strip_prefix(root).unwrap_or(&path).with_extension("");
        let mut segments: Vec<_> = inside.iter().map(|segment| segment.to_string_lossy()).collect();
        let is_library = segments.iter().any(|segment| segment == "lib");
        segments.retain(|segment| segment != "lua" && segment != "lib");
        let files = if is_library { &mut libraries } else { &mut scripts };
        if let Some(namesake) = files.insert(segments.join("/"), file) {
            return Err(namesake.problem(&format!("{} has the same name", path.display())));
        }
    }

    let mut rust = String::new();
    for (name, library) in &libraries {
        if library.shebang.is_some() || library.effect.is_some() {
            return Err(library.problem("only a script has a shebang or an effect"));
        }
        rust += &format!("static LIB_{}: &str = {:?};\n", constant(name), library.scoped_code());
    }
    let mut folders = BTreeMap::<_, String>::new();
    for (name, script) in &scripts {
        let (folder, name) =
            name.rsplit_once('/').ok_or_else(|| script.problem("a script belongs in a subject's folder"))?;
        *folders.entry(constant(folder).to_lowercase()).or_default() +=
            &script.declaration(name, &libraries)?;
    }
    for (folder, declarations) in folders {
        rust += &format!("pub mod {folder} {{\nuse super::*;\n{declarations}}}\n");
    }
    Ok(rust)
}

impl File {
    fn read(path: &Path) -> Result<Self> {
        let mut file = Self { path: path.to_owned(), ..Self::default() };
        for line in fs::read_to_string(path).map_err(|error| error.to_string())?.lines().map(str::trim) {
            if line.starts_with("#!") {
                file.shebang = Some(format!("{line}\n"));
            } else if let Some(directive) = line.strip_prefix("-- @") {
                match directive.split_once(' ') {
                    Some(("effect", "once")) => file.effect = Some("Once"),
                    Some(("effect", "repeatable")) => file.effect = Some("Repeatable"),
                    Some(("include", names)) => {
                        file.includes.extend(names.split(',').map(|name| name.trim().to_owned()));
                    }
                    _ => return Err(format!("`{line}` is neither an @include nor a known @effect")),
                }
            } else if line.contains("[[") || line.contains("[=") {
                return Err("long brackets are not supported, since files are read by the line".to_owned());
            } else if !line.is_empty() && !line.starts_with("--") {
                file.code += &format!("{line}\n");
            }
        }
        Ok(file)
    }

    /// A library's code, in which all but the module's table is private. A block costs less than a function would.
    fn scoped_code(&self) -> String {
        let module = self.code.split_once('\n').and_then(|(first, rest)| {
            let table = first.strip_prefix("local ")?.strip_suffix(" = {}")?;
            Some((first, rest.strip_suffix(&format!("\nreturn {table}\n"))?))
        });
        module.map_or_else(|| self.code.clone(), |(first, body)| format!("{first}\ndo\n{body}\nend\n"))
    }

    fn declaration(&self, name: &str, libraries: &Files) -> Result<String> {
        let (Some(shebang), Some(effect)) = (&self.shebang, self.effect) else {
            return Err(self.problem("a script needs `#!lua`, and `-- @effect once` or `repeatable`"));
        };
        let mut included = Vec::new();
        self.gather(libraries, &[], &mut included)?;
        let included: String = included.iter().map(|name| format!("LIB_{}, ", constant(name))).collect();
        let (name, code) = (constant(name), &self.code);
        Ok(format!(
            "pub static {name}: Script = Script::new(Effect::{effect}, &[{shebang:?}, {included}{code:?}]);\n"
        ))
    }

    /// Adds the libraries that this file needs to `included`, each after its own. `trail` led to this file.
    fn gather<'a>(&'a self, libraries: &'a Files, trail: &[&str], included: &mut Vec<&'a str>) -> Result<()> {
        for name in self.includes.iter().map(String::as_str) {
            let longer = [trail, &[name]].concat();
            if trail.contains(&name) {
                return Err(self.problem(&format!("includes go in a circle: {}", longer.join(", "))));
            }
            if !included.contains(&name) {
                let library =
                    libraries.get(name).ok_or_else(|| self.problem(&format!("{name} is no library")))?;
                library.gather(libraries, &longer, included)?;
                included.push(name);
            }
        }
        Ok(())
    }

    fn problem(&self, problem: &str) -> String {
        format!("{}: {problem}", self.path.display())
    }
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
