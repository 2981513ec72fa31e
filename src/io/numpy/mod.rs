//! NumPy's arrays, and SciPy's sparse matrices.

mod array;
pub mod npy;
pub mod npz;
