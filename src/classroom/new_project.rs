//! `--new`: makes a crate of the student's own, from the files in `starter/`.
//!
//! mcp-aula is on no registry, so the crate gets a copy of the server's source. It then builds
//! anywhere. The copy leaves out the classroom's tools.

use crate::data::write_new_files;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::words::{Language, Words};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// The path and the bytes of each file of the library, as `build.rs` has listed them.
const SOURCE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/source.rs"));
/// The folder from which this program was built. It may be gone.
const CLONE: &str = env!("CARGO_MANIFEST_DIR");

pub fn write(folder: &Path, language: Language) -> io::Result<()> {
    let whole = without_dots(&std::path::absolute(folder)?);
    if whole.starts_with(CLONE) {
        return Err(io::Error::other("it is inside mcp-aula. Put it outside, as in ../my-library"));
    }
    let (library_manifest, dependencies) = library_manifest();
    // With our own versions, the crate needs only what `make run` has already downloaded.
    let lock = lock_for(&dependencies);
    let name = crate_name(&whole, &lock);
    let start = json!({ "command": "cargo", "args": ["run", "--quiet", "--", "--stdio"] });
    let mut in_vs_code = start.clone();
    in_vs_code["cwd"] = json!("${workspaceFolder}");
    let readme = Words(
        include_str!("starter/README.md").into(),
        include_str!("starter/README.es.md").into(),
    );
    let own_lock = format!(
        "[[package]]\nname = \"{name}\"\nversion = \"0.1.0\"\ndependencies = [\"mcp-aula\", \"serde\"]\n"
    );
    let mut attributes = "mcp-aula/** linguist-vendored\n".to_owned();
    let has_vendor = Path::new(CLONE).join("vendor").is_dir();
    if has_vendor {
        attributes +=
            "# Cargo checks these files byte for byte.\nvendor/** -text linguist-vendored\n";
    }
    let texts = [
        (".gitattributes", attributes),
        (".rustfmt.toml", "use_small_heuristics = \"Max\"\n".to_owned()),
        ("Cargo.toml", manifest(&name)),
        ("Cargo.lock", format!("{lock}{own_lock}")),
        ("README.md", language.pick(readme).replace("{name}", &name)),
        ("assignment.json", include_str!("starter/assignment.json").to_owned()),
        ("start/data/books.json", include_str!("starter/books.json").to_owned()),
        ("start/data/loans.json", "[]\n".to_owned()),
        ("src/main.rs", include_str!("starter/main.rs").to_owned()),
        ("data/books.json", include_str!("starter/books.json").to_owned()),
        ("data/loans.json", "[]\n".to_owned()),
        (".gitignore", "/target\n.mcp-aula.lock\n.saving-*\n".to_owned()),
        (".vscode/mcp.json", format!("{:#}\n", json!({ "servers": { &name: in_vs_code } }))),
        (".mcp.json", format!("{:#}\n", json!({ "mcpServers": { &name: start } }))),
        ("mcp-aula/Cargo.toml", library_manifest),
        ("mcp-aula/Cargo.lock", lock),
    ];
    let mut files: Vec<_> =
        texts.into_iter().map(|(path, text)| (path.to_owned(), text.into_bytes())).collect();
    for (path, bytes) in SOURCE.iter().filter(|(path, _)| path.starts_with("src/")) {
        files.push((format!("mcp-aula/{path}"), bytes.to_vec()));
    }
    // A classroom with no network keeps the dependencies in the clone, and the crate needs them too.
    if has_vendor {
        add_folder("vendor", &mut files)?;
        let settings =
            "[source]\ncrates-io.replace-with = \"vendored\"\nvendored.directory = \"vendor\"\n";
        files.push((".cargo/config.toml".to_owned(), settings.into()));
    }
    write_new_files(&whole, &files.iter().map(|(path, bytes)| (&**path, bytes)).collect::<Vec<_>>())
}

