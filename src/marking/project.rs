//! Makes the copy of a handed-in project that is marked, so that the original stays as it was.

use super::host_settings::launch_in;
use crate::security::random::unguessable_id;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::words::{Words, words};
use crate::verify::Launch;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

const MAX_BYTES: u64 = 4 << 30;

/// A temporary folder, which goes when this is dropped.
pub struct Scratch(pub PathBuf);

pub struct Project {
    pub launch: Launch,
    /// The copy of the student's folder.
    pub folder: PathBuf,
    pub files: usize,
    _scratch: Scratch,
}

struct Copying<'a> {
    original: &'a Path,
    copy: &'a Path,
    skipped: &'a [&'a str],
    files: usize,
    bytes: u64,
}

impl Scratch {
    pub fn new() -> Self {
        Self(std::env::temp_dir().join(format!("mcp-aula-{}", unguessable_id())))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Project {
    /// `command` starts a server whose folder does not say how. `builds` is where cargo builds.
    pub fn copy_of(handed_in: &Path, command: &[OsString], builds: &Path) -> Result<Self, Words> {
        let cannot_copy = |error: io::Error| {
            words!(
                "The folder cannot be copied: {error}.",
                "No se puede copiar la carpeta: {error}."
            )
        };
        let (original, scratch) = (inside_wrappers(handed_in, command), Scratch::new());
        let folder = scratch.0.join(original.file_name().unwrap_or_default());
        let mut launch = launch_in(&original, &folder).or_else(|why| match command {
            [] => Err(why.and(words!(
                "Correct that, or give a command after --.",
                "Corrígelo, o da una orden después de --."
            ))),
            _ => Ok(Launch { folder: Some(folder.clone()), ..Launch::of(command) }),
        })?;
        launch.variables.insert(0, (TOKEN_VARIABLE.into(), None));
        // With one build folder for the class, cargo compiles each dependency once.
        let is_cargo = Path::new(&launch.words[0]).file_stem().is_some_and(|name| name == "cargo");
        launch.variables.push(("CARGO_TARGET_DIR".into(), is_cargo.then(|| builds.into())));

        let skipped: &[&str] = if is_cargo { &[".git", "target"] } else { &[".git"] };
        let whole = original.canonicalize().map_err(cannot_copy)?;
        let mut copying = Copying { original: &whole, copy: &folder, skipped, files: 0, bytes: 0 };
        copying.folder(&whole, &folder).map_err(cannot_copy)?;
        let files = copying.files;
        // Node also looks for packages in the folders above the project.
        if let Some(packages) = whole
            .ancestors()
            .skip(1)
            .map(|above| above.join("node_modules"))
            .find(|path| path.is_dir())
        {
            let _ = link(&packages, &scratch.0.join("node_modules"));
        }

        // A relative path to a program is the student's, or else the teacher's.
        let program = PathBuf::from(&launch.words[0]);
        if program.components().count() > 1 {
            let places = [
                launch.folder.as_ref().map(|folder| folder.join(&program)),
                std::path::absolute(&program).ok(),
            ];
            launch.words[0] =
                places.into_iter().flatten().find(|path| path.is_file()).unwrap_or(program).into();
        }
        Ok(Self { launch, folder, files, _scratch: scratch })
    }
}

/// Unzipping often leaves a project inside a folder that holds nothing else.
fn inside_wrappers(folder: &Path, command: &[OsString]) -> PathBuf {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_junk = |name: OsString| name == "__MACOSX" || name == ".DS_Store" || name == ".git";
    match &entries.filter(|entry| !is_junk(entry.file_name())).collect::<Vec<_>>()[..] {
        [only]
            if only.file_type().is_ok_and(|kind| kind.is_dir())
                && !only.file_name().to_string_lossy().starts_with('.')
                && !command
                    .iter()
                    .any(|word| Path::new(word).is_relative() && folder.join(word).exists()) =>
        {
            inside_wrappers(&only.path(), command)
        }
        _ => folder.to_owned(),
    }
}

impl Copying<'_> {
    fn folder(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (path, place, kind) =
                (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            if from == self.original && self.skipped.iter().any(|name| entry.file_name() == *name) {
                continue;
            } else if kind.is_dir() {
                self.folder(&path, &place)?;
            } else if kind.is_file() {
                self.file(&path, &place)?;
            } else if let Some(target) = path.canonicalize().ok().filter(|_| kind.is_symlink()) {
                // A link stays a link, since Python finds its own library by following one. But a
                // link to data outside the project is copied, so that the server cannot change that.
                match target.strip_prefix(self.original) {
                    Ok(inside) => link(&self.copy.join(inside), &place)?,
                    Err(_)
                        if target.is_file()
                            && target.extension().is_some_and(|ending| {
                                ending.to_string_lossy().chars().all(char::is_alphabetic)
                            }) =>
                    {
                        self.file(&target, &place)?
                    }
                    Err(_) => link(&target, &place)?,
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        (self.files, self.bytes) = (self.files + 1, self.bytes + from.metadata()?.len());
        if self.bytes > MAX_BYTES {
            return Err(io::Error::other("> 4 GiB"));
        }
        fs::copy(from, to)?;
        // With an old date, cargo could take the previous student's build for this one's.
        let _ = fs::File::options()
            .append(true)
            .open(to)
            .and_then(|file| file.set_modified(SystemTime::now()));
        Ok(())
    }
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(windows)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, place) } else { symlink_file(target, place) }
}
