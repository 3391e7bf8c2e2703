//! Literals that no assignment has told apart yet.

use rustc_hash::FxHashMap;

use crate::circuit::Lit;

pub struct Classes {
    members: Vec<Lit>,
    /// For each member, the first of its class.
    leaders: Vec<usize>,
}

impl Classes {
    /// One class, led by false. The literals must be in the order of their nodes.
    pub fn new(lits: impl Iterator<Item = Lit>) -> Self {
        let members: Vec<Lit> = [Lit::FALSE].into_iter().chain(lits).collect();
        Self {
            leaders: vec![0; members.len()],
            members,
        }
    }

    /// Separates the members whose words differ, and says whether any did.
    pub fn refine(&mut self, word: impl Fn(Lit) -> u64) -> bool {
        let mut fresh = FxHashMap::default();
        for (index, leader) in self.leaders.iter_mut().enumerate() {
            let own = word(self.members[index]);
            if own != word(self.members[*leader]) {
                *leader = *fresh.entry((*leader, own)).or_insert(index);
            }
        }
        !fresh.is_empty()
    }

    /// The earlier literal that the node of the member at `index` may equal.
    pub fn candidate(&self, index: usize) -> Option<Lit> {
        let (member, leader) = (self.members[index], self.members[self.leaders[index]]);
        (member != leader).then(|| leader.negated_if(member.is_negated()))
    }

    pub fn candidates(&self) -> impl Iterator<Item = (usize, Lit)> {
        let members = self.members.iter().enumerate();
        members.filter_map(|(index, member)| Some((member.node(), self.candidate(index)?)))
    }
}
