//! `xgcn-gpu inspect`

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use serde_json::json;
use xgcn_gpu::{Dataset, EdgeList};

use super::options::{Input, describe};
use super::print::Printer;
use super::settings::RecipeFlags;

#[derive(Args)]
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
        let EdgeList { ids, graph, summary } = EdgeList::read(&self.edges, &self.input.options())?;
        let first_edge =
            graph.outward().pairs().next().map(|pair| pair.map(|node| ids.name(node).to_owned()));
        let bytes = match summary.edges {
            0 => 0,
            _ => xgcn_gpu::memory_needed(
                None,
                &Dataset::new(ids, graph, None, None, recipe.seed),
                &recipe,
            )?,
        };
        let example =
            first_edge.map(|[source, target]| format!("an edge: {source:?} to {target:?}\n"));
        let text = format!(
            "{}\n{}training needs about {} of device memory",
            describe(&summary),
            example.unwrap_or_default(),
            ByteSize(bytes)
        );
        let mut fields = json!(summary);
        fields["training_gpu_bytes"] = bytes.into();
        printer.result(fields, text)
    }
}
