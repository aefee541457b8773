//! Finds the project in what a student handed in, and the ways in which its server may start.

use super::class::{entries_of, name_of};
use super::host_command::HostCommand;
use super::host_settings::{HostSettings, SETTINGS_FILES};
use super::secrets::Secrets;
use crate::client::Url;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use std::fs;
use std::path::{Path, PathBuf};

const MAX_DEPTH: usize = 8;
/// A command that names no file, such as `npm start`, runs in the folder that has one of these.
const MANIFESTS: [&str; 7] = [
    "Cargo.toml",
    ".csproj",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
];

/// One way to start a server.
#[derive(Clone)]
pub struct Plan {
    /// The project's folder, in the original.
    pub folder: PathBuf,
    pub command: HostCommand,
    /// What the teacher is told, if the server is started in this way.
    pub note: Option<Words>,
}

#[derive(Default)]
pub struct ProjectSearch {
    /// The ways to try, in order.
    pub plans: Vec<Plan>,
    pub urls: Vec<Url>,
    /// Why the other ways to start the server cannot be used.
    pub problems: Vec<Words>,
    top: PathBuf,
    pub files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl ProjectSearch {
    /// `command` is the teacher's, and may be empty. The error says that two folders could be the
    /// project.
    pub fn run(top: &Path, command: &[String], secrets: &Secrets) -> Result<Self, Words> {
        let mut search = Self::list(top)?;
        let mut from_another_machine = Vec::new();
        if let Some(folder) = search.only_folder(has_settings)? {
            let settings = HostSettings::read(&folder, secrets);
            search.urls = settings.urls;
            search.problems = settings.problems;
            for command in settings.commands {
                if let Some(path) = command.missing_path() {
                    search.problems.push(words!(
                        "Its settings name {path}, which is not on this machine.",
                        "Su configuración nombra {path}, que no está en esta máquina."
                    ));
                } else {
                    search.plans.push(Plan {
                        folder: folder.clone(),
                        command: command.clone(),
                        note: None,
                    });
                }
                from_another_machine
                    .extend(command.moved_to(&folder).map(|moved| (folder.clone(), moved)));
            }
        }
        // The teacher's command may fit two folders. That is an error only if the student's own
        // settings gave no way to start the server.
        if let Err(problem) = search.add_teachers(command) {
            if search.plans.is_empty() && from_another_machine.is_empty() {
                return Err(problem);
            }
            search.problems.push(problem);
        }
        for (folder, command) in from_another_machine {
            search.add(&folder, command);
        }
        if let Err(problem) = search.add_usual().and_then(|()| search.add_renamed(command)) {
            search.problems.push(problem);
        }
        Ok(search)
    }

    /// Lists the student's own files and folders, without installed packages and builds.
    pub fn list(top: &Path) -> Result<Self, Words> {
        let mut search = Self { top: top.to_owned(), ..Self::default() };
        search.walk(top, 0)?;
        Ok(search)
    }

    /// As a last resort, a command that names no file runs in the innermost folder that holds all
    /// the student's files.
    pub fn add_plain(&mut self, command: &[String]) {
        if command.is_empty() || named_file(command).is_some() {
            return;
        }
        let mut folder = self.top.clone();
        while let Ok([only]) = entries_of(&folder).as_deref()
            && self.folders.contains(only)
            && !command
                .iter()
                .any(|word| Path::new(word).is_relative() && folder.join(word).exists())
        {
            folder = only.clone();
        }
        self.add_command(&folder, command);
    }

    fn walk(&mut self, folder: &Path, depth: usize) -> Result<(), Words> {
        self.folders.push(folder.to_owned());
        for path in entries_of(folder)? {
            let name = name_of(&path);
            if path.is_file() {
                self.files.push(path);
            } else if path.is_dir()
                && !path.is_symlink()
                && depth < MAX_DEPTH
                && !name.starts_with('.')
                && name != "node_modules"
                && !path.join("pyvenv.cfg").exists()
                && !is_build_output(&path)
            {
                self.walk(&path, depth + 1)?;
            }
        }
        Ok(())
    }

    fn add_teachers(&mut self, command: &[String]) -> Result<(), Words> {
        let folder = match named_file(command) {
            _ if command.is_empty() => None,
            Some(file) => self.only_folder(|folder| folder.join(file).is_file())?,
            None => self.only_folder(has_manifest)?.or(self.only_folder(has_settings)?),
        };
        if let Some(folder) = folder {
            self.add_command(&folder, command);
        }
        Ok(())
    }

    /// A Rust, C# or Node project has a usual command.
    fn add_usual(&mut self) -> Result<(), Words> {
        if let Some(folder) = self.only_folder(|folder| has(folder, "Cargo.toml"))? {
            let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
            // A server that is built on mcp-aula would otherwise serve HTTP.
            let flags = if manifest.contains("mcp-aula") { " -- --stdio" } else { "" };
            self.add(&folder, HostCommand::of(format!("cargo run --quiet{flags}").split(' ')));
        }
        if let Some(folder) = self.only_folder(|folder| has(folder, ".csproj"))? {
            self.add(&folder, HostCommand::of(["dotnet", "run"]));
        }
        if let Some(folder) = self.only_folder(|folder| has(folder, "package.json"))? {
            self.add(&folder, HostCommand::of(["npm", "start", "--silent"]));
        }
        Ok(())
    }

    /// Adds a plan for a file with another name, as when the command says `server.py` and the
    /// student's only Python file is `servidor.py`.
    fn add_renamed(&mut self, command: &[String]) -> Result<(), Words> {
        let Some(wanted) = named_file(command) else { return Ok(()) };
        if self.folders.iter().any(|folder| folder.join(wanted).is_file()) {
            return Ok(());
        }
        let ending = Path::new(wanted).extension();
        let alike: Vec<_> = self.files.iter().filter(|file| file.extension() == ending).collect();
        let (Some(_), [file]) = (ending, &alike[..]) else {
            if !self.plans.is_empty() {
                return Ok(());
            }
            let files = list(self.files.iter().take(12).map(|file| self.shown(file)));
            return Err(words!(
                "It has no {wanted}. Its files are: {files}.",
                "No tiene {wanted}. Sus archivos son: {files}."
            ));
        };
        let name = name_of(file);
        let folder = file.parent().unwrap_or(&self.top).to_owned();
        let words = command.iter().map(|word| if word == wanted { &name } else { word });
        self.add(&folder, HostCommand::of(words));
        Ok(())
    }

    /// Adds the teacher's command as a way to start the server. If the student's own `.mcp.json` gave
    /// another way, the feedback will say which one was used.
    fn add_command(&mut self, folder: &Path, command: &[String]) {
        let is_expected = self.plans.is_empty() && self.problems.is_empty();
        self.add(folder, HostCommand::of(command));
        if is_expected {
            self.plans[0].note = None;
        }
    }

    fn add(&mut self, folder: &Path, command: HostCommand) {
        let is_known = |plan: &Plan| plan.folder == folder && plan.command == command;
        if !self.plans.iter().any(is_known) {
            let line = command.shown_from(folder);
            let note = words!("It was started with {line}.", "Se ha arrancado con {line}.");
            self.plans.push(Plan { folder: folder.to_owned(), command, note: Some(note) });
        }
    }

    /// Gives the only folder for which `fits` is true. Its subfolders, such as `old/`, do not count.
    fn only_folder(&self, fits: impl Fn(&Path) -> bool) -> Result<Option<PathBuf>, Words> {
        let mut found: Vec<PathBuf> = Vec::new();
        for folder in &self.folders {
            if !found.iter().any(|outer| folder.starts_with(outer)) && fits(folder) {
                found.push(folder.clone());
            }
        }
        if found.len() > 1 {
            let names = list(found.iter().map(|folder| self.shown(folder)));
            return Err(words!(
                "Several folders could be the project: {names}. Leave only the right one, unpacked, and mark again.",
                "Varias carpetas podrían ser el proyecto: {names}. Deja solo la correcta, descomprimida, y vuelve a evaluar."
            ));
        }
        Ok(found.pop())
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.top).unwrap_or(path).display().to_string()
    }
}

