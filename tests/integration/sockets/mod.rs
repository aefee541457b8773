//! Slow, large and many requests.

mod faults;
mod limits;
