//! Writing files so that they appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::AtPath;
use crate::graph::Pair;
use crate::{Error, Result};

/// The folder that holds `path`, made if it is missing.
pub(super) fn parent_of(path: &Path) -> Result<PathBuf> {
    let parent = std::path::absolute(path).at(path)?.parent().map(Path::to_owned);
    let parent = parent.ok_or_else(|| Error::file(path, "cannot be written"))?;
    fs::create_dir_all(&parent).at(path).map(|()| parent)
}

/// A hidden folder beside `path`, on the same file system, so that a rename can finish the job.
/// Making it early shows that the destination is writable before any work is done.
pub(super) fn hidden_folder_beside(path: &Path) -> Result<TempDir> {
    // The library's error names the hidden folder, which means nothing to the user.
    tempfile::Builder::new()
        .prefix(".xgcn-gpu-")
        .tempdir_in(parent_of(path)?)
        .map_err(|cause| io::Error::from(cause.kind()))
        .at(path)
}

pub(super) fn refuse_existing(path: &Path, force: bool) -> Result<()> {
    match !force && path.symlink_metadata().is_ok() {
        true => Err(Error::exists(path)),
        false => Ok(()),
    }
}

pub(super) fn write_synced(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
    fill(&mut out)?;
    out.into_inner()?.sync_all()
}

pub struct OutputFile {
    path: PathBuf,
    staging: TempDir,
    force: bool,
}

impl OutputFile {
    pub fn create(path: impl Into<PathBuf>, force: bool) -> Result<Self> {
        let path = path.into();
        if path.exists() && !path.is_file() {
            return Err(Error::file(&path, "exists and is not a regular file"));
        }
        refuse_existing(&path, force)?;
        Ok(Self { staging: hidden_folder_beside(&path)?, path, force })
    }

    pub fn write(
        &self,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        write_synced(&self.staged(), fill).at(&self.path)
    }

    /// Where the file lies until [`commit`](Self::commit).
    pub(super) fn staged(&self) -> PathBuf {
        self.staging.path().join("new")
    }

    pub fn commit(self) -> Result<()> {
        refuse_existing(&self.path, self.force)?;
        fs::rename(self.staged(), &self.path).at(&self.path)
    }
}

/// Writes an id as a tab-separated field, quoted if it holds a tab, a quote or a line break.
pub fn write_field(out: &mut (impl Write + ?Sized), id: &str) -> io::Result<()> {
    write_quoted_if(out, id, id.contains(['\t', '"', '\n', '\r']))
}

fn write_quoted_if(out: &mut (impl Write + ?Sized), id: &str, quoted: bool) -> io::Result<()> {
    match quoted {
        true => write!(out, "\"{}\"", id.replace('"', "\"\"")),
        false => out.write_all(id.as_bytes()),
    }
}

/// Writes tab-separated edges that this crate's reader gives back exactly. `values` gives
/// any further columns, each after its tab.
pub fn write_edges<Name: AsRef<str>>(
    out: &mut dyn Write,
    pairs: impl Iterator<Item = Pair>,
    name: impl Fn(u32) -> Name,
    values: impl Fn(Pair) -> String,
) -> io::Result<()> {
    for (pair, end) in pairs.flat_map(|pair| [(pair, 0), (pair, 1)]) {
        let id = name(pair[end]);
        let id = id.as_ref();
        let fragile = id.starts_with(['#', '%', '/', '\u{feff}'])
            || id.trim_ascii() != id
            || id.contains(['\t', '"', '\n', '\r']);
        write_quoted_if(out, id, fragile)?;
        match end {
            0 => out.write_all(b"\t")?,
            _ => writeln!(out, "{}", values(pair))?,
        }
    }
    Ok(())
}
