//! The temporary folder that holds the copies, and goes even if marking is interrupted.

use crate::security::random::unguessable_id;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, io};

/// With this flag and a folder's id, our own program runs `clean_up` and nothing else.
pub const CLEAN_UP_FLAG: &str = "--clean-up-copies";
/// After we die, the students' servers take this long to be stopped, and may still write.
const TIME_FOR_SERVERS_TO_END: Duration = Duration::from_secs(3);

pub struct Scratch {
    pub path: PathBuf,
    /// Ctrl+C ends this program without running `drop`, so a second process then removes the folder.
    cleaner: Child,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let id = unguessable_id();
        let mut cleaner = Command::new(std::env::current_exe()?);
        cleaner.args([CLEAN_UP_FLAG, &id]);
        cleaner.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shield_from_ctrl_c(&mut cleaner);
        let scratch = Self { path: path_of(&id), cleaner: cleaner.spawn()? };
        create_private_folder(&scratch.path)?;
        Ok(scratch)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove(&self.path);
        let _ = self.cleaner.kill();
        let _ = self.cleaner.wait();
    }
}

/// Waits until the marking program has gone, which closes our stdin, and then removes its folder.
pub fn clean_up(id: &str) -> io::Result<()> {
    if !id.chars().all(|letter| letter.is_ascii_hexdigit()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    io::copy(&mut io::stdin(), &mut io::sink())?;
    std::thread::sleep(TIME_FOR_SERVERS_TO_END);
    remove(&path_of(id))
}

/// Removes a file, a link or a whole folder, even a read-only one. Nothing need be there.
pub fn remove(path: &Path) -> io::Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if found.is_symlink() {
        // On Windows, a link to a folder is removed as a folder.
        return fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    if !found.is_dir() {
        return fs::remove_file(path);
    }
    make_writable(path)?;
    for entry in fs::read_dir(path)? {
        remove(&entry?.path())?;
    }
    fs::remove_dir(path)
}

fn path_of(id: &str) -> PathBuf {
    std::env::temp_dir().join(format!("mcp-aula-{id}"))
}

#[cfg(unix)]
pub fn make_writable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let found = path.metadata()?;
    let for_owner = if found.is_dir() { 0o700 } else { 0o600 };
    fs::set_permissions(path, fs::Permissions::from_mode(found.permissions().mode() | for_owner))
}

#[cfg(windows)]
#[expect(clippy::permissions_set_readonly_false, reason = "the lint is about Unix")]
pub fn make_writable(path: &Path) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

#[cfg(unix)]
fn create_private_folder(path: &Path) -> io::Result<()> {
    std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700).create(path)
}

/// On Windows, each user's temporary folder is private already.
#[cfg(windows)]
fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

#[cfg(unix)]
fn shield_from_ctrl_c(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
fn shield_from_ctrl_c(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
}
