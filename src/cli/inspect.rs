//! `xgcn-gpu inspect`

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use serde_json::json;

use super::input::{Input, warn_of_skipped};
use super::print::Printer;
use super::settings::RecipeFlags;
use crate::{Dataset, EdgeList};

#[derive(Args)]
#[command(after_help = "Examples:
  xgcn-gpu inspect follows.csv
  xgcn-gpu inspect ratings.csv --bipartite --weight-column rating")]
pub struct Inspect {
    /// The edge list, or - for standard input
    edges: PathBuf,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    recipe: RecipeFlags,
}

impl Inspect {
    pub fn run(self, printer: Printer) -> Result<()> {
        let recipe = self.recipe.recipe()?;
        let edges = EdgeList::read(&self.edges, &self.input.options())?;
        warn_of_skipped(&self.edges, &edges);
        let EdgeList { ids, graph, summary } = edges;
        let first_edge =
            graph.outward().pairs().next().map(|pair| pair.map(|node| ids.name(node).to_owned()));
        let bytes = match summary.edges {
            0 => 0,
            _ => crate::memory_needed(
                None,
                &Dataset::new(ids, graph, None, None, recipe.seed),
                &recipe,
            )?,
        };
        let example =
            first_edge.map(|[source, target]| format!("an edge: {source:?} to {target:?}\n"));
        let text = format!(
            "{}\n{}training needs about {} of device memory",
            summary,
            example.unwrap_or_default(),
            ByteSize(bytes)
        );
        let mut fields = json!(summary);
        fields["training_gpu_bytes"] = bytes.into();
        printer.result(fields, text)
    }
}
