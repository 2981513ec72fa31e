//! A table's values on the host.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use memmap2::Mmap;

use super::Store;

/// Floats that read as a slice. Those of a large table lie in a mapped file. Clones share them.
#[derive(Clone)]
pub struct Values(Arc<Home>);

enum Home {
    Owned(Vec<f32>),
    Stored(Store),
    Mapped(Arc<Mmap>, Range<usize>),
}

impl Values {
    pub(crate) fn stored(store: Store) -> Self {
        Self(Arc::new(Home::Stored(store)))
    }

    /// `None` unless these bytes of the file are whole, aligned floats.
    pub(crate) fn mapped(file: &Arc<Mmap>, bytes: Range<usize>) -> Option<Self> {
        bytemuck::try_cast_slice::<u8, f32>(file.get(bytes.clone())?).ok()?;
        Some(Self(Arc::new(Home::Mapped(file.clone(), bytes))))
    }

    /// Copies them first, unless this is their only owner.
    pub fn to_mut(&mut self) -> &mut [f32] {
        if matches!(Arc::get_mut(&mut self.0), None | Some(Home::Mapped(..))) {
            *self = self.to_vec().into();
        }
        match Arc::get_mut(&mut self.0) {
            Some(Home::Owned(values)) => values,
            Some(Home::Stored(store)) => bytemuck::cast_slice_mut(store),
            _ => unreachable!("they have just been copied"),
        }
    }

    /// Lets the pages of a table that lies in a file leave memory.
    pub(crate) fn release(&self) {
        if let Home::Stored(store) = &*self.0 {
            store.release();
        }
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self(Arc::new(Home::Owned(values)))
    }
}

impl Deref for Values {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match &*self.0 {
            Home::Owned(values) => values,
            Home::Stored(store) => bytemuck::cast_slice(store),
            Home::Mapped(file, bytes) => bytemuck::cast_slice(&file[bytes.clone()]),
        }
    }
}

impl AsRef<[f32]> for Values {
    fn as_ref(&self) -> &[f32] {
        self
    }
}

impl<'a> IntoIterator for &'a Values {
    type Item = &'a f32;
    type IntoIter = std::slice::Iter<'a, f32>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}
