//! The features of a source and a candidate. A saved second stage depends on their order and scales.

use serde::{Deserialize, Serialize};

use super::Forecast;
use super::activity::{ACTIVITY_FEATURES, activity};
use super::similarity::{SIMILARITIES, Similarity};
use crate::graph::Graph;

/// The columns that the second stage's network reads.
///
/// `shaders/rerank/structure.wgsl` writes those up to [`EmbeddingScore`](Self::EmbeddingScore), each
/// as a logarithm. `affinity.wgsl` writes the next four, and `node_features.wgsl` the rest.
///
/// The *mass* at a node is the chance that a random walk from the source is there. The *similarity* of
/// a node is the cosine between its set of neighbours and the source's.
#[derive(Clone, Copy)]
pub enum Feature {
    /// A weighted sum of the mass after two, three and four steps.
    PageRank,
    MassAfterTwoSteps,
    MassAfterThreeSteps,
    TwoStepPaths,

    // Two-step paths by the directions of their links, as seen from the source.
    PathsOutOut,
    PathsOutIn,
    PathsInOut,
    PathsInIn,

    CommonNeighbours,
    /// Common neighbours, each over the logarithm of its degree.
    AdamicAdar,
    /// Common neighbours, each over its degree.
    ResourceAllocation,
    /// The links from the common neighbours to the source's other neighbours.
    CommonNeighbourTies,

    // Sums over the candidate's neighbours, which take the walk one step further.
    ThirdStepMass,
    /// Each term is divided by the root of the neighbour's degree, not by the degree.
    ThirdStepMassByRootDegree,
    NeighbourSimilarity,
    FourthStepMass,

    NeighbourSimilarityCubed,
    /// Of the nodes that link to the candidate: the squared share of targets in common with the source.
    FollowerSimilaritySquared,
    /// Of those nodes: the paths along two links from the source.
    FollowerPaths,
    /// [`CommonNeighbourTies`](Self::CommonNeighbourTies), each over the neighbour's degree.
    CommonNeighbourTieShare,

    LargestNeighbourSimilarity,
    LargestResourceAllocation,
    /// The candidate's neighbours that are two steps from the source, and not one.
    NeighboursTwoStepsAway,
    LinksToSource,

    TargetOutDegree,
    TargetInDegree,
    TargetMutualDegree,
    /// The mass that is back at the source.
    ReturnAfterTwoSteps,

    SourceOutDegree,
    SourceInDegree,
    SourceMutualDegree,
    ReturnAfterThreeSteps,

    /// The dot product of the two vectors.
    EmbeddingScore,
    // How close the candidate's vector lies to those of some of the source's own targets.
    MeanCloseness,
    BestCloseness,
    SoftBestCloseness,

    /// How often its neighbours link with each other.
    SourceClustering,
    SourceMeanNeighbourDegree,
    /// How close its neighbours' vectors lie to its own.
    SourceNeighbourCloseness,
    SourceSquaredLength,

    TargetClustering,
    TargetMeanNeighbourDegree,
    TargetNeighbourCloseness,
    TargetSquaredLength,
}

/// Those that the graph gives. They come first.
pub(super) const STRUCTURE_FEATURES: usize = Feature::EmbeddingScore as usize;
/// Those of one node by itself.
pub const NODE_FEATURES: usize =
    Feature::TargetClustering as usize - Feature::SourceClustering as usize;
pub const PAIR_FEATURES: usize = Feature::TargetSquaredLength as usize + 1;

/// In a row of node features, the forecast follows the node's activity.
pub(super) const FORECAST_COLUMN: usize = NODE_FEATURES + ACTIVITY_FEATURES;
/// Where the target's forecast lies among the features of a pair.
pub(super) const TARGET_FORECAST: usize = Feature::TargetClustering as usize + FORECAST_COLUMN;
/// Three of the source's activity, and the pair's succession.
const LAST_FEATURES: usize = 4;

/// The most neighbours of a candidate that are looked up. They take most of the second stage's time.
const LOOKUPS: usize = 64;
/// With times there are more candidates, and the links around one say less than its activity.
const LOOKUPS_WITH_TIMES: usize = 32;

/// Which features a second stage reads: each [`Feature`], and what its fields add.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FeatureSet {
    /// Present for a graph with times or weights. The target's activity (see `activity.rs`) and its
    /// forecast follow, then the start of the source's activity, and with times the pair's
    /// [`Succession`](super::Succession). The walk's first step is weighted, and
    /// [`Feature::LinksToSource`] grows with that link's strength.
    #[serde(rename = "with-activity")]
    pub(crate) forecast: Option<Forecast>,
    /// The most neighbours of a candidate that its features are worked out from.
    pub(crate) lookups: usize,
    /// For a graph whose nodes have features. Each [`Similarity`] comes last.
    pub(crate) has_content: bool,
}

impl Default for FeatureSet {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl FeatureSet {
    pub const PLAIN: Self = Self { forecast: None, lookups: LOOKUPS, has_content: false };

    /// The set for this graph, with a forecast that is yet to be fitted.
    pub fn of(graph: &Graph) -> Self {
        Self {
            forecast: graph.has_strengths().then_some(Forecast::NONE),
            lookups: if graph.has_times() { LOOKUPS_WITH_TIMES } else { LOOKUPS },
            has_content: graph.content().is_some(),
        }
    }

    /// The set for this graph. With times, its forecast is fitted to the graph's past.
    pub fn fitted_to(graph: &Graph) -> Self {
        let mut set = Self::of(graph);
        if graph.has_times() {
            set.forecast = Some(Forecast::fit(graph));
        }
        set
    }

    pub fn has_activity(self) -> bool {
        self.forecast.is_some()
    }

    /// Present if the second stage heeds times when it ranks in this graph.
    pub(super) fn forecast_in(self, graph: &Graph) -> Option<Forecast> {
        self.forecast.filter(|_| graph.has_times())
    }

    pub fn node_columns(self) -> usize {
        if self.has_activity() { FORECAST_COLUMN + 1 } else { NODE_FEATURES }
    }

    pub fn pair_columns(self) -> usize {
        self.columns_before_content() + if self.has_content { SIMILARITIES } else { 0 }
    }

    pub(super) fn column_of(self, similarity: Similarity) -> usize {
        self.columns_before_content() + similarity as usize
    }

    pub(super) fn columns_before_content(self) -> usize {
        if self.has_activity() { TARGET_FORECAST + 1 + LAST_FEATURES } else { PAIR_FEATURES }
    }

    /// Whole rows of node features, from rows of the plain ones.
    pub fn complete(self, plain: Vec<f32>, graph: &Graph) -> Vec<f32> {
        let Some(forecast) = self.forecast else { return plain };
        let mut rows = Vec::with_capacity(graph.nodes() * self.node_columns());
        for (plain, activity) in plain.chunks(NODE_FEATURES).zip(activity(graph)) {
            rows.extend(plain);
            rows.extend(activity);
            rows.push(forecast.log_rate(&activity));
        }
        rows
    }
}
