//! The methods of [`Server`] that say where its data comes from.

use super::server::Server;
use serde::Serialize;
use std::path::PathBuf;

impl Server {
    /// Serves this folder or file, unless the command line names others. Call it again for more.
    pub fn data_from(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.data_paths.get_or_insert_default().push(path.into());
        self
    }

    /// Serves this folder of your crate, wherever the crate has been moved and whatever folder a host
    /// starts it in. If the built program has been copied out of the crate, the folder must be beside
    /// it. In all else it is like [`data_from`](Self::data_from).
    pub fn data_from_crate(&mut self, path: &str) -> &mut Self {
        let program = std::env::current_exe().unwrap_or_default();
        let name =
            format!("name = \"{}\"", program.file_stem().unwrap_or_default().to_string_lossy());
        let is_ours = |folder: &PathBuf| {
            std::fs::read_to_string(folder.join("Cargo.toml"))
                .is_ok_and(|text| text.contains(&name))
        };
        // `cargo run` names the crate's folder. Otherwise the program is in `target`, inside it.
        let named = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let mut folders = named.into_iter().chain(program.ancestors().map(PathBuf::from));
        if let Some(folder) = folders.find(is_ours) {
            return self.data_from(folder.join(path));
        }
        let beside_program = program.with_file_name("").join(path);
        self.data_from(if beside_program.exists() { beside_program } else { path.into() })
    }

    /// Serves no files, unless the command line names some: not `./data`, and not the sample.
    pub fn no_data(&mut self) -> &mut Self {
        self.data_paths = Some(Vec::new());
        self
    }

    /// Adds a table that exists only in memory, which is useful in a test. It replaces a file with
    /// the same name, and the server then loads no default data.
    ///
    /// # Panics
    ///
    /// If serde cannot write the records as JSON.
    pub fn table(&mut self, name: &str, records: impl Serialize) -> &mut Self {
        let json = serde_json::to_string_pretty(&records).expect("a table must be JSON");
        self.database.keep_in_memory(name, &json);
        self.data_paths.get_or_insert_default();
        self
    }
}
