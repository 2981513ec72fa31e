//! What the names in a header row say.

use heck::ToSnakeCase;

use crate::graph::Side;

const USERS: &str = "user uid customer buyer member client reviewer visitor shopper listener";
const ITEMS: &str = "item iid product movie film book song track artist album article business \
    sku asin isbn stock anime game video";
/// Nouns that say nothing of what kind of thing a node is.
const GENERIC: &str = "node vertex entity col column field var";
const OTHER_NODES: &str = "person account author character address email actor director drug \
    disease gene protein paper student course playlist";
/// What a node is to another of its own kind.
const PEERS: &str = "friend neighbour neighbor contact peer partner colleague coauthor spouse \
    manager boss mentor advisor opponent reference other ego alter next prev previous left right \
    first second who whom alpha beta von nach de vers quelle ziel origen origem destino";
const ATTRIBUTES: &str = "weight rating score value count quantity qty amount price stars overall \
    sign rank distance duration frequency freq time timestamp ts datetime date at year month week \
    day hour type label relation predicate action status lat latitude lon lng longitude age gender \
    text description";
/// A name that starts so is an attribute, like `num_items` or `is_friend`.
const ATTRIBUTE_STARTS: &str = "n num is has total avg mean";
const TIME_WORDS: &str = "time timestamp ts datetime unixtime date day at when epoch created";
const ROW_NUMBERS: &str = "index idx row edge unnamed";
const ID_ENDINGS: &str = "id idx index no nr num number code key ref uuid";
const CODE_ENDINGS: &str = "id code key uuid zip zipcode postcode category type class";
const TITLE_ENDINGS: &str = "name title";

/// Words for the two ends of a link, and whether they say that links have a direction.
const ENDS: [(&str, &str, bool); 13] = [
    ("source src origin", "target tgt trg dst dest destination", false),
    ("from", "to", false),
    ("start", "end", false),
    ("head", "tail", false),
    ("subject", "object", false),
    ("follower", "followee followed following follows", true),
    ("sender", "receiver recipient", true),
    ("citing citer", "cited", true),
    ("caller", "callee", true),
    ("payer", "payee", true),
    ("truster trustor rater", "trustee ratee", true),
    ("winner", "loser", true),
    ("parent", "child", true),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Item,
    /// Another node of the same kind, such as a friend.
    Peer,
    /// Any other name for nodes, such as `node1`, `target` or `anime_id`.
    Node,
    RowNumber,
    /// Known to hold no node.
    Attribute,
    Unknown,
}

/// A word like `follower` or `to`.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub side: Side,
    /// The same for the two ends that go together.
    pub family: usize,
    pub is_directed: bool,
}

/// A column's name, such as `User_ID:token`, `fromNode` or `:START_ID(Person)`.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub role: Role,
    pub end: Option<End>,
    /// The kind of thing that it names, if any: `station` in `from_station_id`.
    pub noun: String,
    /// It ends in `id` or the like.
    pub is_id: bool,
    /// It is for people to read, like `user_name` beside `user_id`.
    pub is_title: bool,
    /// Its noun is one of Neo4j's id spaces.
    pub is_id_space: bool,
    /// It is made of words that name nodes in headers, and hardly ever in data.
    pub is_usual: bool,
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn end_of(word: &str) -> Option<End> {
    ENDS.iter().enumerate().find_map(|(family, &(sources, targets, is_directed))| {
        let sides = [(sources, Side::Source), (targets, Side::Target)];
        let (_, side) = sides.into_iter().find(|(words, _)| lists(words, word))?;
        Some(End { side, family, is_directed })
    })
}

fn names_a_node(word: &str) -> bool {
    word == "friend"
        || end_of(word).is_some()
        || [USERS, ITEMS, GENERIC, OTHER_NODES].iter().any(|list| lists(list, word))
}

/// The words of a name in lower case, with `userid` as two and `users` as `user`.
fn words_of(name: &str) -> Vec<String> {
    let snake = name.to_snake_case();
    let mut words = Vec::new();
    for word in snake.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let with_ending = ["id", "name", "s"].into_iter().find_map(|ending| {
            let stem = word.strip_suffix(ending).filter(|stem| names_a_node(stem))?;
            Some([stem, ending])
        });
        words.extend(
            with_ending.as_ref().map_or(&[word][..], |both| both).iter().map(|&w| w.into()),
        );
    }
    words
}

