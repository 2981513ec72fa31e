//! Writing a file so that it appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::staging::{Staging, copy_access, refuse_existing, write_synced};
use crate::error::AtPath;
use crate::{Error, Result};

/// What a run folder may hold. Its manifest comes first.
pub const RUN_FILES: &[&str] =
    &["run.json", "graph.safetensors", "model.safetensors", "reading.json", "checkpoint.zip"];

pub struct OutputFile {
    path: PathBuf,
    staging: Staging,
    force: bool,
}

impl OutputFile {
    pub fn create(path: impl Into<PathBuf>, force: bool) -> Result<Self> {
        let path = path.into();
        if path.exists() && !path.is_file() {
            return Err(Error::file(&path, "exists and is not a regular file"));
        }
        if belongs_to_a_run(&path) {
            return Err(Error::file(
                &path,
                "is a file of the run in that folder; choose another --out",
            ));
        }
        refuse_existing(&path, force)?;
        Ok(Self { staging: Staging::claim(&path)?, path, force })
    }

    pub fn write(
        &self,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        write_synced(&self.staged(), fill).at(&self.path)
    }

    /// Where the file lies until [`commit`](Self::commit).
    pub(in crate::io) fn staged(&self) -> PathBuf {
        self.staging.new_path()
    }

    pub fn commit(self) -> Result<()> {
        refuse_existing(&self.path, self.force)?;
        if let Ok(replaced) = self.path.metadata() {
            copy_access(&replaced, &self.staged()).at(&self.path)?;
        }
        self.staging.finish(|| fs::rename(self.staged(), &self.path)).at(&self.path)
    }
}

fn belongs_to_a_run(path: &Path) -> bool {
    let has = |name: &str| path.with_file_name(name).is_file();
    let is_run = has("run.json") && has("graph.safetensors") || has("checkpoint.zip");
    // Some file systems ignore case.
    is_run
        && path
            .file_name()
            .is_some_and(|name| RUN_FILES.iter().any(|own| name.eq_ignore_ascii_case(own)))
}
