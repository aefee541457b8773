//! Turns a submission into a copy whose server can be started.

use super::archive::{archive_stem, unpack};
use super::assignment::Assignment;
use super::class::{Submission, name_of};
use super::copying::{files_inside, link_or_copy, mirror};
use super::scratch::remove;
use super::search::{Plan, ProjectSearch, is_build_output};
use crate::classroom::verify::Launch;
use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::words::{Words, words};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// A zip may hold a zip, to this depth.
const MAX_ARCHIVES_DEEP: usize = 3;
/// A server may write to a file with one of these endings, so it gets a copy of it.
const DATA_ENDINGS: [&str; 8] =
    ["json", "jsonl", "ndjson", "csv", "txt", "db", "sqlite", "sqlite3"];

/// A submission as one folder, with what was found in it.
pub struct Project<'a> {
    top: PathBuf,
    pub search: ProjectSearch,
    submission: &'a Submission,
    assignment: &'a Assignment,
    scratch: &'a Path,
}

/// A copy of a project, with the command that starts its server there.
pub struct ProjectCopy {
    pub launch: Launch,
    pub files: usize,
}

impl<'a> Project<'a> {
    /// `command` is the teacher's. The error says why there is nothing to start.
    pub fn find(
        submission: &'a Submission,
        command: &[String],
        assignment: &'a Assignment,
        scratch: &'a Path,
    ) -> Result<Self, Words> {
        let unpacked = scratch.join("unpacked");
        let mut top = match &submission.parts[..] {
            [(_, folder)] if folder.is_dir() => folder.clone(),
            _ => gather(submission, &unpacked)?,
        };
        let mut search = ProjectSearch::run(&top, command, &assignment.secrets)?;
        // A zip beside a project is only a backup, so none is unpacked once a project is found.
        for _ in 0..MAX_ARCHIVES_DEEP {
            if !search.plans.is_empty() || archives_in(&search).is_empty() {
                break;
            }
            if top != unpacked {
                top = gather(submission, &unpacked)?;
            }
            for archive in archives_in(&ProjectSearch::list(&top)?) {
                unpack(&archive, &archive.with_file_name(name_of(&archive) + "_"))?;
                remove(&archive).map_err(cannot_copy)?;
            }
            search = ProjectSearch::run(&top, command, &assignment.secrets)?;
        }
        if search.plans.is_empty() {
            search.add_plain(command);
        }
        Ok(Self { top, search, submission, assignment, scratch })
    }

    /// Makes a fresh copy, in the folder of the scratch that has this name.
    pub fn copy(&self, plan: &Plan, name: &str) -> Result<ProjectCopy, Words> {
        self.try_to_copy(plan, name).map_err(cannot_copy)
    }

    fn try_to_copy(&self, plan: &Plan, name: &str) -> io::Result<ProjectCopy> {
        let words = &plan.command.words;
        let program = Path::new(&words[0]).file_stem().unwrap_or_default();
        let is_cargo = program == "cargo";
        // All crates take turns in one folder, so that cargo compiles their library once.
        let place = self.scratch.join(if is_cargo { "crate" } else { name });
        let original = if is_cargo { &plan.folder } else { &self.top }.canonicalize()?;
        let folder = place.join("project");
        // A build that was handed in may be older than its source.
        let builds = is_cargo || (program == "dotnet" && words.iter().any(|word| word == "run"));
        let files = mirror(&original, &folder, &|path| builds && is_build_output(path))?;
        self.link_packages(&place)?;

        let paths = Paths { original: &original, copy: &folder, outside: place.join("outside") };
        remove(&paths.outside)?;
        let project = paths.in_copy(&plan.folder).unwrap_or(folder.clone());
        let mut launch = Launch { folder: Some(project.clone()), ..Launch::default() };
        if let Some(cwd) = &plan.command.folder {
            launch.folder = Some(project.join(paths.argument(cwd)?));
        }
        launch.words.push(paths.program(words, launch.folder.as_ref().unwrap_or(&project)));
        for word in &words[1..] {
            launch.words.push(paths.argument(word)?);
        }
        launch.variables = self.environment(plan, &paths)?;
        let target = if is_cargo { Some(self.scratch.join("target").into()) } else { None };
        launch.variables.push(("CARGO_TARGET_DIR".into(), target));
        if let Some(files) = &self.assignment.files {
            lay_files(files, &folder, &project)?;
        }
        Ok(ProjectCopy { launch, files })
    }

    fn environment(
        &self,
        plan: &Plan,
        paths: &Paths,
    ) -> io::Result<Vec<(OsString, Option<OsString>)>> {
        let mut variables = Vec::new();
        for name in self.assignment.secrets.withheld() {
            variables.push((name, None));
        }
        // `cargo run` sets this variable, and a program would use it to find the original's data.
        variables.push(("CARGO_MANIFEST_DIR".into(), None));
        for (name, value) in &plan.command.variables {
            variables.push((name.into(), Some(paths.argument(value)?)));
        }
        // If the assignment has tokens, a student's own would sign in the steps that have none.
        if self.assignment.steps().any(|step| step.token.is_some()) {
            variables.push((TOKEN_VARIABLE.into(), None));
        }
        Ok(variables)
    }

    /// Node also looks for packages in the folders above a project, so the copy must have those.
    fn link_packages(&self, place: &Path) -> io::Result<()> {
        let link = place.join("node_modules");
        for above in self.submission.parts[0].1.ancestors().skip(1) {
            if above.join("node_modules").is_dir() {
                // The whole class has the same folders above it.
                if link.exists() {
                    return Ok(());
                }
                return link_or_copy(&above.join("node_modules"), &link);
            }
        }
        Ok(())
    }
}

