//! `--new`: makes a crate of the student's own, from the files in `starter/`.

use crate::data::write_new_files;
use crate::text::fold_accents::without_case_or_accents;
use serde_json::json;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The folder from which this program was built. The new crate depends on the source there.
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

pub fn write(folder: &Path) -> io::Result<()> {
    let source = Path::new(SOURCE);
    // With our own versions, the crate needs only what `make run` has already downloaded.
    let lock = std::fs::read_to_string(source.join("Cargo.lock")).map_err(|_| {
        io::Error::other("this needs the source of mcp-aula. Run cargo run -- --new in a clone")
    })?;
    let whole = without_dots(&std::path::absolute(folder)?);
    if whole.starts_with(source) {
        return Err(io::Error::other("it is inside mcp-aula. Put it outside, as in ../my-library"));
    }
    let name = crate_name(&whole, &lock);
    let program =
        whole.join("target").join("debug").join(name.clone() + std::env::consts::EXE_SUFFIX);
    let start = json!({ &name: { "command": program, "args": ["--stdio"] } });
    let mut files = vec![
        ("Cargo.toml", manifest(&name)),
        (
            "Cargo.lock",
            format!(
                "{lock}\n[[package]]\nname = \"{name}\"\nversion = \"0.1.0\"\ndependencies = [\"mcp-aula\", \"serde\"]\n"
            ),
        ),
        ("src/main.rs", include_str!("starter/main.rs").to_owned()),
        ("data/books.json", include_str!("starter/books.json").to_owned()),
        ("data/loans.json", "[]\n".to_owned()),
        (".gitignore", "/target\n.mcp-aula.lock\n.saving-*\n".to_owned()),
        (".vscode/mcp.json", format!("{:#}\n", json!({ "servers": start }))),
        (".mcp.json", format!("{:#}\n", json!({ "mcpServers": start }))),
    ];
    if source.join("vendor").is_dir() {
        let vendor = json!(source.join("vendor"));
        let settings = format!(
            "[source]\ncrates-io.replace-with = \"vendored\"\nvendored.directory = {vendor}\n"
        );
        files.push((".cargo/config.toml", settings));
    }
    write_new_files(&whole, &files)
}

fn manifest(name: &str) -> String {
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2024"

[dependencies]
mcp-aula = {{ path = {} }}
serde = {{ version = "1", features = ["derive"] }}

[profile.dev]
debug = "line-tables-only"

# This makes the crate stand alone, even inside another crate's folder.
[workspace]
"#,
        json!(SOURCE)
    )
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

/// Resolves each `..`, so that a host's settings do not depend on the folder that we were run in.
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
