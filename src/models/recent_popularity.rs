//! What was popular lately, for everyone.

use super::common::TABLE_PRESET;
use super::definition::{Definition, Untrained, model_config};
use super::{Preset, Recipe};
use crate::ranking::Heuristic;

model_config! {
    pub struct Config {}
}

impl Definition for Config {
    const SUMMARY: &str =
        "the nodes that got the most links lately; needs times, and learns nothing";

    fn preset(_preset: Preset) -> Recipe {
        TABLE_PRESET
    }
}

impl Untrained for Config {
    fn heuristic(&self) -> Heuristic {
        Heuristic::RecentPopularity
    }
}
