//! Checks that a table's file is safe to write over, before a change is made to it.

use crate::Result;
use crate::data::disk::draft::{just_changed, require_writable};
use crate::data::disk::hash::hash_of;
use crate::data::files::file::Origin;
use crate::data::files::watched::MAX_FILE_MIB;
use crate::data::lookup::Data;
use crate::data::tables::source::Source;
use crate::text::explanation::explain;
use std::fs;
use std::path::{Path, PathBuf};

impl Data {
    /// Gives the path of a table's file after following links. A table in memory has none.
    pub(super) fn real_path_of(&self, source: &Source) -> Result<Option<PathBuf>> {
        let store = self.store.borrow();
        let file = &store.files[&source.document.name.to_lowercase()];
        if let Some(unsaved) = &file.unsaved {
            return Ok(unsaved.real_path.clone());
        }
        if file.origin != Origin::Disk {
            return Ok(None);
        }
        Ok(Some(real_path(&source.document.path, &store.paths)?))
    }

    /// Gives the text of a source's file, if it is safe to write over that file.
    pub(super) fn text_to_edit(&self, source: &Source) -> Result<String> {
        let document = &source.document;
        let mut store = self.store.borrow_mut();
        let file = store.files.get_mut(&document.name.to_lowercase()).expect("it was just found");
        if let Some(unsaved) = &file.unsaved {
            return Ok(unsaved.pieces().concat());
        }
        if let Some(problem) = &source.stale {
            let problem = problem.in_full();
            return Err(explain!(
                "would-lose-edit",
                "its file is broken, and saving would lose that edit. Mend {problem}",
                problem
            )
            .into());
        }
        if document.has_unfinished_line {
            return Err(
                explain!("half-written", "the last line of its file is half written").into()
            );
        }
        match file.origin {
            Origin::Sample => Err(sample_is_fixed()),
            Origin::Program => Ok(document.text.as_str().to_owned()),
            Origin::Disk => {
                let text = fs::read_to_string(&document.path)?;
                if file.watched.content_hash != Some(hash_of(&[text.as_bytes()])) {
                    file.watched.invalidate();
                    return Err(just_changed().into());
                }
                require_writable(&document.path)?;
                Ok(text)
            }
        }
    }
}

pub fn sample_is_fixed() -> crate::Error {
    explain!(
        "sample-is-fixed",
        "the built-in sample cannot change. Run once with --write-sample data"
    )
    .into()
}

pub fn check_size(text: &str) -> Result<()> {
    if text.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(explain!(
            "would-be-too-large",
            "its file would be larger than {max_file_mib} MiB",
            max_file_mib = MAX_FILE_MIB
        )
        .into());
    }
    Ok(())
}

/// Follows the links in a path. It refuses a link that leads out of the data folders.
fn real_path(path: &Path, data_paths: &[PathBuf]) -> Result<PathBuf> {
    let target = path.canonicalize()?;
    let mut roots = data_paths.iter().filter_map(|root| root.canonicalize().ok());
    if !roots.any(|root| target.starts_with(root)) {
        return Err(explain!(
            "link-leads-out",
            "its file is a link to somewhere outside the data. Copy the file in"
        )
        .into());
    }
    Ok(target)
}
