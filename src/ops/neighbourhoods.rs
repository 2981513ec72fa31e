//! The graph on the device, for kernels that follow links from node to node.

use crate::gpu::{Array, Gpu, Kernel};
use crate::graph::{Csr, Graph, Kind};
use crate::{Error, Result};

const PAGES: [&str; 16] = [
    "page0", "page1", "page2", "page3", "page4", "page5", "page6", "page7", "page8", "page9",
    "page10", "page11", "page12", "page13", "page14", "page15",
];
/// What the walk binds besides the graph.
const OTHER_BINDINGS: usize = 5;

/// Four words for each node, then all the lists of neighbours, cut into pages of one binding.
/// `shaders/common/neighbourhoods.wgsl` reads it.
pub struct Neighbourhoods {
    pages: Vec<Array<u32>>,
    pub(super) nodes: usize,
    pub(super) first_target: usize,
    pub(super) directed: bool,
}

impl Neighbourhoods {
    pub fn upload(gpu: &Gpu, graph: &Graph) -> Result<Self> {
        Self::of(gpu, graph, [graph.outward(), graph.inward()], graph.kind() == Kind::Directed)
            .ok_or_else(|| {
                Error::Data(
                    "this graph is too large for the second stage on this device; pass --no-rerank"
                        .into(),
                )
            })
    }

    /// With directions dropped, and each list sorted.
    pub fn undirected(gpu: &Gpu, graph: &Graph) -> Result<Self> {
        Self::of(gpu, graph, [graph.both_ways(); 2], false).ok_or_else(|| {
            Error::Data("this graph is too large for this model on this device".into())
        })
    }

    fn of(gpu: &Gpu, graph: &Graph, [outward, inward]: [&Csr; 2], directed: bool) -> Option<Self> {
        let links = graph.both_ways();
        let (headers, words) = (4 * graph.nodes(), 4 * graph.nodes() + links.entries());
        let most_pages = PAGES.len().min(gpu.info().max_bindings - OTHER_BINDINGS);
        let page_words = (gpu.chunk_bytes() / 4).max(words.div_ceil(most_pages));
        if 4 * page_words > gpu.binding_bytes() || words > u32::MAX as usize {
            return None;
        }
        let header = |node: usize| {
            let start = headers + links.span(node).start;
            [start, links.degree(node), outward.degree(node), inward.degree(node)]
                .map(|word| word as u32)
        };
        let list = |node: usize| -> Vec<u32> {
            let mut list = links.row(node).to_vec();
            if directed {
                let is_in = |row: &[u32], other: &u32| i8::from(row.binary_search(other).is_ok());
                list.sort_by_cached_key(|other| {
                    is_in(inward.row(node), other) - is_in(outward.row(node), other)
                });
            }
            list
        };
        let mut all = (0..graph.nodes()).flat_map(header).chain((0..graph.nodes()).flat_map(list));
        let pages = (0..words).step_by(page_words).map(|first| {
            let page = Array::zeros(gpu, page_words.min(words - first));
            if !gpu.is_planner() {
                page.write(&all.by_ref().take(page.len()).collect::<Vec<_>>());
            }
            page
        });
        Some(Self {
            pages: pages.collect(),
            nodes: graph.nodes(),
            first_target: graph.targets().start,
            directed,
        })
    }

    pub(super) fn bind(&self, kernel: Kernel) -> Kernel {
        let kernel = (kernel.constant("PAGES", self.pages.len()))
            .constant("DIRECTED", self.directed)
            .number("page_words", self.pages[0].len());
        PAGES.iter().zip(&self.pages).fold(kernel, |kernel, (name, page)| kernel.input(name, page))
    }
}
