//! The invariants of docs/architecture.md that the text of the source can show.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Graph = BTreeMap<String, BTreeSet<String>>;

/// The text of each module, without its tests and comments, under a name such as `data::lookup`.
fn modules(folder: &Path, prefix: &str, found: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_stem().unwrap().to_str().unwrap());
        if path.is_dir() {
            modules(&path, &format!("{name}::"), found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().lines();
            let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            found.insert(name, code.join("\n"));
        }
    }
}

fn source() -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut found);
    found
}

/// The files that a file imports from. A name that a `mod.rs` passes on counts as its own file's.
fn imports(name: &str, source: &BTreeMap<String, String>) -> BTreeSet<String> {
    let folder = name.rsplit_once("::").map_or("", |(folder, _)| folder);
    let mut files = BTreeSet::new();
    for statement in source[name].split("\nuse ").skip(1) {
        let path =
            statement.split(';').next().unwrap().replace("super::", &format!("crate::{folder}::"));
        let Some(path) = path.strip_prefix("crate::") else { continue };
        let (start, items) = path.split_once("::{").or(path.rsplit_once("::")).unwrap_or_default();
        for item in items.split([',', '}']).map(str::trim) {
            let is_item = |word: &str| word == item && !item.is_empty();
            let passed_on = source.get(&format!("{start}::mod")).and_then(|text| {
                let mut exports =
                    text.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap());
                let export =
                    exports.find(|export| export.split([':', '{', '}', ',', ' ']).any(is_item))?;
                Some(format!("{start}::{}", export.rsplit_once("::")?.0))
            });
            let candidates = [Some(format!("{start}::{item}")), Some(start.to_owned()), passed_on];
            files.extend(candidates.into_iter().flatten().find(|file| source.contains_key(file)));
        }
    }
    files
}

/// Takes away whatever imports nothing that is left, until only the cycles remain.
fn cycles(mut graph: Graph) -> Vec<String> {
    while let Some(leaf) = graph
        .keys()
        .find(|name| graph[*name].iter().all(|other| other == *name || !graph.contains_key(other)))
    {
        graph.remove(&leaf.clone());
    }
    graph.into_keys().collect()
}

#[test]
fn no_files_and_no_folders_import_each_other_in_a_cycle() {
    let source = source();
    let files: BTreeMap<_, _> =
        source.keys().map(|name| (name.clone(), imports(name, &source))).collect();
    assert!(
        files["mcp::dispatch"].contains("protocol::json_rpc")
            && files["api::call"].contains("data::lookup")
    );
    let (top, inner) = (folders_at(1, &files), folders_at(2, &files));
    assert!(!top["data"].contains("mcp") && !top["mcp"].contains("transport"));
    assert!(top["sockets"].is_subset(&["sockets".to_owned(), "text".to_owned()].into()));
    assert!(inner["data::save"].contains("data::json"));
    for graph in [files, top, inner] {
        assert_eq!(cycles(graph), Vec::<String>::new());
    }
}

/// The imports between the folders at one depth. A file above that depth is left out.
fn folders_at(depth: usize, files: &Graph) -> Graph {
    let folder = |name: &String| name.split("::").take(depth).collect::<Vec<_>>().join("::");
    let mut folders = Graph::new();
    for (name, imported) in files.iter().filter(|(name, _)| name.split("::").count() > depth) {
        folders.entry(folder(name)).or_default().extend(imported.iter().map(folder));
    }
    folders
}

/// The page explains an error by its code, and fills the Spanish with the values that come with it.
#[test]
fn every_explanation_has_its_spanish_with_the_same_values() {
    let names_in = |text: &str| -> BTreeSet<String> {
        let names = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        names.filter(is_name).map(str::to_owned).collect()
    };
    let script = concat!(
        include_str!("../../src/explorer/page/explanations.js"),
        include_str!("../../src/builtin/chart/notes.js"),
    );
    let mut spanish = BTreeMap::new();
    for entry in script.replace(":\n    ", ": ").lines().filter_map(|line| line.split_once(": ")) {
        spanish.insert(entry.0.trim().trim_matches('"').to_owned(), names_in(entry.1));
    }
    let mut codes = BTreeSet::new();
    for text in source().values() {
        for call in text.split("explain!(").skip(1) {
            let Some(call) = call.trim_start().strip_prefix('"') else { continue };
            let (code, rest) = call.split_once('"').unwrap();
            let english = rest.split("\",").next().unwrap();
            let used = spanish.get(code).unwrap_or_else(|| panic!("{code} has no Spanish"));
            assert!(used.is_subset(&names_in(english)), "{code} has no value for one of {used:?}");
            codes.insert(code.to_owned());
        }
    }
    assert_eq!(codes, spanish.into_keys().collect());
}

#[test]
fn only_the_terminal_and_the_authenticator_see_every_table() {
    let users = source().into_iter().filter(|(_, code)| code.contains("for_owner()"));
    assert_eq!(
        users.map(|(name, _)| name).collect::<Vec<_>>(),
        ["cli::start", "data::database", "mcp::server_access"]
    );
}

#[test]
fn only_the_entry_point_imports_the_classroom() {
    let mut users = source();
    users.retain(|name, code| !name.starts_with("classroom::") && code.contains("classroom::"));
    assert_eq!(users.into_keys().collect::<Vec<_>>(), ["entry"]);
}
