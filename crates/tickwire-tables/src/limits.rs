//! The sizes past which tables are refused. `docs/limits.md` lists them for users.

pub const MAX_FILES: usize = 10_000;
pub const MAX_FOLDER_DEPTH: usize = 8;
pub const MAX_FILE_BYTES: u64 = 128 << 20;
/// For what a workbook unpacks to, and for the text of its cells.
pub const MAX_UNPACKED_BYTES: usize = 1 << 30;
/// The filled cells of one file, and the rows times the fields of one table.
pub const MAX_CELLS: usize = 20_000_000;
pub const MAX_FIELDS: usize = 1024;
/// The rows with anything in them, among which the row of types is looked for.
pub const HEADER_ROWS: usize = 100;
pub const MAX_LISTED_PROBLEMS: usize = 1000;
/// The greatest integer that JavaScript and Godot read exactly from JSON.
pub const MAX_INTEGER: i64 = (1 << 53) - 1;
