//! Files as people save them, read through the library's own interface.

mod databases;
mod delimited;
mod engine;
mod fixture;
mod formats;
mod notes_file;
mod profile;
mod workbooks;
