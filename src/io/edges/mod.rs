//! Reading edges. The reader goes on only where a table's names and its values agree on one
//! reading. Otherwise it stops, shows the first rows, and gives the flags for each reading.
//!
//! Each of the `formats` hands a sample of its rows to the `rule`, which answers with a `plan` or a
//! question. A `collector` then takes every row by that plan. Last, `spelling` sees to it that a
//! number is one node however it is written, and the rule settles the kind of graph.

mod collector;
mod dates;
mod formats;
mod list;
mod lists;
mod options;
mod packed;
mod pairs;
mod plan;
mod read;
mod rule;
mod spelling;
mod summary;

pub use dates::parse_time;
pub(super) use dates::{day_comes_first, is_date, seconds};
pub use list::EdgeList;
pub use options::{Format, ReadOptions};
pub use pairs::{PairList, read_held_out};
pub(super) use spelling::speller;
pub use summary::{ReadSummary, describe_columns};
