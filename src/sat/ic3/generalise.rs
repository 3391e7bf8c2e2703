//! Making a blocked cube as large as it can be by dropping its literals one at a time.
//!
//! A state that stands in the way may be blocked first (CTG), and so may its predecessors. How hard
//! to try grows with how stubborn the obligation has been (Su et al., arXiv 2501.02480). The
//! literals of a lemma that covers the cube in the frame before are dropped last, as that lemma may
//! be about to hold here too. Cubes here are in the order of activity.

use super::Ic3;
use super::frames::Cube;
use crate::budget::Stopped;
use crate::sat::cnf::Literal;

/// Dropping ends after so many literals in a row have had to stay.
const MOST_FAILURES: u32 = 8;

#[derive(Clone, Copy)]
pub struct Effort {
    /// How many states in a row may be blocked to drop one literal.
    obstacles: u32,
    /// How many cubes may be taken on to block one such state, itself included.
    cubes: u32,
}

impl Effort {
    const PLAIN: Self = Self {
        obstacles: 0,
        cubes: 0,
    };

    /// For a cube whose successor has been taken up `attempts` times.
    pub fn after(attempts: f32) -> Self {
        let (obstacles, cubes) = match attempts {
            ..10.0 => (0, 0),
            ..40.0 => (2 + (attempts as u32).saturating_sub(10) / 10, 1),
            _ => (5, 5 + (2.0 * (attempts - 40.0).sqrt().sqrt()) as u32),
        };
        Self { obstacles, cubes }
    }
}

impl Ic3 {
    /// Adds a lemma that covers `cube`, which is blocked at `level`. Returns the lemma's level.
    pub(super) fn learn(
        &mut self,
        mut level: usize,
        cube: Cube,
        effort: Effort,
    ) -> Result<usize, Stopped> {
        let mut cube = self.minimise(level, cube, effort)?;
        while level < self.queries.frames.top() {
            let Some(core) = self.queries.blocked(level + 1, &cube)? else {
                break;
            };
            (level, cube) = (level + 1, core);
        }
        self.queries.add_lemma(level, cube);
        Ok(level)
    }

    fn minimise(&mut self, level: usize, mut cube: Cube, effort: Effort) -> Result<Cube, Stopped> {
        self.queries.sort_by_activity(&mut cube);
        if let Some((_, parent)) = self.queries.frames.covering(level - 1..=level - 1, &cube) {
            let parent = self.queries.frames.cube(parent);
            cube.sort_by_key(|literal| parent.binary_search(literal).is_err());
        }
        let (mut kept, mut failures) = (Vec::new(), 0);
        while failures < MOST_FAILURES
            && let Some(&dropped) = cube.iter().rfind(|literal| !kept.contains(*literal))
        {
            let rest = cube.iter().copied().filter(|&literal| literal != dropped);
            if let Some(part) = self.blocked_part(level, rest.collect(), &kept, effort)? {
                (cube, failures) = (part, 0);
            } else {
                kept.push(dropped);
                failures += 1;
            }
        }
        Ok(cube)
    }

    /// A part of `cube` that is blocked at `level`. The search ends where it would lose one of `kept`.
    fn blocked_part(
        &mut self,
        level: usize,
        mut cube: Cube,
        kept: &[Literal],
        effort: Effort,
    ) -> Result<Option<Cube>, Stopped> {
        let mut obstacles = 0;
        while !self.queries.meets_init(&cube) {
            if let Some(core) = self.queries.blocked(level, &cube)? {
                return Ok(Some(core));
            }
            let (shared, lost): (Cube, Cube) = cube.iter().partition(|&&l| self.queries.holds(l));
            if obstacles < effort.obstacles && level > 1 {
                let obstacle = self.queries.predecessors(&cube)?;
                if self.try_to_block(level - 1, obstacle, &mut { effort.cubes })? {
                    obstacles += 1;
                    continue;
                }
            }
            if lost.iter().any(|literal| kept.contains(literal)) {
                break;
            }
            (cube, obstacles) = (shared, 0);
        }
        Ok(None)
    }

    fn try_to_block(
        &mut self,
        level: usize,
        mut cube: Cube,
        cubes: &mut u32,
    ) -> Result<bool, Stopped> {
        if self.queries.meets_init(&cube) {
            return Ok(false);
        }
        *cubes -= 1;
        self.queries.sort_by_activity(&mut cube);
        loop {
            if let Some(core) = self.queries.blocked(level, &cube)? {
                self.learn(level, core, Effort::PLAIN)?;
                return Ok(true);
            }
            if *cubes == 0 {
                return Ok(false);
            }
            let predecessors = self.queries.predecessors(&cube)?;
            if !self.try_to_block(level - 1, predecessors, cubes)? {
                return Ok(false);
            }
        }
    }
}
