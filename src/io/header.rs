//! What the names in a header row say.

use heck::ToSnakeCase;

use super::kind::KindHint;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Source,
    Target,
    User,
    Item,
    Node,
    /// A bare `id`: a node, or the number of the row.
    Id,
    /// Known to hold no node.
    Attribute,
    Unknown,
}

/// Earlier roles win: `from_user` is a source.
const WORDS: [(Role, &str); 7] = [
    (Role::Source, "source src from follower head start subject sender origin citing"),
    (
        Role::Target,
        "target tgt trg dst dest destination to followee followed following tail end object receiver recipient cited friend",
    ),
    (Role::User, "user uid customer buyer member client reviewer visitor"),
    (Role::Item, "item iid product movie book song track artist article business sku asin"),
    (Role::Node, "node vertex name title person account author character address email"),
    (Role::Id, "id idx index row edge unnamed"),
    (
        Role::Attribute,
        "weight rating score value count time timestamp date year month day type label",
    ),
];

/// The role of a name like `User_ID:token`, `fromNode` or `node_a`, all of whose words are known.
fn role(field: &[u8]) -> Role {
    let text = String::from_utf8_lossy(field);
    let untyped = text.trim_start_matches(':').split(':').next().unwrap_or_default();
    let rank = |word: &str| {
        let stems = [Some(word), word.strip_suffix("id"), word.strip_suffix("name")];
        WORDS
            .iter()
            .position(|(_, words)| words.split(' ').any(|known| stems.contains(&Some(known))))
    };
    let snake = untyped.to_snake_case();
    let words = snake
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() > 1 && *word != "numeric");
    let ranks: Option<Vec<_>> = words.map(rank).collect();
    ranks.and_then(|ranks| ranks.into_iter().min()).map_or(Role::Unknown, |rank| WORDS[rank].0)
}

impl Role {
    fn names_nodes(self) -> bool {
        !matches!(self, Self::Attribute | Self::Unknown)
    }
}

pub struct Header {
    names: Vec<String>,
    roles: Vec<Role>,
}

impl Header {
    pub fn new(fields: &[impl AsRef<[u8]>]) -> Self {
        Self {
            names: fields
                .iter()
                .map(|field| String::from_utf8_lossy(field.as_ref()).into_owned())
                .collect(),
            roles: fields.iter().map(|field| role(field.as_ref())).collect(),
        }
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        self.names.get(column).map(String::as_str)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let find = |same: &dyn Fn(&str) -> bool| self.names.iter().position(|own| same(own));
        // RecBole adds a type, as in `rating:float`.
        find(&|own| own == name).or_else(|| {
            find(&|own| {
                [Some(own), own.split(':').next()]
                    .iter()
                    .flatten()
                    .any(|own| own.eq_ignore_ascii_case(name))
            })
        })
    }

    /// In a table with a row for each node.
    pub fn id_column(&self) -> Option<usize> {
        ["node", "node_id", "id"].iter().find_map(|name| self.position(name))
    }

    pub fn names_nodes(&self, column: usize) -> bool {
        self.roles.get(column).is_some_and(|role| role.names_nodes())
    }

    pub fn is_attribute(&self, column: usize) -> bool {
        self.roles.get(column) == Some(&Role::Attribute)
    }

    /// A data frame writes its index as a first column with no name.
    pub fn is_indexed(&self) -> bool {
        self.names.len() > 2 && self.names[0].is_empty()
    }

    /// Whether the row can be told from an edge by its names alone.
    pub fn has_usual_names(&self) -> bool {
        self.roles.iter().filter(|role| role.names_nodes()).count() >= 2
            || self.names.starts_with(&["u", "v"].map(String::from))
    }

    /// The source and target columns, or `None` if the first might just number the rows.
    pub fn columns(&self) -> Option<[usize; 2]> {
        if let (Some(source), Some(target)) = (self.position("source"), self.position("target")) {
            return Some([source, target]);
        }
        let first = match self.roles[..] {
            _ if self.is_indexed() => 1,
            [Role::Id, second, third, ..]
                if second.names_nodes() && third.names_nodes() && second != Role::Id =>
            {
                1
            }
            [Role::Attribute, second, third, ..] if ![second, third].contains(&Role::Attribute) => {
                1
            }
            _ => 0,
        };
        let find = |role: Role| self.roles.iter().position(|&own| own == role);
        let named = [(Role::Source, Role::Target), (Role::User, Role::Item)]
            .into_iter()
            .find_map(|(a, b)| Some([find(a)?, find(b)?]));
        match self.roles[first..] {
            [Role::Target, Role::Source, ..] | [Role::Item, Role::User, ..] => {
                Some([first + 1, first])
            }
            [Role::Id, second, Role::Unknown, ..] if second != Role::Id => named,
            [a, b, ..] if a.names_nodes() && b.names_nodes() && a != Role::Id => {
                Some([first, first + 1])
            }
            _ => named.or(Some([first, first + 1])),
        }
    }

    pub fn kind_hint(&self, columns: [usize; 2]) -> Option<KindHint> {
        let roles = columns.map(|column| self.roles.get(column).copied());
        (roles.contains(&Some(Role::User)) && roles.contains(&Some(Role::Item)))
            .then_some(KindHint::Bipartite("its header pairs users with items"))
    }
}
