//! The sample data that is built into the program.
//!
//! These files are a copy of the `data` folder, so that a student can edit, move or delete
//! anything there without breaking the build. CI checks that the two agree.

use super::catalog;
use super::file::Origin;
use super::store::Store;
use super::watched::Watched;
use std::fs;
use std::io;
use std::path::Path;

const CATALOG: &str = include_str!("sample/_catalog.json");
const SERVED: [(&str, &str); 2] = [
    ("customers.json", include_str!("sample/customers.json")),
    ("products.json", include_str!("sample/products.json")),
];
const EXTENSION: (&str, &str) =
    ("extensions/orders.json", include_str!("sample/extensions/orders.json"));

pub fn load_into(store: &mut Store) {
    let mut titles = Watched::new(catalog::FILE_NAME.into());
    titles.accept(catalog::parse(&titles.path, CATALOG.into()));
    store.catalogs.0.push(titles);
    for (name, text) in SERVED {
        store.keep_in_memory(Path::new(name), text, Origin::Sample);
    }
}

pub fn write_sample(folder: &Path) -> io::Result<()> {
    write_new_files(folder, &[SERVED[0], SERVED[1], EXTENSION, (catalog::FILE_NAME, CATALOG)])
}

/// Writes files to a folder that is new or empty, so that nothing is overwritten.
pub fn write_new_files(folder: &Path, files: &[(&str, impl AsRef<[u8]>)]) -> io::Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other("it already holds files. Name a new folder"));
    }
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}
