//! Measuring a finished ranking: overall, and for groups of the held-out links.

use serde::{Deserialize, Serialize};

use super::variety::Variety;
use super::{BySource, Metrics, Ranker, Request, Scoring};
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut, Kind};
use crate::{Error, Result};

/// Metrics on held-out links, overall and by group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Those that have a held-out link.
    pub sources: usize,
    #[serde(flatten)]
    pub overall: Metrics,
    /// Tenths of the held-out sources, by rising number of known targets.
    pub by_degree: Vec<Group>,
    /// On a directed graph: links whose reverse is known, which are far easier, and the others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_reverse_link: Vec<Group>,
    #[serde(skip)]
    pub(crate) by_source: BySource,
}

/// The metrics of some of the held-out links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    pub group: String,
    pub sources: usize,
    pub edges: usize,
    #[serde(flatten)]
    pub metrics: Metrics,
}

/// A part of the held-out links, while it is being measured.
struct Part {
    name: String,
    links: HeldOut,
    measured: BySource,
}

impl Evaluation {
    pub(crate) fn measure(
        gpu: &Gpu,
        scorer: &dyn Scoring,
        known: &Graph,
        held_out: &HeldOut,
        cuts: &[usize],
        seed: u32,
    ) -> Result<Self> {
        let ranker = Self::ranker(gpu, scorer, known, held_out, cuts, seed)?;
        let parts = |groups: Vec<(String, HeldOut)>| -> Vec<Part> {
            let part = |(name, links)| Part { name, links, measured: BySource::new(cuts) };
            groups.into_iter().map(part).collect()
        };
        let mut by_degree = parts(degree_deciles(known, held_out));
        let mut by_reverse_link = parts(reverse_link_groups(known, held_out));
        let mut by_source = BySource::new(cuts);
        let mut variety = Variety::new(known);
        for &batch in &ranker.request().batches {
            gpu.check()?;
            for (&source, list) in batch.iter().zip(ranker.lists(batch)?) {
                by_source.push(&list, held_out.targets(source));
                variety.push(&list);
                for part in by_degree.iter_mut().chain(&mut by_reverse_link) {
                    let wanted = part.links.targets(source);
                    if !wanted.is_empty() {
                        part.measured.push(&list, wanted);
                    }
                }
            }
        }
        let mut overall = by_source.means();
        variety.add_to(&mut overall, cuts);
        Ok(Self {
            sources: by_source.sources(),
            overall,
            by_degree: by_degree.into_iter().map(Part::into_group).collect(),
            by_reverse_link: by_reverse_link.into_iter().map(Part::into_group).collect(),
            by_source,
        })
    }

    /// It has all that [`measure`](Self::measure) allocates on the device.
    pub(crate) fn ranker<'a>(
        gpu: &Gpu,
        scorer: &dyn Scoring,
        known: &'a Graph,
        held_out: &'a HeldOut,
        cuts: &[usize],
        seed: u32,
    ) -> Result<Box<dyn Ranker + 'a>> {
        let longest = cuts.iter().max().ok_or_else(|| Error::usage("no list length is given"))?;
        scorer.ranker(gpu, Request::new(gpu, known, held_out.sources(), *longest, seed)?)
    }
}

impl Part {
    fn into_group(self) -> Group {
        Group {
            group: self.name,
            sources: self.links.sources().len(),
            edges: self.links.len(),
            metrics: self.measured.means(),
        }
    }
}

fn degree_deciles(known: &Graph, held_out: &HeldOut) -> Vec<(String, HeldOut)> {
    let with_degree = |source: u32| (known.outward().degree(source as usize), source);
    let mut sources: Vec<_> = held_out.sources().iter().copied().map(with_degree).collect();
    sources.sort_unstable();
    let deciles = (0..10).filter_map(|decile| {
        let members = &sources[decile * sources.len() / 10..(decile + 1) * sources.len() / 10];
        let span = *members.first()?..=*members.last()?;
        let name = format!("degree {} to {}", span.start().0, span.end().0);
        Some((name, held_out.filtered(|[source, _]| span.contains(&with_degree(source)))))
    });
    deciles.collect()
}

fn reverse_link_groups(known: &Graph, held_out: &HeldOut) -> Vec<(String, HeldOut)> {
    if known.kind() != Kind::Directed {
        return Vec::new();
    }
    let reversed = |[source, target]: [u32; 2]| {
        (target as usize) < known.nodes() && known.outward().contains([target, source])
    };
    [("reverse link known", true), ("reverse link unknown", false)]
        .into_iter()
        .map(|(name, wanted)| (name.to_owned(), held_out.filtered(|pair| reversed(pair) == wanted)))
        .filter(|(_, set)| !set.is_empty())
        .collect()
}