fn manifest(name: &str) -> String {
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2024"

[dependencies]
mcp-aula = {{ path = "mcp-aula" }}
serde = {{ version = "1", features = ["derive"] }}

# These make the first build quicker. A panic still names its file and line.
# To use a debugger, set `debug = true`.
[profile.dev]
codegen-units = 16
debug = false

[profile.dev.package."*"]
debug-assertions = false
incremental = false

# This makes the crate stand alone, even inside another crate's folder.
[workspace]
exclude = ["mcp-aula"]
"#
    )
}

fn source_text(wanted: &str) -> String {
    let found = SOURCE.iter().find(|(path, _)| *path == wanted);
    String::from_utf8_lossy(found.map_or(&[][..], |(_, bytes)| bytes)).replace("\r\n", "\n")
}

/// Gives our manifest without its tests, examples and build script, and the names of its dependencies.
fn library_manifest() -> (String, Vec<String>) {
    let mut manifest = String::new();
    let mut dependencies = Vec::new();
    let mut section = "";
    let whole = source_text("Cargo.toml");
    for line in whole.lines() {
        if line.starts_with('#') || line.starts_with("readme") || line.starts_with("build") {
            continue;
        }
        if line.starts_with('[') {
            section = line;
        }
        // In a package, cargo has given each dependency a section of its own.
        let name = match section {
            "[dependencies]" => line.split_once(" =").map(|(name, _)| name),
            _ => line.strip_prefix("[dependencies.").map(|name| name.trim_end_matches(']')),
        };
        dependencies.extend(name.map(str::to_owned));
        if ["[package]", "[lib]"].contains(&section) || section.starts_with("[dependencies") {
            manifest.extend([line, "\n"]);
        }
    }
    // The source names the feature `classroom`, which this copy does not have.
    manifest += "[lints.rust]\nunexpected_cfgs = \"allow\"\n";
    (manifest, dependencies)
}

/// Gives our lock file without the packages that only our tests need, or `--locked` would refuse it.
fn lock_for(dependencies: &[String]) -> String {
    let lock = source_text("Cargo.lock");
    let packages: Vec<_> = lock.split("[[package]]\n").skip(1).collect();
    let mut wanted = dependencies.to_vec();
    let mut kept = BTreeSet::new();
    while let Some(dependency) = wanted.pop() {
        // A dependency is a name, with a version after it if two packages have that name.
        let (name, version) = dependency.split_once(' ').unwrap_or((&dependency, ""));
        let start = format!("name = \"{name}\"\nversion = \"{version}");
        if let Some(package) = packages.iter().find(|package| package.starts_with(&start))
            && kept.insert(package.trim_end())
        {
            let items = package.lines().filter_map(|line| line.strip_prefix(" \""));
            wanted.extend(items.map(|item| item.trim_end_matches("\",").to_owned()));
        }
    }
    let ours = format!(
        "name = \"mcp-aula\"\nversion = \"{}\"\ndependencies = {dependencies:?}",
        crate::VERSION
    );
    let blocks =
        kept.into_iter().chain([&*ours]).map(|package| format!("[[package]]\n{package}\n\n"));
    format!("version = 4\n\n{}", blocks.collect::<String>())
}

fn add_folder(folder: &str, files: &mut Vec<(String, Vec<u8>)>) -> io::Result<()> {
    for entry in fs::read_dir(Path::new(CLONE).join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            add_folder(&path, files)?;
        } else {
            files.push((path, fs::read(entry.path())?));
        }
    }
    Ok(())
}

/// Turns the folder's name into one that cargo accepts, and that no dependency has.
fn crate_name(folder: &Path, lock: &str) -> String {
    let given = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = without_case_or_accents(given)
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let is_taken = lock.contains(&format!("name = \"{name}\""))
        || ["build", "deps", "examples", "incremental", "test"].contains(&&*name);
    if is_taken || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        format!("my-{name}")
    } else {
        name
    }
}

/// Resolves each `..`, so that the path ends in the folder's own name.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
