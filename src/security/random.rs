//! Makes ids that nobody can guess, for sessions and for questions.

use std::hash::{BuildHasher, RandomState};

/// Gives 32 random hexadecimal digits. The standard library seeds `RandomState` from the system's
/// randomness.
pub fn unguessable_id() -> String {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
}