impl ProjectCopy {
    /// Copies the running program's data, and gives the command that runs it again on that.
    /// `data` is `None` for the sample that is built in.
    pub fn of_own_program(
        data: Option<Vec<PathBuf>>,
        assignment: &Assignment,
        scratch: &Path,
    ) -> io::Result<Self> {
        let folder = scratch.join("copy").join("project");
        std::fs::create_dir_all(&folder)?;
        let mut launch = Launch::of(&[std::env::current_exe()?.into(), "--stdio".into()]);
        if data.is_none() {
            crate::data::write_sample(&folder.join("data"))?;
        }
        for (index, path) in data.iter().flatten().enumerate() {
            // An assignment's files are laid over `data`.
            let mut copy =
                PathBuf::from(if index == 0 { "data".to_owned() } else { format!("data-{index}") });
            if path.is_file() {
                copy.push(name_of(path));
            }
            mirror(path, &folder.join(&copy), &|_| false)?;
            launch.words.push(copy.into());
        }
        if let Some(files) = &assignment.files {
            lay_files(files, &folder, &folder)?;
        }
        launch.folder = Some(folder);
        launch.variables.push((TOKEN_VARIABLE.into(), None));
        Ok(Self { launch, files: 0 })
    }
}

/// Rewrites each path in a command, so that it names a copy and not the original.
struct Paths<'a> {
    original: &'a Path,
    copy: &'a Path,
    /// Data from outside the project is copied here.
    outside: PathBuf,
}

impl Paths<'_> {
    fn program(&self, words: &[String], folder: &Path) -> OsString {
        let program = Path::new(&words[0]);
        if program.is_absolute() || program.components().count() == 1 {
            return self.in_copy(program).unwrap_or(program.to_owned()).into();
        }
        // An interpreter, such as `.venv/bin/python`, may be the teacher's. A program with nothing
        // to run is the server itself, and must be the student's.
        let has_something_to_run = words[1..].iter().any(|word| !word.starts_with('-'));
        if has_something_to_run && !folder.join(program).is_file() && program.is_file() {
            return std::path::absolute(program).unwrap_or_default().into();
        }
        folder.join(program).into()
    }

    fn argument(&self, word: &str) -> io::Result<OsString> {
        let value_at =
            if word.starts_with('-') { word.find('=').map_or(0, |at| at + 1) } else { 0 };
        let flag = &word[..value_at];
        let path = Path::new(&word[value_at..]);
        let mut whole = OsString::from(flag);
        if let Some(in_copy) = self.in_copy(path) {
            whole.push(in_copy);
        } else if path.is_absolute() && is_data(path) {
            let count = std::fs::read_dir(&self.outside).map_or(0, Iterator::count);
            let copy = self.outside.join(count.to_string()).join(name_of(path));
            mirror(path, &copy, &|_| false)?;
            whole.push(copy);
        } else {
            whole.push(path);
        }
        Ok(whole)
    }

    /// Gives the place in the copy of a whole path into the original. The file need not exist yet.
    fn in_copy(&self, path: &Path) -> Option<PathBuf> {
        if path.is_relative() {
            return None;
        }
        // A link such as `.venv/bin/python` leads out, so the folders above it are tried too.
        for above in path.ancestors() {
            if let Ok(real) = above.canonicalize()
                && let Ok(inside) = real.strip_prefix(self.original)
            {
                let rest = path.strip_prefix(above).ok()?;
                return Some(self.copy.iter().chain(inside).chain(rest).collect());
            }
        }
        None
    }
}

/// Says whether this is a data file, or a folder that has one. Other folders hold programs.
fn is_data(path: &Path) -> bool {
    let is_data_file = |file: &Path| {
        let ending = file.extension().unwrap_or_default().to_ascii_lowercase();
        file.is_file() && DATA_ENDINGS.iter().any(|known| ending == *known)
    };
    let mut entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    let is_packages = path.ends_with("node_modules") || path.ends_with("site-packages");
    is_data_file(path) || (!is_packages && entries.any(|entry| is_data_file(&entry.path())))
}

/// Lays the assignment's files over the project's folder. A student may keep their own `books.json`
/// in another folder of the copy, and that one is replaced too.
fn lay_files(files: &Path, copy: &Path, project: &Path) -> io::Result<()> {
    let paths = files_inside(files)?;
    let own_files = ProjectSearch::list(copy).map_err(io::Error::other)?.files;
    for path in &paths {
        mirror(&files.join(path), &project.join(path), &|_| false)?;
        let name = path.file_name();
        let is_the_only_one = paths.iter().filter(|other| other.file_name() == name).count() == 1;
        for own in &own_files {
            if own.ends_with(path) || (is_the_only_one && own.file_name() == name) {
                mirror(&files.join(path), own, &|_| false)?;
            }
        }
    }
    Ok(())
}

/// Puts all the parts of a submission in one folder.
fn gather(submission: &Submission, folder: &Path) -> Result<PathBuf, Words> {
    remove(folder).map_err(cannot_copy)?;
    for (name, path) in &submission.parts {
        mirror(path, &folder.join(name), &|_| false).map_err(cannot_copy)?;
    }
    Ok(folder.to_owned())
}

fn archives_in(search: &ProjectSearch) -> Vec<PathBuf> {
    search.files.iter().filter(|file| archive_stem(&name_of(file)).is_some()).cloned().collect()
}

pub fn cannot_copy(error: io::Error) -> Words {
    words!("The folder cannot be copied: {error}.", "No se puede copiar la carpeta: {error}.")
}
