//! Reads the driver's errors.

use mongodb::error::ErrorKind;

use crate::Error;

pub(super) const INDEX_NOT_FOUND: i32 = 27;
/// How each version of the server says that it has no mongot, the process that does the searching.
pub(super) const NO_MONGOT: [i32; 5] = [31082, 6047401, 115, 40324, 59];

pub(super) fn has_code(error: &mongodb::error::Error, codes: &[i32]) -> bool {
    matches!(&*error.kind, ErrorKind::Command(failure) if codes.contains(&failure.code))
}

impl From<mongodb::error::Error> for Error {
    fn from(error: mongodb::error::Error) -> Self {
        match &*error.kind {
            // Its code, 20, stands for any illegal operation.
            ErrorKind::Command(failure) if failure.message.contains("maximum number of FTS") => {
                Self::TooManySearchIndexes
            }
            _ => Self::Mongo(error.into()),
        }
    }
}
