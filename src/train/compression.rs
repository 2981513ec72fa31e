//! Compressing wide, sparse features to their leading principal components.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::gpu::{Gpu, Program, Table, padded};
use crate::graph::{SparseRows, thinned};
use crate::ops::{self, SparseMatrix};
use crate::{Error, Result};

/// The most rows that the components are found from.
const MOST_ROWS: usize = 1 << 15;
/// And that their variances are measured on.
const MOST_MEASURED_ROWS: usize = 4096;
const SUBSPACE_ITERATIONS: usize = 3;
/// A component with less than this share of the first one's variance is rounding.
const LEAST_VARIANCE: f64 = 1e-9;

/// The width of the vectors, and the [projection](crate::graph::Encoder::projection) to them. A
/// component is scaled to the root of its singular value, so that the first few do not drown the others.
pub fn projection(
    gpu: &Gpu,
    rows: &SparseRows,
    most_dim: usize,
    seed: u32,
) -> Result<(usize, Vec<f32>)> {
    let filled: Vec<_> =
        (0..rows.pattern.rows()).filter(|&row| rows.pattern.degree(row) > 0).collect();
    let sample =
        SparseRows::from_rows(rows.cols, thinned(&filled, MOST_ROWS).map(|row| rows.row(row)));
    let dim = most_dim.min(padded(rows.cols));
    // Along the axes, a variance is the square of a singular value. An iteration squares it again.
    let (basis, power) = if rows.cols <= dim {
        (DMatrix::identity(dim, rows.cols), -1.0 / 4.0)
    } else {
        (DMatrix::from_vec(dim, rows.cols, leading_subspace(gpu, &sample, dim, seed)?), -3.0 / 8.0)
    };

    let mut projected = projected(&sample, &basis).cast::<f64>();
    let mean = projected.column_mean();
    projected.column_iter_mut().for_each(|mut row| row -= &mean);
    let covariance = &projected * projected.transpose();
    if !covariance.iter().all(|value| value.is_finite()) || covariance.trace() == 0.0 {
        return Err(Error::data("the features are the same for every node that has any"));
    }
    let eigen = covariance.symmetric_eigen();
    let largest = eigen.eigenvalues.max();
    let mut transform = eigen.eigenvectors.transpose();
    for (mut component, variance) in transform.row_iter_mut().zip(&eigen.eigenvalues) {
        let share = variance / largest;
        component *= if share > LEAST_VARIANCE { share.powf(power) } else { 0.0 };
    }
    let constant = (-&transform * mean).cast::<f32>();
    let mut projection: Vec<f32> = (transform.cast::<f32>() * basis).data.into();
    projection.extend(&constant);
    gpu.ranks().broadcast(0, &mut projection);
    Ok((dim, projection))
}

/// A column for each of some of the rows.
fn projected(rows: &SparseRows, basis: &DMatrix<f32>) -> DMatrix<f32> {
    let all: Vec<_> = (0..rows.pattern.rows()).collect();
    let some: Vec<_> = thinned(&all, MOST_MEASURED_ROWS).collect();
    let columns = some.par_iter().flat_map_iter(|&row| {
        let mut sum = nalgebra::DVector::zeros(basis.nrows());
        rows.row(row)
            .for_each(|(column, value)| sum.axpy(value, &basis.column(column as usize), 1.0));
        Vec::from(sum.data)
    });
    DMatrix::from_vec(basis.nrows(), some.len(), columns.collect())
}

/// A row of `dim` values for each column of `rows`, by subspace iteration on the device.
fn leading_subspace(gpu: &Gpu, rows: &SparseRows, dim: usize, seed: u32) -> Result<Vec<f32>> {
    let (transposed, places) = rows.transposed_pattern();
    let count = rows.pattern.rows();
    let record = |gpu: &Gpu| {
        let forward =
            SparseMatrix::upload(gpu, &rows.pattern, rows.cols, dim, |_, at| rows.values[at]);
        let back =
            SparseMatrix::upload(gpu, &transposed, count, dim, |_, at| rows.values[places[at]]);
        let basis = Table::zeros(gpu, rows.cols, dim);
        let projected = Table::zeros(gpu, count, dim);
        let whitened = projected.zeros_like(gpu);
        // Whitening centres, so the sparse rows need not be.
        let iteration = Program::of(gpu, |program| {
            ops::spmm(program, &forward, &basis, None, &projected);
            ops::whiten(program, &projected, &whitened);
            ops::spmm(program, &back, &whitened, None, &basis);
        });
        let mut program = Program::of(gpu, |program| ops::noise(program, seed, 1.0, &basis));
        (0..SUBSPACE_ITERATIONS).for_each(|_| program.append(&iteration));
        (program, basis)
    };
    let (gpu, _) = gpu.alone().fitted(|planner| {
        record(planner);
        Ok(())
    })?;
    let (program, basis) = record(&gpu);
    program.run()?;
    basis.read()
}
