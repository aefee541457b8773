//! Copies what a student handed in, so that marking never changes the original.

use super::scratch::{make_writable, remove};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

const MAX_BYTES: u64 = 4 << 30;
/// These folders hold installed programs and packages. A link to one, or in one, stays a link,
/// because Python and Node find their libraries by following it.
const INSTALLED: [&str; 6] = ["node_modules", ".venv", "venv", "env", "bin", ".bin"];

struct Copier<'a> {
    original: PathBuf,
    copy: &'a Path,
    is_skipped: &'a dyn Fn(&Path) -> bool,
    /// The folders that are being copied now. A link back to one of them would never end.
    open_folders: Vec<PathBuf>,
    files: usize,
    bytes: u64,
}

/// Makes `copy` the same as the file or folder `original`, and gives the number of files.
///
/// A file that is already right keeps its date, and every other gets the present one. So cargo
/// compiles again just what differs from the previous student's project.
pub fn mirror(
    original: &Path,
    copy: &Path,
    is_skipped: &dyn Fn(&Path) -> bool,
) -> io::Result<usize> {
    let original = original.canonicalize()?;
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    if copy.parent().unwrap_or(copy).canonicalize()?.starts_with(&original) {
        return Err(io::Error::other("it holds the temporary folder"));
    }
    let open_folders = Vec::new();
    let mut copier = Copier { original, copy, is_skipped, open_folders, files: 0, bytes: 0 };
    copier.anything(&copier.original.clone(), copy)?;
    Ok(copier.files)
}

/// Gives the path of each file inside a folder, from that folder.
pub fn files_inside(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = PathBuf::from(entry?.file_name());
        if folder.join(&name).is_dir() {
            files.extend(files_inside(&folder.join(&name))?.iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    Ok(files)
}

/// Links to installed packages. Windows allows links only in Developer Mode, so it may get a copy.
pub fn link_or_copy(target: &Path, place: &Path) -> io::Result<()> {
    remove(place)?;
    link(target, place).or_else(|_| mirror(target, place, &|_| false).map(drop))
}

impl Copier<'_> {
    fn anything(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if to.is_symlink() || to.is_dir() != from.is_dir() || from.is_symlink() {
            remove(to)?;
        }
        if from.is_symlink() {
            self.link(from, to)
        } else if from.is_dir() {
            self.folder(from, to)
        } else if from.is_file() {
            self.file(from, to)
        } else {
            Ok(())
        }
    }

    fn folder(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let mut names = Vec::new();
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            if entry.file_name() != ".git" && !(self.is_skipped)(&entry.path()) {
                names.push(entry.file_name());
            }
        }
        names.sort();
        fs::create_dir_all(to)?;
        make_writable(to)?;
        for entry in fs::read_dir(to)? {
            let entry = entry?;
            if names.binary_search(&entry.file_name()).is_err() {
                remove(&entry.path())?;
            }
        }
        self.open_folders.push(from.to_owned());
        for name in names {
            self.anything(&from.join(&name), &to.join(&name))?;
        }
        self.open_folders.pop();
        Ok(())
    }

    fn file(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.files += 1;
        self.bytes += from.metadata()?.len();
        if self.bytes > MAX_BYTES {
            return Err(io::Error::other("> 4 GiB"));
        }
        if is_same_file(from, to) {
            return Ok(());
        }
        remove(to)?;
        fs::copy(from, to)?;
        make_writable(to)?;
        fs::File::options().write(true).open(to)?.set_modified(SystemTime::now())
    }

    fn link(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        // A link that leads nowhere, or to a folder above itself, is left out.
        let Ok(target) = from.canonicalize() else { return Ok(()) };
        if self.open_folders.iter().any(|folder| folder.starts_with(&target)) {
            return Ok(());
        }
        let mut last_two_names = from.iter().rev().take(2);
        let is_installed = last_two_names.any(|name| INSTALLED.iter().any(|each| name == *each));
        let has_linked = match target.strip_prefix(&self.original) {
            Ok(inside) => link(&self.copy.join(inside), to).is_ok(),
            Err(_) => is_installed && link(&target, to).is_ok(),
        };
        // A link that we did not keep could lead to the student's real data, so we copy what it leads to.
        if has_linked { Ok(()) } else { self.anything(&target, to) }
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let facts = |path: &Path| path.metadata().map(|found| (found.len(), found.permissions())).ok();
    facts(one) == facts(other) && fs::read(one).ok() == fs::read(other).ok()
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(windows)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_file() { symlink_file(target, place) } else { symlink_dir(target, place) }
}
