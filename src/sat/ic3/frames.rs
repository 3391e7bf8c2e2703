//! The lemmas of IC3, each filed under the last frame in which it is known to hold.

use std::ops::RangeInclusive;

use crate::sat::cnf::Literal;

/// A set of states: literals of latches, sorted unless said otherwise.
pub type Cube = Vec<Literal>;
pub type LemmaId = u32;

/// Says that no state of `cube` is reachable within `level` steps.
pub struct Lemma {
    /// Empty once a stronger lemma has replaced it.
    pub cube: Cube,
    pub obstacle: Option<Obstacle>,
}

/// A state that kept a lemma from moving on, and will until its frame excludes that state.
pub struct Obstacle {
    /// By literal, one bit each: whether it is false in the state.
    pub false_literals: Vec<u64>,
    /// How much of the frame's history is known to spare the state.
    pub checked: usize,
}

#[derive(Default)]
pub struct Frame {
    /// The lemmas that hold here and perhaps not in the next frame, with their signatures.
    pub own: Vec<(u128, LemmaId)>,
    /// Every lemma that has come to hold here, in order.
    pub history: Vec<LemmaId>,
    /// How many have been replaced since the solver last started this frame afresh.
    pub replaced: usize,
}

pub struct Frames {
    pub lemmas: Vec<Lemma>,
    /// Frame 0 stands for the initial states and has no lemmas.
    pub frames: Vec<Frame>,
    /// The cost of comparing cubes, in the solver's ticks.
    pub ticks: u64,
}

fn signature(cube: &[Literal]) -> u128 {
    let bit = |literal: &Literal| 1 << (literal.0.wrapping_mul(0x9E37_79B1) >> 25);
    cube.iter().map(bit).fold(0, |all, bit| all | bit)
}

fn is_subset(small: &[Literal], large: &[Literal]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|a| rest.find(|&b| b >= a) == Some(a))
}

impl Frames {
    pub fn new() -> Self {
        Self {
            lemmas: Vec::new(),
            frames: vec![Frame::default(), Frame::default()],
            ticks: 0,
        }
    }

    pub fn top(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn cube(&self, lemma: LemmaId) -> &Cube {
        &self.lemmas[lemma as usize].cube
    }

    /// A lemma that excludes all of `cube`, filed under the last of `levels` that has one.
    pub fn covering(
        &mut self,
        levels: RangeInclusive<usize>,
        cube: &[Literal],
    ) -> Option<(usize, LemmaId)> {
        let outside = !signature(cube);
        let mut members = vec![false; cube.iter().max().map_or(0, |last| last.0 as usize + 1)];
        cube.iter()
            .for_each(|literal| members[literal.0 as usize] = true);
        let is_member = |literal: &Literal| members.get(literal.0 as usize) == Some(&true);
        let mut ticks = cube.len();
        let found = levels.rev().find_map(|level| {
            ticks += 1 + self.frames[level].own.len() / 4;
            let likely = self.frames[level]
                .own
                .iter()
                .rev()
                .filter(|own| own.0 & outside == 0);
            let mut likely = likely.inspect(|_| ticks += 3);
            Some((
                level,
                likely.find(|own| self.cube(own.1).iter().all(is_member))?.1,
            ))
        });
        self.ticks += ticks as u64;
        found
    }

    pub fn add(&mut self, level: usize, cube: Cube) {
        self.lemmas.push(Lemma {
            cube,
            obstacle: None,
        });
        self.file(self.lemmas.len() as LemmaId - 1, 1, level);
    }

    /// Moves a lemma from `level` to the next frame.
    pub fn promote(&mut self, lemma: LemmaId, level: usize) {
        self.frames[level].own.retain(|&(_, other)| other != lemma);
        self.lemmas[lemma as usize].obstacle = None;
        self.file(lemma, level + 1, level + 1);
    }

    /// Files a lemma that is new to the frames `first..=last`, and drops those that it replaces.
    fn file(&mut self, lemma: LemmaId, first: usize, last: usize) {
        let cube = std::mem::take(&mut self.lemmas[lemma as usize].cube);
        let bits = signature(&cube);
        let mut replaced = 0;
        for frame in self.frames[first..=last].iter_mut().rev() {
            self.ticks += 2 + frame.own.len() as u64 / 4;
            frame.own.retain(|&(other_bits, other)| {
                let is_weaker =
                    bits & !other_bits == 0 && is_subset(&cube, &self.lemmas[other as usize].cube);
                if is_weaker {
                    self.lemmas[other as usize] = Lemma {
                        cube: Vec::new(),
                        obstacle: None,
                    };
                    replaced += 1;
                }
                !is_weaker
            });
            frame.replaced += replaced;
            frame.history.push(lemma);
        }
        self.frames[last].own.push((bits, lemma));
        self.lemmas[lemma as usize].cube = cube;
    }

    /// Whether the state that last kept a lemma at `level` is sure to do so again.
    pub fn is_obstructed(&mut self, lemma: LemmaId, level: usize) -> bool {
        let Some(mut obstacle) = self.lemmas[lemma as usize].obstacle.take() else {
            return false;
        };
        let is_false =
            |l: &Literal| obstacle.false_literals[l.0 as usize / 64] >> (l.0 % 64) & 1 == 1;
        let history = &self.frames[level].history;
        self.ticks += 2 * (history.len() - obstacle.checked) as u64;
        let mut newer = history[obstacle.checked..].iter().map(|&id| self.cube(id));
        let is_spared = newer.all(|cube| cube.is_empty() || cube.iter().any(is_false));
        obstacle.checked = history.len();
        self.lemmas[lemma as usize].obstacle = is_spared.then_some(obstacle);
        is_spared
    }

    /// The cubes that frame `level` excludes.
    pub fn cubes_from(&self, level: usize) -> impl Iterator<Item = &Cube> {
        let own = self.frames[level..].iter().flat_map(|frame| &frame.own);
        own.map(|&(_, lemma)| self.cube(lemma))
    }
}
