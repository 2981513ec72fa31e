//! Self-contained HTML pages about a run or a comparison. `assets/report` lays them out.

mod kernel_times;
mod map;

use std::path::Path;

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use crate::error::AtPath;
use crate::gpu::Gpu;
use crate::graph::thinned;
use crate::io::OutputFile;
use crate::run::{Baselines, Run};
use crate::{Error, Result};

static TEMPLATES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/report");

const LISTED_SOURCES: usize = 6;
const LIST_LENGTH: usize = 3;

/// One HTML page that needs no network.
pub struct Report {
    html: String,
}

impl Report {
    /// The run's metrics, training curve, map, sample lists, kernel times and settings.
    pub fn of_run(gpu: &Gpu, run: &Run, title: &str) -> Result<Self> {
        let graph = &run.graph;
        let mut sources: Vec<_> = graph.sources().map(|node| node as u32).collect();
        sources.sort_by_key(|&node| std::cmp::Reverse(graph.outward().degree(node as usize)));
        let mut lists = Vec::new();
        let sources: Vec<_> = thinned(&sources, LISTED_SOURCES).collect();
        run.ranking().explain(true).recommend(gpu, &sources, LIST_LENGTH, |row| {
            let links = graph.outward().degree(row.nodes[0] as usize);
            let because: Vec<_> = row.because().collect();
            lists.push(json!({ "row": row, "links": links, "because": because }));
            Ok::<_, Error>(())
        })?;
        let kernels = kernel_times::of(gpu, run)?;
        let map = run.embeddings().ok().map(|vectors| map::points(run, vectors));
        let Run { record, .. } = run;
        Ok(Self::render(
            "run.html",
            json!({
                "title": title,
                "graph": { "nodes": graph.nodes(), "edges": graph.edges(), "kind": graph.kind() },
                "record": record,
                "leads": record.baselines.as_ref().map(Baselines::lead_rows),
                "lists": lists,
                "kernels": kernels,
                "data": {
                    "history": record.history,
                    "best_epoch": record.best_epoch,
                    "by_degree": record.by_degree,
                    "map": map,
                    "kernels": kernels.times,
                },
            }),
        ))
    }

    /// Recall against wall time, from the `bench.json` that `xgcn-gpu bench --out` writes.
    pub fn of_comparison(path: impl AsRef<Path>, title: &str) -> Result<Self> {
        let path = path.as_ref();
        let bench = serde_json::from_slice::<Value>(&std::fs::read(path).at(path)?).ok();
        let is_row = |row: &Value| row["model"].is_string() && row["trials"].is_array();
        let bench = bench
            .filter(|bench| bench["rows"].as_array().is_some_and(|rows| rows.iter().all(is_row)))
            .ok_or_else(|| Error::file(path, "is not the result of `xgcn-gpu bench`"))?;
        let fields = json!({ "title": title, "bench": bench, "data": { "rows": bench["rows"] } });
        Ok(Self::render("comparison.html", fields))
    }

    fn render(page: &str, mut fields: Value) -> Self {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(minijinja::UndefinedBehavior::Chainable);
        templates.set_loader(|name| {
            Ok(TEMPLATES.get_file(name).and_then(|file| file.contents_utf8()).map(str::to_owned))
        });
        templates.add_filter("fixed", |value: minijinja::Value, decimals: usize| {
            f64::try_from(value).map_or("–".to_owned(), |value| format!("{value:.decimals$}"))
        });
        // The library's second script typesets formulas, which nothing here has.
        let scripts = plotly::Plot::offline_js_sources();
        fields["plotly"] = scripts.split_inclusive("</script>").next().into();
        let html = templates.get_template(page).and_then(|page| page.render(Serde(&fields)));
        Self { html: html.unwrap_or_else(|cause| panic!("{page} is broken: {cause:#}")) }
    }

    pub fn html(&self) -> &str {
        &self.html
    }

    /// Writes the page whole or not at all. `force` replaces an existing file.
    pub fn save(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        let file = OutputFile::create(path.as_ref(), force)?;
        file.write(|out| out.write_all(self.html.as_bytes()))?;
        file.commit()
    }
}
