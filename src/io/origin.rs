//! Where edges come from.

use std::path::{Path, PathBuf};

use super::edges::Parsed;
use super::formats::Reading;
use super::values::Purpose;
use super::{Frame, ReadOptions};
use crate::Result;

/// A file, or a table in memory. Any path converts into one, and so does a [`Frame`].
#[non_exhaustive]
pub enum Origin {
    File(PathBuf),
    Frame(Frame),
}

impl<P: AsRef<Path>> From<P> for Origin {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<Frame> for Origin {
    fn from(frame: Frame) -> Self {
        Self::Frame(frame)
    }
}

impl Origin {
    /// What stands for it in messages.
    pub fn name(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Frame(frame) => Path::new(&frame.name),
        }
    }

    pub(super) fn parse(&self, options: &ReadOptions, purpose: Purpose) -> Result<Parsed> {
        let reading = Reading { path: self.name(), options, purpose };
        match self {
            Self::File(_) => reading.open(),
            Self::Frame(frame) => reading.not_empty(frame.parse(reading)?),
        }
    }
}
