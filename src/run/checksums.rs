//! What a training was started with, so that resuming it can refuse anything else.

use flate2::Crc;
use serde::{Deserialize, Serialize};

use super::Record;
use crate::graph::{Attributes, Csr, Graph, HeldOut, Ids, Kind, SparseRows, Times};
use crate::models::Recipe;

/// Checksums of the data. They do not depend on how its files were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksums {
    kind: Kind,
    nodes: usize,
    edges: usize,
    ids: u32,
    links: u32,
    weights: u32,
    times: u32,
    valid: u32,
    test: u32,
    #[serde(default)]
    init: u32,
    #[serde(default)]
    seen: u32,
    #[serde(default)]
    features: u32,
}

fn checksum<T: bytemuck::Pod>(parts: impl IntoIterator<Item = impl AsRef<[T]>>) -> u32 {
    let mut sum = Crc::new();
    parts.into_iter().for_each(|part| sum.update(bytemuck::cast_slice(part.as_ref())));
    sum.sum()
}

/// Of some tables, each of which has a row for some nodes.
pub fn checksum_of_rows(tables: &[(Vec<u32>, SparseRows)]) -> u32 {
    checksum(tables.iter().flat_map(|(nodes, rows)| {
        let offsets = bytemuck::cast_slice(rows.pattern.offsets());
        [nodes, offsets, rows.pattern.columns(), bytemuck::cast_slice(&rows.values)]
    }))
}

impl Checksums {
    pub fn of(
        ids: &Ids,
        graph: &Graph,
        valid: Option<&HeldOut>,
        test: Option<&HeldOut>,
        init: Option<&[f32]>,
    ) -> Self {
        let (text, ends) = ids.parts();
        let links = graph.outward();
        let links_if = |given: bool| given.then(|| links.pairs()).into_iter().flatten();
        let held_out = |held_out: Option<&HeldOut>| checksum(held_out.map(HeldOut::pairs));
        Self {
            kind: graph.kind(),
            nodes: graph.nodes(),
            edges: graph.edges(),
            ids: checksum([text.as_bytes(), bytemuck::cast_slice(ends)]),
            links: checksum([bytemuck::cast_slice(links.offsets()), links.columns()]),
            weights: checksum(links_if(graph.has_weights()).map(|link| [graph.weight(link)])),
            times: checksum(graph.attributes().and_then(Attributes::times).map(Times::values)),
            valid: held_out(valid),
            test: held_out(test),
            init: checksum(init),
            seen: checksum(graph.seen().into_iter().flat_map(Csr::pairs)),
            features: graph.content().map_or(0, |content| content.checksum),
        }
    }

    fn difference(&self, now: &Self) -> Option<String> {
        let size = |inputs: &Self| {
            format!(
                "{} with {} nodes and {} training edges",
                inputs.kind, inputs.nodes, inputs.edges
            )
        };
        if size(self) != size(now) {
            return Some(format!("the graph was {}, and is now {}", size(self), size(now)));
        }
        let changes = [
            (self.ids != now.ids, "graph's ids"),
            (self.links != now.links, "graph's edges"),
            (self.weights != now.weights, "graph's weights"),
            (self.times != now.times, "graph's times"),
            (self.seen != now.seen, "pairs that are no links"),
            (self.valid != now.valid, "validation edges"),
            (self.test != now.test, "test edges"),
            (self.features != now.features, "nodes' features"),
            (self.init != now.init, "vectors to start from"),
        ];
        changes
            .into_iter()
            .find_map(|(changed, what)| changed.then(|| format!("the {what} have changed")))
    }
}

impl Record {
    /// How the training of `now` differs from this one, if it does.
    pub(crate) fn difference(&self, now: &Self) -> Option<String> {
        // A setting that is newer than the run had its default there.
        let earlier =
            Recipe::resolve(&self.settings).map(|recipe| recipe.settings()).unwrap_or_default();
        let recipe = Recipe::resolve(&now.settings).ok();
        let is_used = |key: &str| recipe.as_ref().is_none_or(|recipe| recipe.uses(key));
        let used = now.settings.iter().filter(|(key, _)| is_used(key));
        let changed = used.filter_map(|(key, value)| match earlier.get(key) {
            Some(old) if old == value => None,
            Some(old) => Some(format!("{key} was {old} and is now {value}")),
            None => Some(format!("{key} was not set")),
        });
        let changed: Vec<_> = changed.collect();
        match self.checksums.zip(now.checksums) {
            None => Some("it was updated, or saved by an earlier release".to_owned()),
            Some(_) if !changed.is_empty() => Some(changed.join(", ")),
            Some((old, new)) => old.difference(&new),
        }
    }
}
