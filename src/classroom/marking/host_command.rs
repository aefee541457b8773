//! A command that starts a student's server, and the paths of the student's own machine in it.

use crate::text::quoting::quote;
use std::path::Path;

/// Each `${…}` has been filled in. The paths are those of the original, and not yet of the copy.
#[derive(Clone, Default, PartialEq)]
pub struct HostCommand {
    pub words: Vec<String>,
    pub folder: Option<String>,
    pub variables: Vec<(String, String)>,
    /// The variables that the server does not get, because their values are not known here.
    pub unresolved: Vec<String>,
}

impl HostCommand {
    pub fn of(words: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { words: words.into_iter().map(|word| word.to_string()).collect(), ..Self::default() }
    }

    /// Gives the command in quotes, with `.` for the project's folder.
    pub fn shown_from(&self, project: &Path) -> String {
        quote(&self.words.join(" ").replace(&*project.to_string_lossy(), "."))
    }

    /// Gives a path that was right only on the student's machine, in quotes.
    pub fn missing_path(&self) -> Option<String> {
        let values = self.variables.iter().map(|(_, value)| value);
        let mut texts = self.words.iter().chain(&self.folder).chain(values);
        texts.find(|text| is_from_another_machine(text)).map(|path| quote(path))
    }

    /// Gives the same command for this machine, with the project in `project`. It is `None` if the
    /// command needs a file that was not handed in.
    pub fn moved_to(&self, project: &Path) -> Option<Self> {
        let mut moved = self.clone();
        if let [shell, flag, _, ..] = &moved.words[..]
            && last_name(shell).trim_end_matches(".exe") == "cmd"
            && flag.eq_ignore_ascii_case("/c")
        {
            moved.words.drain(..2);
        }
        // The student's own Python or Node is not here, so this machine's stands in for it.
        if !project.join(&moved.words[0]).is_file() {
            let name = last_name(&moved.words[0]);
            moved.words[0] = name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned();
        }
        // Windows has `py -3` where other systems have `python`.
        if moved.words[0] == "py" {
            moved.words[0] = "python".to_owned();
            moved.words.retain(|word| !word.starts_with("-3"));
        }
        let values = moved.variables.iter_mut().map(|(_, value)| value);
        for text in moved.words[1..].iter_mut().chain(&mut moved.folder).chain(values) {
            let with_slashes = text.replace('\\', "/");
            if is_from_another_machine(text) {
                *text = inside(project, &with_slashes)?;
            } else if project.join(&with_slashes).exists() {
                *text = with_slashes;
            }
        }
        Some(moved)
    }
}

/// Says whether this is a whole path, such as `/Users/x/server.py` or `C:\x`, that leads nowhere.
/// A short path such as `/mcp` does not count. Nor does a missing file whose folder exists, because
/// the server may create it.
fn is_from_another_machine(text: &str) -> bool {
    let has_drive = matches!(text.get(1..3), Some(":\\" | ":/"));
    let is_whole = has_drive || (text.starts_with('/') && text.matches('/').count() > 2);
    let path = Path::new(text);
    // A list such as PATH holds many paths, and some may well be missing.
    let is_list = text.contains(';') || text.get(2..).is_some_and(|rest| rest.contains(":/"));
    is_whole && !is_list && !path.exists() && !path.parent().is_some_and(Path::is_dir)
}

/// Finds the longest tail of a path that exists in the project, such as `src/server.py`. If there is
/// none and the path has no extension, it is taken to be the project's own folder.
fn inside(project: &Path, path: &str) -> Option<String> {
    for (slash, _) in path.match_indices('/') {
        let place = project.join(path[slash..].trim_start_matches('/'));
        if place.exists() {
            return Some(place.to_string_lossy().into_owned());
        }
    }
    if last_name(path).contains('.') { None } else { Some(project.to_string_lossy().into_owned()) }
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