/// Gives the student's file that a command starts, such as `server.py` or `./server`.
pub fn named_file(command: &[String]) -> Option<&str> {
    let is_file = |word: &&String| {
        let ending = Path::new(word).extension().and_then(|ending| ending.to_str());
        Path::new(word).is_relative()
            && !word.starts_with('-')
            && !word.contains([' ', ':', '='])
            && ending.is_some_and(|ending| ending.chars().all(|c| c.is_ascii_alphabetic()))
    };
    let (program, arguments) = command.split_first()?;
    let is_own_program = program.starts_with("./") || program.starts_with(".\\");
    let file = arguments.iter().find(is_file);
    if file.is_none() && is_own_program { Some(program) } else { file.map(String::as_str) }
}

/// Says whether this is a folder in which cargo or dotnet has built the project.
pub fn is_build_output(path: &Path) -> bool {
    let project = path.parent().unwrap_or(path);
    match &*name_of(path) {
        "target" => has(project, "Cargo.toml"),
        "bin" | "obj" => has(project, ".csproj"),
        _ => false,
    }
}

fn has_settings(folder: &Path) -> bool {
    SETTINGS_FILES.iter().any(|file| folder.join(file).is_file())
}

fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| has(folder, name))
}

/// Says whether the folder has a file whose name ends in this way.
fn has(folder: &Path, ending: &str) -> bool {
    entries_of(folder).is_ok_and(|all| all.iter().any(|path| name_of(path).ends_with(ending)))
}
