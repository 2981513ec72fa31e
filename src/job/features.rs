//! Reading the features of nodes, for a training or for a run that has some already.

use super::Runner;
use crate::graph::{Content, Encoder, Graph, Ids, Kind, Side, SparseRows};
use crate::io::{Features, Origin};
use crate::message::{Argument, message};
use crate::run::{Run, checksum_of_rows};
use crate::train::compression;
use crate::{Error, Result};

/// The most values in a node's vector of content. Two sides have half each.
const CONTENT_DIM: usize = 128;

/// Tables or matrices with a row for each node. docs/features.md says what they may hold.
#[derive(Default)]
#[non_exhaustive]
pub struct FeatureInputs {
    /// In a bipartite graph, they are of the side that their ids belong to.
    pub nodes: Option<Origin>,
    /// Of the sources of a bipartite graph.
    pub sources: Option<Origin>,
    /// Of its targets.
    pub targets: Option<Origin>,
}

impl FeatureInputs {
    pub(super) fn origins(&self) -> impl Iterator<Item = &Origin> {
        [&self.nodes, &self.sources, &self.targets].into_iter().flatten()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.origins().next().is_none()
    }

    /// Each table with its side, that of the sources first. `encoders` are those of a trained run.
    fn read(self, ids: &Ids, kind: Kind, encoders: &[Encoder]) -> Result<Vec<Described>> {
        let is_bipartite = kind == Kind::Bipartite;
        if !is_bipartite && (self.sources.is_some() || self.targets.is_some()) {
            let cause = format!("the graph is {kind}, so it has one set of nodes; pass ");
            return Err(Error::Usage(message![cause, Argument::named("features")]));
        }
        let schemas: Vec<_> = encoders.iter().map(|encoder| &encoder.schema).collect();
        let given = [
            (self.nodes, None),
            (self.sources, Some(Side::Source)),
            (self.targets, Some(Side::Target)),
        ];
        let mut tables = Vec::new();
        for (origin, mut side) in given {
            let Some(origin) = origin else { continue };
            let mut features = Features::read_table(origin, ids, &schemas)?;
            if is_bipartite && side.is_none() {
                side = match (features.side_by_name(ids), encoders) {
                    (None, [only]) => only.side,
                    _ => Some(features.side_in(ids)?),
                };
            }
            features.spell_ids_like(ids, side.unwrap_or(Side::Target));
            tables.push(Described { side, features });
        }
        tables.sort_by_key(|table| table.side == Some(Side::Target));
        if tables.array_windows().any(|[a, b]| a.side == b.side) {
            return Err(Error::usage(
                "two tables have the features of one side; join them into one",
            ));
        }
        Ok(tables)
    }
}

struct Described {
    /// Absent unless the graph is bipartite.
    side: Option<Side>,
    features: Features,
}

impl Described {
    fn side(&self) -> Side {
        self.side.unwrap_or(Side::Target)
    }

    /// The node of each row.
    fn nodes(&self, ids: &Ids) -> Vec<u32> {
        self.features.ids().filter_map(|id| ids.find(self.side(), &id)).collect()
    }

    fn whose(&self) -> &'static str {
        match self.side {
            None => "nodes",
            Some(Side::Source) => "sources",
            Some(Side::Target) => "targets",
        }
    }
}

/// `ids` with those of the tables, and the new number of each of its nodes.
fn with_ids_of(ids: &Ids, tables: &[Described]) -> Result<(Ids, Vec<u32>)> {
    let mut all = ids.clone();
    let mut numbers: Vec<_> = (0..ids.len() as u32).collect();
    for table in tables {
        let (joined, [moved, _]) = all.union(&table.features.ids_like(ids, table.side())?)?;
        numbers.iter_mut().for_each(|number| *number = moved[*number as usize]);
        all = joined;
    }
    Ok((all, numbers))
}

