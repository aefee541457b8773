//! Hashes a file's bytes, to show whether the file has changed.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::path::Path;

/// Hashes the bytes of a file, which may be given in several pieces.
pub fn hash_of(pieces: &[&[u8]]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for piece in pieces {
        hasher.write(piece);
    }
    hasher.finish()
}

/// Gives the same number as [`hash_of`], without holding the whole file in memory.
pub fn hash_of_file(path: &Path) -> io::Result<u64> {
    let mut file = fs::File::open(path)?;
    let mut hasher = DefaultHasher::new();
    let mut piece = vec![0; 64 << 10];
    loop {
        match file.read(&mut piece)? {
            0 => return Ok(hasher.finish()),
            size => hasher.write(&piece[..size]),
        }
    }
}
