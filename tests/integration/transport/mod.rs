//! HTTP and stdio.

mod http;
mod sharing;
mod stdio;
