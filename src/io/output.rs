//! Writing files and folders so that they appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::AtPath;
use crate::graph::Pair;
use crate::{Error, Result};

/// A hidden folder beside `path`, on the same file system, so that a rename can finish the job.
/// Making it early shows that the destination is writable before any work is done.
fn staging_beside(path: &Path, force: bool) -> Result<TempDir> {
    refuse_existing(path, force)?;
    let parent = std::path::absolute(path).at(path)?.parent().map(Path::to_owned);
    let parent = parent.ok_or_else(|| Error::file(path, "cannot be written"))?;
    fs::create_dir_all(&parent).at(path)?;
    // The library's error names the hidden folder, which means nothing to the user.
    tempfile::Builder::new()
        .prefix(".xgcn-gpu-")
        .tempdir_in(parent)
        .map_err(|cause| io::Error::from(cause.kind()))
        .at(path)
}

fn refuse_existing(path: &Path, force: bool) -> Result<()> {
    match !force && path.symlink_metadata().is_ok() {
        true => Err(Error::file(path, "already exists; pass --force to replace it")),
        false => Ok(()),
    }
}

fn write_synced(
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
        Ok(Self { staging: staging_beside(&path, force)?, path, force })
    }

    pub fn write(
        &self,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        write_synced(&self.staging.path().join("new"), fill).at(&self.path)
    }

    pub fn commit(self) -> Result<()> {
        refuse_existing(&self.path, self.force)?;
        fs::rename(self.staging.path().join("new"), &self.path).at(&self.path)
    }
}

pub struct OutputFolder {
    path: PathBuf,
    staging: TempDir,
    force: bool,
    own_files: &'static [&'static str],
}

impl OutputFolder {
    /// `force` replaces only a folder that holds nothing but `own_files`. An empty folder needs
    /// no `force`.
    pub fn create(
        path: impl AsRef<Path>,
        force: bool,
        own_files: &'static [&'static str],
    ) -> Result<Self> {
        // Following a link replaces the folder that it points to, not the link.
        let given = path.as_ref();
        let path = if given.is_symlink() {
            given.canonicalize().at(given)?
        } else {
            given.components().collect()
        };
        let folder = Self { staging: staging_beside(&path, true)?, path, force, own_files };
        folder.check_replaceable()?;
        fs::create_dir(folder.staged()).at(&folder.path)?;
        Ok(folder)
    }

    pub fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        write_synced(&self.staged().join(name), fill).at(&self.path.join(name))
    }

    /// Where the files lie until [`commit`](Self::commit).
    pub fn staged(&self) -> PathBuf {
        self.staging.path().join("new")
    }

    /// If the folder cannot take its place, the error says where the new files were left.
    pub fn commit(mut self) -> Result<()> {
        self.swap_in().map_err(|cause| {
            self.staging.disable_cleanup(true);
            Error::Data(format!("{cause}. The new files are in {}", self.staged().display()))
        })
    }

    fn swap_in(&self) -> Result<()> {
        self.check_replaceable()?;
        let old = self.staging.path().join("old");
        if self.path.exists() {
            fs::rename(&self.path, &old).at(&self.path)?;
        }
        fs::rename(self.staged(), &self.path)
            .inspect_err(|_| drop(fs::rename(&old, &self.path)))
            .at(&self.path)
    }

    fn check_replaceable(&self) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        if !self.path.is_dir() || self.path.file_name().is_none() {
            return Err(Error::file(
                &self.path,
                "cannot be replaced by a new folder; choose another --out",
            ));
        }
        let names: Vec<_> = (fs::read_dir(&self.path).at(&self.path)?)
            .map(|entry| entry.map(|entry| entry.file_name()).at(&self.path))
            .collect::<Result<_>>()?;
        if let Some(foreign) =
            names.iter().find(|name| !self.own_files.iter().any(|own| name == own))
        {
            let cause = format!(
                "already exists and holds `{}`, which this command did not write and will not delete; choose another --out",
                foreign.display()
            );
            return Err(Error::file(&self.path, cause));
        }
        refuse_existing(&self.path, self.force || names.is_empty())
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
