//! Sorts the entries of a class's folder into one submission for each student.

use super::archive::{archive_stem, unpack};
use crate::text::words::{Words, words};
use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Moodle names an entry `Ana Ruiz_123456_assignsubmission_file`, and may add `_` and a file's name.
const MOODLE_MARK: &str = "_assignsubmission_";
/// A zip ends with the names of its files, so this much of its end shows the last of them.
const END_OF_A_ZIP: u64 = 64 << 10;

#[derive(Default)]
pub struct Submission {
    pub name: String,
    /// Moodle's number for the student.
    pub id: Option<String>,
    /// Each file or folder, with the name that the student gave it.
    pub parts: Vec<(String, PathBuf)>,
}

pub struct Class<'a> {
    pub submissions: BTreeMap<(String, Option<String>), Submission>,
    /// The entries that are nobody's work.
    pub skipped: Vec<String>,
    /// A loose file with this ending, such as `ana.py`, is a student's.
    program_ending: Option<&'a str>,
    /// The assignment's own folder of files, which may lie among the students'.
    starting_files: Option<&'a Path>,
    unpacked: PathBuf,
}

impl<'a> Class<'a> {
    /// `path` is a folder, or an archive of one. Archives of a class are unpacked in `scratch`.
    pub fn read(
        path: &Path,
        program_ending: Option<&'a str>,
        starting_files: Option<&'a Path>,
        scratch: &Path,
    ) -> Result<Self, Words> {
        let mut class = Self {
            submissions: BTreeMap::new(),
            skipped: Vec::new(),
            program_ending,
            starting_files,
            unpacked: scratch.join("class"),
        };
        let whole = std::path::absolute(path).unwrap_or_default();
        if whole.is_file() {
            class.add_archive(&whole)?
        } else {
            class.add_folder(&whole)?
        }
        if class.submissions.is_empty() {
            let shown = path.display();
            return Err(words!(
                "{shown} holds no student's work. Put each project in a folder or a zip with the student's name.",
                "{shown} no contiene el trabajo de ningún estudiante. Pon cada proyecto en una carpeta o un zip con su nombre."
            ));
        }
        Ok(class)
    }

    fn add_archive(&mut self, archive: &Path) -> Result<(), Words> {
        let mut folder = self.unpacked.join(archive.file_name().unwrap_or_default());
        unpack(archive, &folder)?;
        // Zipping a folder puts that folder inside the zip.
        if let [only] = &entries_of(&folder)?[..]
            && only.is_dir()
            && !name_of(only).contains(MOODLE_MARK)
        {
            folder = only.clone();
        }
        self.add_folder(&folder)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Words> {
        for path in entries_of(folder)? {
            let entry = name_of(&path);
            let is_ours = path.canonicalize().ok().as_deref() == self.starting_files;
            if let Some((student, rest)) = entry.split_once(MOODLE_MARK) {
                let (name, id) = student.rsplit_once('_').unwrap_or((student, ""));
                let file = rest.split_once('_').map_or("", |(_, file)| file);
                self.add(name, Some(id), if file.is_empty() { rest } else { file }, &path);
            } else if entry.starts_with('.') || entry == "node_modules" || is_ours {
                self.skipped.push(entry);
            } else if path.is_dir() {
                self.add(&entry, None, &entry, &path);
            } else if archive_stem(&entry).is_some() && is_from_moodle(&path) {
                self.add_archive(&path)?;
            } else if let Some((name, file)) = entry.split_once(" - ") {
                self.add(name, None, file, &path);
            } else if let Some(name) = archive_stem(&entry) {
                self.add(name, None, &entry, &path);
            } else if let Some((name, ending)) = entry.rsplit_once('.')
                && Some(ending) == self.program_ending
            {
                self.add(name, None, &entry, &path);
            } else {
                self.skipped.push(entry);
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, id: Option<&str>, part: &str, path: &Path) {
        let id = id.map(str::to_owned);
        let submission = self.submissions.entry((name.to_owned(), id.clone())).or_default();
        submission.name = name.to_owned();
        submission.id = id;
        // A part's name becomes a path in the copy, so it must be new, and must not be `..`.
        let is_taken = submission.parts.iter().any(|(other, _)| other == part);
        let part = if is_taken || part.trim_matches('.').is_empty() {
            format!("{}-{part}", submission.parts.len())
        } else {
            part.to_owned()
        };
        submission.parts.push((part, path.to_owned()));
    }
}

impl Submission {
    /// Gives the submission of `--project`, which is one folder or archive.
    pub fn of(path: &Path) -> Result<Self, Words> {
        let whole = path.canonicalize().map_err(|error| cannot_read(path, &error))?;
        let name = name_of(&whole);
        Ok(Self { parts: vec![(name.clone(), whole)], name, id: None })
    }
}

/// Lists a folder in order, without what macOS and Windows add by themselves.
pub fn entries_of(folder: &Path) -> Result<Vec<PathBuf>, Words> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))?.flatten() {
        let name = name_of(&entry.path());
        let is_junk = ["__MACOSX", ".DS_Store", "desktop.ini", "Thumbs.db"].contains(&&*name);
        if !is_junk && !name.starts_with("._") {
            entries.push(entry.path());
        }
    }
    entries.sort();
    Ok(entries)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_from_moodle(zip: &Path) -> bool {
    let mut end = Vec::new();
    let _ = fs::File::open(zip).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_OF_A_ZIP)))?;
        file.read_to_end(&mut end)
    });
    String::from_utf8_lossy(&end).contains(MOODLE_MARK)
}

fn cannot_read(path: &Path, error: &std::io::Error) -> Words {
    let shown = path.display();
    words!(
        "Cannot read the folder {shown}: {error}.",
        "No se puede leer la carpeta {shown}: {error}."
    )
}
