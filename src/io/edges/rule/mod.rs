//! Deciding how a table is read, from the names in its header and a sample of its rows.

pub mod both_ways;
mod claim;
mod columns;
mod earlier;
pub mod first_row;
mod id_sets;
pub mod kind;
mod list_cells;
mod look;
mod named_pair;
pub mod planning;
pub mod question;
pub mod sample;
mod shapes;
mod times;
pub mod values;
