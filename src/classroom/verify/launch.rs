//! How a stdio server is started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// These may have to compile or download a server before it starts.
const BUILD_TOOLS: [&str; 14] = [
    "cargo", "dotnet", "go", "make", "mvn", "mvnw", "gradle", "gradlew", "npm", "npx", "pnpm",
    "uv", "uvx", "docker",
];

#[derive(Clone, Default)]
pub struct Launch {
    /// The program, and its arguments.
    pub words: Vec<OsString>,
    pub folder: Option<PathBuf>,
    /// The variables to set in its environment, in order. `None` removes one.
    pub variables: Vec<(OsString, Option<OsString>)>,
}

impl Launch {
    pub fn of(words: &[OsString]) -> Self {
        Self { words: words.to_vec(), ..Self::default() }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Says whether the command may build the server first, also as a line that a shell is given.
    pub fn may_build(&self) -> bool {
        let mut words =
            self.words.iter().filter_map(|word| word.to_str()).flat_map(str::split_whitespace);
        words.any(|word| {
            Path::new(word)
                .file_stem()
                .is_some_and(|name| BUILD_TOOLS.iter().any(|tool| name == *tool))
        })
    }
}
