//! A sparse matrix with values, on the host.

use super::{Csr, NodeScores, Pair};

#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    pub pattern: Csr,
    /// One for each entry of the pattern.
    pub values: Vec<f32>,
    pub cols: usize,
}

impl SparseRows {
    /// Each row gives its columns in rising order, with their values.
    pub fn from_rows<Row: IntoIterator<Item = (u32, f32)>>(
        cols: usize,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let mut offsets = vec![0];
        let mut entries = (Vec::new(), Vec::new());
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len());
        }
        let pattern = Csr::from_parts(offsets, entries.0, cols).expect("the columns rise");
        Self { pattern, values: entries.1, cols }
    }

    /// From entries in any order. Repeats add up, as they do in SciPy.
    pub fn from_entries([rows, cols]: [usize; 2], entries: &[(Pair, f32)]) -> Self {
        if entries.is_sorted_by(|a, b| a.0 < b.0) {
            let mut rest = entries;
            let rows = (0..rows as u32).map(|row| {
                let len = rest.iter().take_while(|([own, _], _)| *own == row).count();
                rest.split_off(..len)
                    .unwrap_or_default()
                    .iter()
                    .map(|&([_, column], value)| (column, value))
            });
            return Self::from_rows(cols, rows);
        }
        let pattern = Csr::collect(rows, || entries.iter().map(|&(pair, _)| pair));
        let mut values = vec![0.0; pattern.entries()];
        for &(pair, value) in entries {
            values[pattern.position(pair).expect("the pattern holds every entry")] += value;
        }
        Self { pattern, values, cols }
    }

    /// From row-major values, without the zeros.
    pub fn from_dense(cols: usize, values: &[f32]) -> Self {
        let rows = values.chunks(cols).map(|row| (0..).zip(row.iter().copied()));
        Self::from_rows(cols, rows.map(|row| row.filter(|&(_, value)| value != 0.0)))
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (u32, f32)> {
        let values = self.values[self.pattern.span(row)].iter().copied();
        self.pattern.row(row).iter().copied().zip(values)
    }

    pub fn to_dense(&self) -> Vec<f32> {
        let mut dense = vec![0.0; self.pattern.rows() * self.cols];
        for ([row, column], &value) in self.pattern.pairs().zip(&self.values) {
            dense[row as usize * self.cols + column as usize] = value;
        }
        dense
    }

    /// The pattern of the transpose, and for each of its entries the place of the same one here.
    pub fn transposed_pattern(&self) -> (Csr, Vec<usize>) {
        let transposed = Csr::collect(self.cols, || self.pattern.pairs().map(|[a, b]| [b, a]));
        let mut next = transposed.offsets().to_vec();
        let mut places = vec![0; self.values.len()];
        for (place, &column) in self.pattern.columns().iter().enumerate() {
            places[next[column as usize]] = place;
            next[column as usize] += 1;
        }
        (transposed, places)
    }
}

/// The nodes from the highest score down. Equal ones keep their order.
pub fn best_first(mut scores: NodeScores) -> impl Iterator<Item = u32> {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(node, _)| node)
}

/// The `k` highest scores, by rising node. Among equal ones the lower node stays.
pub fn strongest(mut scores: NodeScores, k: usize) -> NodeScores {
    if scores.len() > k {
        scores.select_nth_unstable_by(k, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    }
    let mut best = scores[..k.min(scores.len())].to_vec();
    best.sort_unstable_by_key(|&(node, _)| node);
    best
}
