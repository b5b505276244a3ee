//! The crate's tests, as one program, because each takes a while to link.

mod csv_files;
mod tool_calls;
mod tool_kinds;
