//! The relational product with renaming built in: conjoin, quantify and swap present for next in
//! one pass. It relies on each next value lying directly below its bit, and it leaves alone the
//! bits that its cube does not name, so a relation needs no frame conditions.

use super::Bdd;
use super::node::{Edge, Table};
use crate::budget::Stopped;

/// CUDD's cache tags for its clipping operations, and a number below those of `Manager::cache_keys`.
const FORWARD_TAG: usize = 0x26;
const BACKWARD_TAG: usize = 0x2a;
const PRIME_KEY: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

impl Bdd {
    /// One step from this set through `relation`.
    ///
    /// Forward, `cube` has the present bits and inputs to quantify, and the next bits to rename.
    /// Backward, it has the inputs and the next bits to quantify, for which the set's bits stand.
    pub fn step(
        &self,
        direction: Direction,
        relation: &Self,
        cube: &Self,
    ) -> Result<Self, Stopped> {
        let (relation, cube) = (self.operand(relation), self.operand(cube));
        self.manager()
            .run(|_, table| step(table, direction, self.edge, relation, cube))
    }

    /// This set of states, with each bit whose next value is in `cube` replaced by that.
    pub fn primed(&self, cube: &Self) -> Result<Self, Stopped> {
        let cube = self.operand(cube);
        self.manager().run(|_, table| prime(table, self.edge, cube))
    }
}

pub fn step(
    table: Table,
    direction: Direction,
    set: Edge,
    relation: Edge,
    cube: Edge,
) -> Option<Edge> {
    match direction {
        Direction::Forward => product::<true>(table, set, relation, cube),
        Direction::Backward => product::<false>(table, set, relation, cube),
    }
}

fn from_level(table: Table, mut cube: Edge, level: u32) -> Edge {
    while table.level(cube) < level {
        cube = cube.children().1;
    }
    cube
}

/// Whether `cube` starts with the next value of the bit at `level`.
fn starts_below(table: Table, cube: Edge, level: u32) -> bool {
    cube.index()
        .is_some_and(|index| table.is_next[index as usize] && table.level_of(index) - 1 == level)
}

fn product<const FORWARD: bool>(
    table: Table,
    set: Edge,
    relation: Edge,
    cube: Edge,
) -> Option<Edge> {
    match (set.constant(), relation.constant()) {
        (Some(false), _) | (Some(true), Some(true)) => return Some(set),
        (_, Some(false)) => return Some(relation),
        _ => {}
    }
    let (mut set_level, relation_level) = (table.level(set), table.level(relation));
    let cube = from_level(table, cube, set_level.min(relation_level));
    let Some(cube_index) = cube.index() else {
        return table.and(set, relation);
    };
    table.cached3(
        if FORWARD { FORWARD_TAG } else { BACKWARD_TAG },
        [set, relation, cube],
        || {
            if !FORWARD && starts_below(table, cube, set_level) {
                set_level += 1;
            }
            let top = set_level.min(relation_level);
            let (set_low, set_high) = set.children_if(set_level == top);
            let (relation_low, relation_high) = relation.children_if(relation_level == top);
            let named = table.level_of(cube_index) == top;
            let rest = if named { cube.children().1 } else { cube };
            let renamed = FORWARD && named && table.is_next[cube_index as usize];
            let low = table.hold(product::<FORWARD>(table, set_low, relation_low, rest))?;
            if named && !renamed && low.edge.constant() == Some(true) {
                return Some(low.release());
            }
            let high = table.hold(product::<FORWARD>(table, set_high, relation_high, rest))?;
            if renamed {
                table.branch(cube_index - 1, low, high)
            } else if named {
                let either = table.or(&low, &high)?;
                drop((low, high));
                Some(either.release())
            } else {
                table.branch(
                    if relation_level == top { relation } else { set }.index()?,
                    low,
                    high,
                )
            }
        },
    )
}

fn prime(table: Table, set: Edge, cube: Edge) -> Option<Edge> {
    let Some(index) = set.index() else {
        return Some(set);
    };
    let level = table.level_of(index);
    let cube = from_level(table, cube, level);
    if cube.index().is_none() {
        return Some(set);
    }
    let primed = table.cached2(PRIME_KEY, [set.regular(), cube], || {
        let (low, high) = set.regular().children();
        let low = table.hold(prime(table, low, cube))?;
        let high = table.hold(prime(table, high, cube))?;
        table.branch(
            index + u32::from(starts_below(table, cube, level)),
            low,
            high,
        )
    });
    Some(primed?.complement_if(set.is_complement()))
}
