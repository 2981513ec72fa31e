//! The links that the second stage learns from, and that the embeddings must not have seen by then.

use hashbrown::HashSet;

use crate::graph::{self, Chronology, FEW_SOURCES, Graph, HeldOut, Pair};
use crate::models::Recipe;
use crate::rerank::FeatureSet;

/// At most one link in this many is hidden at random, or as one of its source's last.
const LINKS_PER_HIDDEN: usize = 10;
/// With features, at least one hidden link in this many is of a node that is left with none, like a new one.
const HIDDEN_PER_NEWCOMER_LINK: usize = 10;
/// With times, the shares of the links that were still to come at each moment.
const MOMENTS: [f64; 4] = [0.25, 0.16, 0.1, 0.04];
/// If those are followed by links to few targets, the network would learn these targets by heart. The
/// moments then reach further back, although that leaves the embeddings fewer links.
const MORE_MOMENTS: [f64; 8] = [0.5, 0.43, 0.37, 0.3, 0.24, 0.17, 0.1, 0.04];
const FEW_TARGETS: usize = 300;
/// A lesson asks for this share of the links: those that came next.
const HORIZON: f64 = 0.1;
/// The most of a source's last links that are hidden.
const LAST_LINKS: usize = 8;

pub struct Hidden {
    /// What the second stage is to read. With times, its forecast is fitted already.
    pub set: FeatureSet,
    /// What the embeddings are trained on.
    pub visible: Graph,
    /// Without times there is only one.
    pub lessons: Vec<Lesson>,
    /// The training links that even the last lesson's graph lacks.
    pub never_shown: Vec<Pair>,
}

/// A graph, and links that it lacks.
pub struct Lesson {
    /// What the graph has gained since the lesson before.
    pub shown: Vec<Pair>,
    pub wanted: HeldOut,
    /// The most of the wanted links that become examples.
    pub most_examples: usize,
}

impl Lesson {
    fn new(shown: Vec<Pair>, wanted: &[Pair], most_examples: usize) -> Self {
        let most_examples = most_examples.min(wanted.len());
        Self { shown, wanted: HeldOut::from_pairs(wanted), most_examples }
    }
}

impl Hidden {
    /// `None` if the recipe has no second stage.
    pub fn new(train: &Graph, recipe: &Recipe) -> Option<Self> {
        if !recipe.rerank {
            return None;
        }
        // The second stage needs these anyway, and every graph made from this one then inherits them.
        train.inward();
        let count = recipe.rerank_links.min(train.edges() / LINKS_PER_HIDDEN);
        // The validation edges were drawn with the seed itself.
        let other_seed = !recipe.seed;
        Some(if train.has_times() {
            Self::by_time(train, count, recipe.rerank_links, other_seed)
        } else {
            Self::at_random(train, count, recipe.rerank_links, other_seed)
        })
    }

    fn at_random(train: &Graph, count: usize, most_examples: usize, seed: u32) -> Self {
        let mut split = graph::split(train, count, 0, seed);
        if train.content().is_some() {
            let link_counts = split.train.link_counts();
            let is_of_a_newcomer =
                |link: &&Pair| link.iter().any(|&node| link_counts[node as usize] == 0);
            let so_far = split.valid.iter().filter(is_of_a_newcomer).count();
            let lacking = (count / HIDDEN_PER_NEWCOMER_LINK).saturating_sub(so_far);
            let links = graph::links_of_newcomers(&split.train, lacking, seed);
            split.train = split.train.without(&links);
            split.valid.extend(links);
        }
        let mirrored = mirrored(train, &split.valid).take(most_examples - count);
        let wanted: Vec<_> = split.valid.iter().copied().chain(mirrored).collect();
        let lesson = Lesson::new(Vec::new(), &wanted, most_examples);
        Self {
            set: FeatureSet::of(train),
            visible: split.train,
            lessons: vec![lesson],
            never_shown: split.valid,
        }
    }

    fn by_time(train: &Graph, most_last_links: usize, most_examples: usize, seed: u32) -> Self {
        let chronology = Chronology::of(train, seed);
        let moments = moments(train, &chronology);
        let to_come: Vec<_> =
            moments.iter().map(|share| (share * train.edges() as f64) as usize).collect();
        let horizon = (HORIZON * train.edges() as f64) as usize;
        let after_first = to_come[0];
        let after_last = to_come[moments.len() - 1];
        let newest: Vec<_> = chronology.links().take(after_first).collect();
        let mut visible = train.without(&newest);

        let mut lessons = Vec::new();
        let mut earlier_count = after_first;
        for count in to_come {
            let followed = &newest[count.saturating_sub(horizon)..count];
            let mut wanted = visible.between_known_nodes(&newest[count..], followed);
            wanted.extend(mirrored(train, &wanted).collect::<Vec<_>>());
            let shown = newest[count..earlier_count].to_vec();
            let share = most_examples.div_ceil(moments.len());
            lessons.push(Lesson::new(shown, &wanted, share));
            earlier_count = count;
        }

        // In a log of ratings, say, a moment is followed by a handful of known sources. Only then are
        // last links asked for, since their graph gives away the future of the other sources.
        if lessons.iter().all(|lesson| lesson.wanted.sources().len() < FEW_SOURCES) {
            let links = Chronology::of(&visible, seed).last_of_sources(most_last_links, LAST_LINKS);
            visible = visible.without(&links);
            for lesson in &mut lessons {
                lesson.most_examples = lesson.most_examples.min(most_examples / 2 / moments.len());
            }
            let lesson = Lesson::new(Vec::new(), &links, most_examples / 2);
            lessons[0].shown = links;
            lessons.insert(0, lesson);
        }
        if train.content().is_some() {
            let links = graph::links_of_newcomers(&visible, most_last_links / 2, seed);
            visible = visible.without(&links);
            let lesson = Lesson::new(Vec::new(), &links, most_examples / 4);
            lessons[0].shown.extend(links);
            lessons.insert(0, lesson);
        }
        Self {
            set: FeatureSet::fitted_to(train),
            visible,
            lessons,
            never_shown: newest[..after_last].to_vec(),
        }
    }
}

fn moments(train: &Graph, chronology: &Chronology) -> &'static [f64] {
    let count = (MOMENTS[0] * train.edges() as f64) as usize;
    let newest: Vec<_> = chronology.links().take(count).collect();
    let followed = train.without(&newest).between_known_nodes(&[], &newest);
    let targets: HashSet<_> = followed.iter().map(|&[_, target]| target).collect();
    if targets.len() < FEW_TARGETS { &MORE_MOMENTS } else { &MOMENTS }
}

/// Seen from its other end, an undirected link is one more example.
fn mirrored(graph: &Graph, links: &[Pair]) -> impl Iterator<Item = Pair> {
    let links = if graph.is_directed() { &[] } else { links };
    links.iter().map(|&[a, b]| [b, a])
}

/// The graph that the embeddings are trained on.
pub fn visible<'a>(train: &'a Graph, hidden: Option<&'a Hidden>) -> &'a Graph {
    hidden.map_or(train, |hidden| &hidden.visible)
}
