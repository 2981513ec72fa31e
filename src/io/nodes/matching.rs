//! Finding the nodes that a table of features is about.

use super::features::Features;
use crate::graph::{Ids, Side};
use crate::io::edges::speller;
use crate::io::header::{Name, Role};
use crate::message::{Argument, message};
use crate::{Error, Result};

const SIDES: [Side; 2] = [Side::Source, Side::Target];
/// With fewer matches than one in this many rows, the wrong column has been taken for the ids.
const ROWS_PER_CHANCE_MATCH: usize = 50;

impl Features {
    /// The side of a bipartite graph that it describes, by the name of its ids or else by the ids.
    pub(crate) fn side_in(&self, nodes: &Ids) -> Result<Side> {
        let matches = SIDES.map(|side| {
            let spelled = self.ids().map(speller(nodes, side));
            spelled.filter(|id| nodes.find(side, id).is_some()).count()
        });
        match (self.side_by_name(nodes), matches) {
            (Some(side), _) => Ok(side),
            (None, [0, _]) => Ok(Side::Target),
            (None, [_, 0]) => Ok(Side::Source),
            (None, _) => {
                let [sources, targets] =
                    ["source_features", "target_features"].map(Argument::named);
                let cause = "has ids of both sources and targets; say whose they are with ";
                Err(Error::file(&self.name, message![cause, sources, " or ", targets]))
            }
        }
    }

    pub(crate) fn side_by_name(&self, nodes: &Ids) -> Option<Side> {
        let own = Name::new(self.id_name.as_ref()?);
        let names = nodes.layout.as_ref()?.id_names()?.map(|name| Name::new(&name));
        let is_alike = |name: &Name| {
            let share_a_role = name.role == own.role && matches!(own.role, Role::User | Role::Item);
            name.text == own.text || name.is_like(&own) || share_a_role
        };
        match names.each_ref().map(is_alike) {
            [true, false] => Some(Side::Source),
            [false, true] => Some(Side::Target),
            _ => None,
        }
    }

    /// Makes `5.0` the node `5`, or the other way round, as the side's own ids are written.
    pub(crate) fn spell_ids_like(&mut self, nodes: &Ids, side: Side) {
        let spelled = speller(nodes, side);
        for id in self.ids.iter_mut().flatten() {
            *id = spelled(std::mem::take(id).into()).into_owned();
        }
    }

    /// Whether its rows are known only by their places.
    pub(crate) fn lacks_ids(&self) -> bool {
        self.ids.is_none()
    }

    /// Its ids, as those of a graph like `nodes`. Fails if one has two rows.
    pub(crate) fn ids_like(&self, nodes: &Ids, side: Side) -> Result<Ids> {
        let own: Vec<_> = self.ids().collect();
        let ids = Ids::of(&own);
        if ids.len() < own.len() {
            let mut seen = hashbrown::HashSet::new();
            let repeated = own.iter().find(|&id| !seen.insert(id));
            return Err(self.repeats(repeated.map_or("", |id| id)));
        }
        Ok(if nodes.first_target() > 0 && side == Side::Source { ids.into_sources() } else { ids })
    }

    /// Fails if it seems to be about other nodes. `warn` hears of nodes that it has no row for.
    pub(crate) fn check_coverage(
        &self,
        nodes: &Ids,
        side: Side,
        mut warn: impl FnMut(String),
    ) -> Result<()> {
        let mut has_row = vec![false; nodes.len()];
        for node in self.ids().filter_map(|id| nodes.find(side, &id)) {
            has_row[node as usize] = true;
        }
        let all = nodes.side(side);
        let lacking: Vec<_> = all.clone().filter(|&node| !has_row[node]).collect();
        let Some(&first) = lacking.first() else { return Ok(()) };
        let missing = self.missing(lacking.len(), all.len(), nodes.name(first as u32))?;
        let matches = all.len() - lacking.len();
        if matches * ROWS_PER_CHANCE_MATCH < self.rows().min(all.len()) {
            return Err(Error::file(&self.name, format!("{missing}; name its column of ids `id`")));
        }
        warn(format!("{}: {missing}; they are known by their links alone", self.name.display()));
        Ok(())
    }
}
