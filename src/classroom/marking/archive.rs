//! Unpacks an archive with the system's own `tar` or `unzip`.

use super::scratch::remove;
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const ENDINGS: [&str; 6] = [".zip", ".tar.gz", ".tgz", ".tar", ".rar", ".7z"];

/// Gives a file's name without its ending, if it is an archive's.
pub fn archive_stem(name: &str) -> Option<&str> {
    for ending in ENDINGS {
        if name.to_ascii_lowercase().ends_with(ending) {
            return Some(&name[..name.len() - ending.len()]);
        }
    }
    None
}

pub fn unpack(archive: &Path, folder: &Path) -> Result<(), Words> {
    // The tar of Windows and macOS reads every kind of archive. On Linux, a zip needs unzip.
    let mut tar = Command::new("tar");
    tar.arg("-xf").arg(archive).arg("-C").arg(folder);
    // The empty password keeps unzip from asking for one, and the locale keeps accents in names.
    let mut unzip = Command::new("unzip");
    unzip.args(["-qq", "-o", "-P", ""]).arg(archive).arg("-d").arg(folder).env("LC_ALL", "C.UTF-8");
    // unzip exits with 1 after a mere warning, as for the backslashes that PowerShell writes.
    for (mut command, worst_code) in [(tar, 0), (unzip, 1)] {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let status = remove(folder).and(fs::create_dir_all(folder)).and_then(|()| command.status());
        let code = status.ok().and_then(|status| status.code());
        let has_files = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        if has_files && code.is_some_and(|code| code <= worst_code) {
            return Ok(());
        }
    }
    let name = quote(&archive.file_name().unwrap_or_default().to_string_lossy());
    Err(words!(
        "Neither tar nor unzip could unpack {name}. Install unzip, or unpack it yourself.",
        "Ni tar ni unzip han podido descomprimir {name}. Instala unzip o descomprímelo tú."
    ))
}