impl Name {
    pub fn new(text: &str) -> Self {
        const LONGEST: usize = 100;
        let short = &text[..text.floor_char_boundary(LONGEST)];
        let id_space = short
            .split_once("_ID(")
            .and_then(|(_, rest)| rest.split_once(')'))
            .map(|(space, _)| space.to_lowercase());
        // RecBole and Neo4j add a type, as in `rating:float`.
        let untyped = short.trim_start_matches(':').split([':', '(']).next().unwrap_or_default();
        let mut words = words_of(untyped);
        let counts = words.len() > 1 && lists(ATTRIBUTE_STARTS, &words[0]);
        words.retain(|word| word.chars().count() > 1 && word != "numeric");
        let numbers_rows = words.first().is_some_and(|first| lists(ROW_NUMBERS, first))
            && words[1..].iter().all(|word| lists(ID_ENDINGS, word));

        let is_id = words.pop_if(|last| lists(ID_ENDINGS, last)).is_some();
        let is_title = words.pop_if(|last| lists(TITLE_ENDINGS, last)).is_some();
        let is_usual = is_id || words.iter().all(|word| names_a_node(word));
        let end = words.iter().find_map(|word| end_of(word));
        words.retain(|word| end_of(word).is_none());
        let head = words.last().map_or("", String::as_str);
        let role = if numbers_rows {
            Role::RowNumber
        } else if counts || lists(ATTRIBUTES, head) {
            Role::Attribute
        } else if lists(PEERS, head) {
            Role::Peer
        } else if end.is_none() && lists(USERS, head) {
            Role::User
        } else if end.is_none() && lists(ITEMS, head) {
            Role::Item
        } else if is_id || is_title || end.is_some() || names_a_node(head) {
            Role::Node
        } else {
            Role::Unknown
        };
        words.retain(|word| !lists(GENERIC, word));
        Self {
            text: text.to_owned(),
            role,
            end,
            is_id,
            is_title,
            is_id_space: id_space.is_some(),
            noun: id_space.unwrap_or_else(|| words.join(" ")),
            is_usual: is_usual && !matches!(role, Role::Attribute | Role::Unknown),
        }
    }

    /// Whether both name one kind of thing, as `home_team` and `away_team` do.
    pub fn is_like(&self, other: &Self) -> bool {
        let head = |name: &Self| name.noun.rsplit(' ').next().map(str::to_owned);
        let are_alike =
            if self.is_id_space { self.noun == other.noun } else { head(self) == head(other) };
        !self.noun.is_empty() && are_alike
    }

    pub fn names_nodes(&self) -> bool {
        matches!(self.role, Role::User | Role::Item | Role::Peer | Role::Node)
    }

    /// Whether its numbers name things, as in `brand_id` and `zip`, and measure nothing.
    pub fn is_code(&self) -> bool {
        words_of(&self.text).last().is_some_and(|last| lists(CODE_ENDINGS, last))
    }

    /// Whether it has a word for a time, as `unixReviewTime` and `rated_at` do.
    pub fn mentions_time(&self) -> bool {
        words_of(&self.text).iter().any(|word| lists(TIME_WORDS, word))
    }

    /// Whether it is one of `names`, whatever its case and type.
    pub fn is_any(&self, names: &str) -> bool {
        let untyped = self.text.trim_start_matches(':').split(':').next().unwrap_or_default();
        lists(names, &untyped.to_snake_case())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub names: Vec<Name>,
}

impl Header {
    pub fn new(fields: &[impl AsRef<[u8]>]) -> Self {
        let names = fields.iter().map(|field| Name::new(&String::from_utf8_lossy(field.as_ref())));
        Self { names: names.collect() }
    }

    pub fn position(&self, wanted: &str) -> Option<usize> {
        let is_alike = |name: &Name| {
            let untyped = name.text.split(':').next().unwrap_or_default();
            name.text.eq_ignore_ascii_case(wanted) || untyped.eq_ignore_ascii_case(wanted)
        };
        let exact = self.names.iter().position(|name| name.text == wanted);
        exact.or_else(|| self.names.iter().position(is_alike))
    }

    /// In a table with a row for each node.
    pub fn id_column(&self) -> Option<usize> {
        ["node", "node_id", "id"].iter().find_map(|name| self.position(name))
    }

    pub fn names_nodes(&self, column: usize) -> bool {
        self.names.get(column).is_some_and(|name| name.is_usual)
    }

    /// A data frame writes its index as a first column with no name.
    pub fn is_indexed(&self) -> bool {
        self.names.len() > 2 && self.names[0].text.is_empty()
    }
}

/// Whether a row can be told from an edge by its words alone.
pub fn has_usual_names(fields: &[impl AsRef<[u8]>]) -> bool {
    const MOST_LOOKED_AT: usize = 64;
    let header = Header::new(&fields[..fields.len().min(MOST_LOOKED_AT)]);
    let usual = header.names.iter().filter(|name| name.is_usual).count();
    usual >= 2 || matches!(&header.names[..], [u, v, ..] if u.text == "u" && v.text == "v")
}
