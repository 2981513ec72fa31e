//! How far a mean over sources can be trusted.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// Half the width of the 95% interval of the mean, by Student's t. It needs two values.
pub fn margin(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let distribution = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    Some(distribution.inverse_cdf(0.975) * values.std_dev() / count.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn margins_match_a_table_of_t() {
        assert!((margin(&[0.0, 2.0]).unwrap() - 12.706).abs() < 1e-3);
        let coin_flips: Vec<_> = (0..10_000).map(|flip| f64::from(flip % 2)).collect();
        assert!((margin(&coin_flips).unwrap() - 0.0098).abs() < 1e-5);
        assert_eq!((margin(&[1.0]), margin(&[])), (None, None));
    }
}