/// The rows by rising node, so that the order of a file's lines changes nothing.
fn by_node(nodes: Vec<u32>, rows: SparseRows) -> (Vec<u32>, SparseRows) {
    if nodes.is_sorted() {
        return (nodes, rows);
    }
    let mut order: Vec<_> = (0..nodes.len()).collect();
    order.sort_unstable_by_key(|&row| nodes[row]);
    let sorted = SparseRows::from_rows(rows.cols, order.iter().map(|&row| rows.row(row)));
    (order.iter().map(|&row| nodes[row]).collect(), sorted)
}

impl Runner {
    /// The graph with the features as its content, and with the nodes that only they name.
    pub(super) fn describe_nodes(
        &self,
        old_ids: &Ids,
        graph: &Graph,
        inputs: FeatureInputs,
        seed: u32,
    ) -> Result<(Ids, Graph)> {
        let tables = inputs.read(old_ids, graph.kind(), &[])?;
        let (ids, numbers) = with_ids_of(old_ids, &tables)?;
        let most_dim = CONTENT_DIM / tables.len();
        let mut encoders = Vec::new();
        let mut described = Vec::new();
        for table in tables {
            let Described { side, ref features } = table;
            features.check_coverage(old_ids, table.side(), |text| self.warn(text))?;
            let (schema, phrases) = features.understand()?;
            self.notice(format!(
                "features of {} {} from {}:\n  {}",
                features.rows(),
                table.whose(),
                features.name().display(),
                phrases.join("\n  ")
            ));
            let (nodes, rows) = by_node(table.nodes(&ids), features.encode(&schema)?);
            let (dim, projection) = compression::projection(self.gpu()?, &rows, most_dim, seed)?;
            encoders.push(Encoder { side, schema, dim, projection });
            described.push((nodes, rows));
        }
        let mut content = Content::new(encoders, ids.len(), checksum_of_rows(&described));
        for (encoder, (nodes, rows)) in described.iter().enumerate() {
            content.describe(encoder, nodes, rows);
        }
        if let added @ 1.. = ids.len() - old_ids.len() {
            self.notice(format!("{added} nodes have features and no link"));
        }
        let graph = graph.renumbered(&numbers, ids.len(), ids.first_target());
        Ok((ids, graph.with_content(content)))
    }

    /// The run with new features, for new nodes or for old ones, and the number of their rows.
    pub(super) fn add_features(&self, old: &Run, inputs: FeatureInputs) -> Result<(Run, usize)> {
        let Some(encoders) = old.graph.content().map(Content::encoders) else {
            let cause = "this run has learned from no features; train it with ";
            return Err(Error::Data(message![cause, Argument::named("features")]));
        };
        let tables = inputs.read(&old.ids, old.graph.kind(), encoders)?;
        let (ids, numbers) = with_ids_of(&old.ids, &tables)?;
        let before = old.graph.renumbered(&numbers, ids.len(), ids.first_target());
        let mut content = before.content().expect("renumbering keeps the content").clone();
        for table in &tables {
            let name = table.features.name();
            let Some(encoder) = encoders.iter().position(|encoder| encoder.side == table.side)
            else {
                let cause = format!(
                    "describes {}, whose features the run has not learned from",
                    table.whose()
                );
                return Err(Error::file(name, cause));
            };
            // A matrix of only the new rows would be taken for those of the first nodes.
            if table.features.lacks_ids() {
                table.features.check_coverage(&old.ids, table.side(), drop)?;
            }
            let schema = &encoders[encoder].schema;
            let rows = table.features.encode(schema)?;
            for warning in table.features.unread_cells(schema)? {
                self.warn(format!("{}: {warning}", name.display()));
            }
            content.describe(encoder, &table.nodes(&ids), &rows);
        }
        let after = before.clone().with_content(content);
        let rows = tables.iter().map(|table| table.features.rows()).sum();
        Ok((old.moved_to(ids, &numbers, &before, after)?, rows))
    }
}
