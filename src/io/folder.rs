//! Writing a folder so that it appears whole or not at all, and from one process at a time.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::{hidden_folder_beside, parent_of, refuse_existing, write_synced};
use crate::error::AtPath;
use crate::{Error, Result};

pub struct OutputFolder {
    path: PathBuf,
    /// A hidden folder beside it, with the lock and the new files.
    work: PathBuf,
    own_files: &'static [&'static str],
    /// The system lets go of it when the process ends, in whatever way.
    _lock: File,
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
        let given: PathBuf = path.as_ref().components().collect();
        let path = if given.is_symlink() { given.canonicalize().at(&given)? } else { given };
        let name = path.file_name().filter(|_| path.is_dir() || !path.exists());
        let name = name.ok_or_else(|| {
            Error::file(&path, "cannot be replaced by a new folder; choose another --out")
        })?;
        let work = parent_of(&path)?
            .join([".".as_ref(), name, ".xgcn-gpu".as_ref()].into_iter().collect::<OsString>());
        let folder = Self { _lock: lock(&work, &path)?, path, work, own_files };
        folder.tidy().and_then(|()| fs::create_dir(folder.staged())).at(&folder.path)?;
        refuse_existing(&folder.path, folder.own_names()?.is_empty() || force)?;
        if folder.path.exists() {
            // Shows now, not after the work, that the folder is read-only.
            tempfile::tempfile_in(&folder.path).at(&folder.path)?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                let device = |path: &Path| path.metadata().map(|about| about.dev()).at(path);
                if device(&folder.path)? != device(&folder.work)? {
                    return Err(Error::file(
                        &folder.path,
                        "is a mount point; name a folder inside it",
                    ));
                }
            }
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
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
        self.work.join("new")
    }

    /// Moves one staged file into the folder at once, beside what is there.
    pub fn commit_file(&self, name: &str) -> Result<()> {
        fs::create_dir_all(&self.path)
            .and_then(|()| fs::rename(self.staged().join(name), self.path.join(name)))
            .at(&self.path)
    }

    /// If the folder cannot take its place, the error says where the new files were left.
    pub fn commit(self) -> Result<()> {
        let Err(cause) = self.own_names().and_then(|_| self.swap_in().at(&self.path)) else {
            return Ok(());
        };
        let kept = hidden_folder_beside(&self.path)?.keep().join("new");
        fs::rename(self.staged(), &kept).at(&self.path)?;
        Err(Error::Data(format!("{cause}. The new files are in {}", kept.display())))
    }

    fn swap_in(&self) -> io::Result<()> {
        if self.path.exists() {
            #[cfg(any(target_os = "linux", target_vendor = "apple"))]
            {
                use rustix::fs::{CWD, RenameFlags, renameat_with};
                if renameat_with(CWD, self.staged(), CWD, &self.path, RenameFlags::EXCHANGE).is_ok()
                {
                    return Ok(());
                }
            }
            // Not every file system can exchange two names. `tidy` undoes a swap that was cut short.
            fs::rename(&self.path, self.work.join("old"))?;
        }
        fs::rename(self.staged(), &self.path)
    }

    /// Clears what this process, or one that was killed, left in the hidden folder.
    fn tidy(&self) -> io::Result<()> {
        let old = self.work.join("old");
        if old.exists() && !self.path.exists() {
            fs::rename(&old, &self.path)?;
        }
        [old, self.staged()]
            .iter()
            .filter(|folder| folder.exists())
            .try_for_each(fs::remove_dir_all)
    }

    /// What the folder holds. Fails if any of it is not this command's to delete.
    fn own_names(&self) -> Result<Vec<OsString>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(&self.path)
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .at(&self.path)?;
        let is_own = |entry: &&fs::DirEntry| {
            entry.path().is_file() && self.own_files.iter().any(|own| entry.file_name() == *own)
        };
        match entries.iter().find(|entry| !is_own(entry)) {
            Some(foreign) => Err(Error::file(
                &self.path,
                format!(
                    "already exists and holds `{}`, which this command did not write and will not delete; move it, or choose another --out",
                    foreign.file_name().display()
                ),
            )),
            None => Ok(entries.iter().map(fs::DirEntry::file_name).collect()),
        }
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        // Whatever stays is cleared by the next command that writes this folder.
        let _ = self
            .tidy()
            .and_then(|()| fs::remove_file(self.work.join("lock")))
            .and_then(|()| fs::remove_dir(&self.work));
    }
}

fn lock(work: &Path, folder: &Path) -> Result<File> {
    let path = work.join("lock");
    let file = fs::create_dir_all(work).and_then(|()| File::create(&path)).at(folder)?;
    // A process that ends deletes its lock, perhaps after this one has opened it.
    let is_current = || {
        let own = file.try_clone().and_then(same_file::Handle::from_file);
        own.is_ok_and(|own| same_file::Handle::from_path(&path).is_ok_and(|named| named == own))
    };
    match file.try_lock() {
        Ok(()) if is_current() => Ok(file),
        Err(TryLockError::Error(cause)) => Err(cause).at(folder),
        _ => Err(Error::file(
            folder,
            "is being written by another process; wait for it, or choose another --out",
        )),
    }
}
