//! A set of clauses with their watch lists.

use crate::sat::cnf::Literal;

/// Where a clause starts. The top bit says which of the solver's two stores holds it.
pub type ClauseRef = u32;

pub const IN_LAYER: u32 = 1 << 31;
const BINARY: u32 = 1 << 30;

/// A clause is its length, its stamp, then its literals, of which the first two are watched.
pub const HEADER: usize = 2;
/// The stamp of a clause that is never forgotten. That of a learnt clause is when it was last used.
pub const PERMANENT: u32 = u32::MAX;
const DELETED: u32 = 0;

#[derive(Clone, Copy)]
pub struct Watch {
    /// While this is true the clause need not be read.
    pub blocker: Literal,
    tagged: u32,
}

impl Watch {
    #[inline]
    pub fn is_binary(self) -> bool {
        self.tagged & BINARY != 0
    }

    #[inline]
    pub fn start(self) -> usize {
        (self.tagged & !BINARY) as usize
    }
}

#[derive(Default)]
pub struct Store {
    pub arena: Vec<Literal>,
    /// By literal: the clauses to visit when it becomes false.
    pub watches: Vec<Vec<Watch>>,
    pub units: Vec<Literal>,
    pub learnt: usize,
    pub garbage: usize,
}

impl Store {
    #[inline]
    pub fn literals(&self, start: usize) -> &[Literal] {
        &self.arena[start + HEADER..][..self.arena[start].0 as usize]
    }

    pub fn touch(&mut self, start: usize, now: u32) {
        self.arena[start + 1].0 = self.arena[start + 1].0.max(now);
    }

    /// Adds a clause of two or more literals.
    pub fn attach(&mut self, clause: &[Literal], stamp: u32) -> usize {
        let start = self.arena.len();
        self.arena
            .extend([Literal(clause.len() as u32), Literal(stamp)]);
        self.arena.extend(clause);
        let tagged = start as u32 | if clause.len() == 2 { BINARY } else { 0 };
        for (watched, blocker) in [(clause[0], clause[1]), (clause[1], clause[0])] {
            self.watches[watched.0 as usize].push(Watch { blocker, tagged });
        }
        self.learnt += usize::from(stamp != PERMANENT);
        start
    }

    pub fn detach(&mut self, start: usize) {
        for side in 0..2 {
            let watches = &mut self.watches[self.arena[start + HEADER + side].0 as usize];
            if let Some(index) = watches.iter().rposition(|watch| watch.start() == start) {
                watches.swap_remove(index);
            }
        }
        self.learnt -= usize::from(self.arena[start + 1].0 != PERMANENT);
        let size = HEADER + self.arena[start].0 as usize;
        if start + size == self.arena.len() {
            self.arena.truncate(start);
        } else {
            self.arena[start + 1].0 = DELETED;
            self.garbage += size;
        }
    }

    /// Forgets the learnt clauses used longest ago, all but `keep` of them, and packs the rest.
    pub fn reduce(&mut self, keep: usize) {
        let old = std::mem::take(&mut self.arena);
        let clauses = || {
            let mut rest = old.as_slice();
            std::iter::from_fn(move || {
                let (clause, tail) = rest.split_at(HEADER + rest.first()?.0 as usize);
                rest = tail;
                Some((clause[1].0, &clause[HEADER..]))
            })
        };
        let stamps = clauses().map(|(stamp, _)| stamp);
        let mut stamps: Vec<u32> = stamps.filter(|&stamp| stamp != PERMANENT).collect();
        stamps.sort_unstable();
        let newest_lost = stamps.iter().rev().nth(keep).copied().unwrap_or(DELETED);
        self.watches.iter_mut().for_each(Vec::clear);
        (self.learnt, self.garbage) = (0, 0);
        for (stamp, clause) in clauses().filter(|&(stamp, _)| stamp > newest_lost) {
            self.attach(clause, stamp);
        }
    }
}
