//! What the names in a header row say.

const SOURCES: &[&str] = &[
    "source", "src", "from", "follower", "head", "start", "subject", "sender", "origin", "citing",
];
const TARGETS: &[&str] = &[
    "target",
    "tgt",
    "trg",
    "dst",
    "dest",
    "destination",
    "to",
    "followee",
    "followed",
    "following",
    "tail",
    "end",
    "object",
    "receiver",
    "recipient",
    "cited",
    "friend",
];
const USERS: &[&str] =
    &["user", "uid", "customer", "buyer", "member", "client", "reviewer", "visitor"];
const ITEMS: &[&str] = &[
    "item", "iid", "product", "movie", "book", "song", "track", "artist", "article", "sku", "asin",
];
const NODES: &[&str] =
    &["id", "node", "vertex", "name", "title", "person", "account", "author", "character"];
const AFFIXES: &[&str] = &["id", "idx", "index", "name", "node", "numeric", "user"];

/// A column's name without case, punctuation, numbering or a type: `User_ID:token` is `user`.
fn stem(field: &[u8]) -> String {
    let text = String::from_utf8_lossy(field).to_lowercase();
    let untyped = text.trim_start_matches(':').split(':').next().unwrap_or_default();
    let mut stem: String = untyped.chars().filter(|c| c.is_alphabetic()).collect();
    while !is_listed(&stem)
        && let Some(shorter) = (AFFIXES.iter())
            .find_map(|affix| stem.strip_suffix(affix).or_else(|| stem.strip_prefix(affix)))
    {
        stem = shorter.to_owned();
    }
    stem
}

fn is_listed(stem: &str) -> bool {
    [SOURCES, TARGETS, USERS, ITEMS, NODES].iter().any(|names| names.contains(&stem))
}

pub struct Header {
    stems: Vec<String>,
    /// A data frame writes its index as a first column with no name.
    indexed: bool,
}

impl Header {
    pub fn new(fields: &[impl AsRef<[u8]>]) -> Self {
        Self {
            stems: fields.iter().map(|field| stem(field.as_ref())).collect(),
            indexed: fields.len() > 2 && fields[0].as_ref().is_empty(),
        }
    }

    pub fn is_indexed(&self) -> bool {
        self.indexed
    }

    /// Whether the row can be told from an edge by its names alone.
    pub fn has_usual_names(&self) -> bool {
        self.stems.iter().filter(|stem| is_listed(stem)).count() >= 2
    }

    /// The source and target columns: those that are named as such, or else the first two.
    pub fn columns(&self) -> [usize; 2] {
        let first = usize::from(self.indexed);
        (self.pair(SOURCES, TARGETS).or_else(|| self.pair(USERS, ITEMS)))
            .or_else(|| self.pair(USERS, TARGETS).filter(|[user, target]| user < target))
            .unwrap_or([first, first + 1])
    }

    pub fn pairs_users_with_items(&self, [source, target]: [usize; 2]) -> bool {
        let is = |column: usize, names: &[&str]| {
            self.stems.get(column).is_some_and(|stem| names.contains(&&**stem))
        };
        is(source, USERS) && is(target, ITEMS) || is(source, ITEMS) && is(target, USERS)
    }

    fn pair(&self, sources: &[&str], targets: &[&str]) -> Option<[usize; 2]> {
        // The lists put the surest names first: `source` beats `start`.
        let find = |names: &[&str]| {
            names.iter().find_map(|name| self.stems.iter().position(|stem| stem == name))
        };
        Some([find(sources)?, find(targets)?])
    }
}
