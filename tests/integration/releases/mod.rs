//! The programs and the files of earlier releases.

mod programs;
mod release_1;
mod release_2;
mod release_3;
mod release_4;
