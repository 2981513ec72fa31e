//! The library's errors.

use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every way in which the library can fail. A message names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("{}, line {line}: {cause}", path.display())]
    Line { path: PathBuf, line: u64, cause: String },
    /// A file or folder that cannot be used as it is.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    /// A setting or an argument that is wrong whatever the data.
    #[error("{0}")]
    Usage(String),
    /// Data that the job cannot be done on.
    #[error("{0}")]
    Data(String),
    #[error("{0}")]
    Device(String),
    #[error("stopped while node2vec trained the table to start from; nothing was saved")]
    StoppedInPretraining,
    #[error("training diverged in epoch {epoch}: the loss is not finite; lower --learning-rate")]
    Diverged { epoch: usize },
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn io(path: &Path, kind: std::io::ErrorKind, cause: &str) -> Self {
        Self::Io { path: path.to_owned(), cause: std::io::Error::new(kind, cause) }
    }

    pub(crate) fn exists(path: &Path) -> Self {
        let cause = "already exists; pass --force to replace it";
        Self::io(path, std::io::ErrorKind::AlreadyExists, cause)
    }

    pub(crate) fn line(path: &Path, line: u64, cause: impl ToString) -> Self {
        Self::Line { path: path.to_owned(), line, cause: cause.to_string() }
    }
}

/// Names the file in an I/O error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for std::io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
