//! Embeddings in formats that other tools read.

use std::path::{Path, PathBuf};

use super::Run;
use crate::error::AtPath;
use crate::io::{OutputFile, write_npy};
use crate::rank::Embeddings;
use crate::{Error, Result};

impl Run {
    /// Writes the embeddings to `FILE.npy` and the id of each row to `FILE.npy.ids.txt`. A model
    /// with two vectors a node puts its source vectors there, and its target vectors in
    /// `FILE.target.npy`. Returns each path with what it holds.
    pub fn export(
        &self,
        path: impl AsRef<Path>,
        force: bool,
    ) -> Result<Vec<(PathBuf, &'static str)>> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
            return Err(Error::Usage(format!("{}: the name has to end in .npy", path.display())));
        }
        if let Some(id) = self.ids.iter().find(|id| id.contains(['\n', '\r'])) {
            return Err(Error::Data(format!(
                "the id {id:?} holds a line break, so a list of ids cannot hold it"
            )));
        }
        let Embeddings { dim, vectors } = self.embeddings()?;
        let target_path = path.with_extension("target.npy");
        // An earlier export's target vectors would pass for this one's.
        let stale = !vectors.has_two() && path.exists() && target_path.is_file();
        let mut listing = match vectors.has_two() {
            true => {
                vec![(path.to_owned(), "source vectors"), (target_path.clone(), "target vectors")]
            }
            false => vec![(path.to_owned(), "vectors")],
        };
        listing.push((path.with_added_extension("ids.txt"), "the id of each row"));
        let files: Vec<_> = listing
            .iter()
            .map(|(path, _)| OutputFile::create(path, force))
            .collect::<Result<_>>()?;
        for (file, values) in files.iter().zip(vectors.iter()) {
            file.write(|out| write_npy(out, *dim, values))?;
        }
        files[files.len() - 1]
            .write(|out| self.ids.iter().try_for_each(|id| writeln!(out, "{id}")))?;
        files.into_iter().try_for_each(OutputFile::commit)?;
        if stale {
            std::fs::remove_file(&target_path).at(&target_path)?;
        }
        Ok(listing)
    }
}
