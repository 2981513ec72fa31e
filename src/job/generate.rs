//! Writing a synthetic graph.

use std::io::{self, BufWriter, IntoInnerError, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Output, Runner};
use crate::Result;
use crate::graph::{SyntheticGraph, readable_name};
use crate::io::{OutputFile, write_edge};

impl Runner {
    /// Writes an edge list, gzipped if its name ends in `.gz`. With `names`, ids are like
    /// `amber-otter` rather than numbers.
    pub fn generate(&self, wanted: &SyntheticGraph, names: bool, out: &Output) -> Result<()> {
        let file = OutputFile::create(&out.path, out.force)?;
        let graph = wanted.generate()?;
        let id = |node: u32| if names { readable_name(node) } else { node.to_string() };
        let write = |to: &mut dyn Write| -> io::Result<()> {
            graph.links().try_for_each(|link| {
                let [source, target] = link.map(id);
                write_edge(to, [&source, &target], "")
            })
        };
        file.write(|to| {
            if out.path.extension().is_none_or(|extension| extension != "gz") {
                return write(to);
            }
            let mut zipped = BufWriter::new(GzEncoder::new(to, Compression::default()));
            write(&mut zipped)?;
            zipped.into_inner().map_err(IntoInnerError::into_error)?.try_finish()
        })?;
        file.commit()
    }
}
