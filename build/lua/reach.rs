//! Finds the statements of its libraries that a script needs.
//!
//! The server runs a script from its first line at every call, so it makes each function anew whether or not anything
//! calls it. For a short script, that would be a large part of its cost.

use std::collections::BTreeSet;

use super::file::{File, Statement};

/// A library's place among those of the script, and a statement's place in that library.
pub type Place = (usize, usize);

/// A statement that only defines something is needed if a needed one mentions that. Any other always is.
pub fn needed(script: &File, libraries: &[&File]) -> BTreeSet<Place> {
    let mut needed = BTreeSet::new();
    let mut unread: Vec<(Option<usize>, &Statement)> = Vec::new();
    let mut definitions = Vec::new();
    unread.extend(script.statements.iter().map(|statement| (None, statement)));
    for (library, file) in libraries.iter().enumerate() {
        for (at, statement) in file.statements.iter().enumerate() {
            if let Some(name) = statement.definition(file.table.as_deref()) {
                definitions.push((name, (library, at)));
            } else {
                needed.insert((library, at));
                unread.push((Some(library), statement));
            }
        }
    }

    while let Some((user, statement)) = unread.pop() {
        let mentions: BTreeSet<_> = statement.mentions().collect();
        definitions.retain(|&(name, (library, at))| {
            let file = libraries[library];
            let is_used = match name.split_once('.') {
                // Whoever has the table itself can reach any of its members.
                Some((table, _)) => mentions.contains(name) || mentions.contains(table),
                None if file.table.is_some() && user != Some(library) => false,
                None => mentions.iter().any(|mention| mention.split('.').next() == Some(name)),
            };
            if is_used {
                needed.insert((library, at));
                unread.push((Some(library), &file.statements[at]));
            }
            !is_used
        });
    }
    needed
}
