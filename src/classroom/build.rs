//! Cargo runs this before it compiles the library. It lists the server's own files, so that they are
//! built into the program and `--new` can copy them to a student's crate.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut paths = vec!["Cargo.toml".to_owned()];
    add_files("src", &mut paths)?;
    // Students edit `main.rs`. It is no part of the library, which then need not be compiled again.
    paths.retain(|path| path != "src/main.rs" && !path.starts_with("src/classroom/"));
    // A crate that depends on this one by its URL may have no lock file here.
    if Path::new("Cargo.lock").exists() {
        paths.push("Cargo.lock".to_owned());
    }
    paths.sort();
    let mut list = "&[\n".to_owned();
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
        list += &format!(
            "({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
        );
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("source.rs"), list + "]")
}

fn add_files(folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if Path::new(&path).is_dir() {
            add_files(&path, paths)?;
        } else if !name.starts_with(['.', '#']) && !name.ends_with('~') {
            paths.push(path);
        }
    }
    Ok(())
}
