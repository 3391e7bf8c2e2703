//! One move of a simulation as a circuit: what may be chosen, what must hold, and what results.

use super::{Aig, Gate, Lit, System, Update};

/// The choice of an initial state, or of a step. Its leaves are bits of the system: a bit that
/// is neither chosen nor computed is given by the present state.
pub struct Choices {
    pub aig: Aig,
    pub conditions: Vec<Lit>,
    pub words: Vec<OpenWord>,
    /// By bit: its present value. For an input, the value that it takes on this step.
    pub now: Vec<Lit>,
    /// By bit: its value in the state that is chosen. Inputs are false.
    pub result: Vec<Lit>,
}

/// A word whose value is chosen.
pub struct OpenWord {
    /// Most significant first.
    pub leaves: Vec<Lit>,
    pub domain: Lit,
}

impl Choices {
    /// The initial states that satisfy `condition`.
    pub fn of_start(system: &System, condition: Lit) -> Self {
        let own = system
            .words
            .iter()
            .flat_map(|word| [word.init, word.domain]);
        let conditions = system.init.iter().chain(&system.invar).copied();
        let now: Vec<Lit> = system.bits.iter().map(|bit| bit.now).collect();
        let open = system.word_ids().map(|word| {
            let bits = system.bits_of(word).iter().rev();
            OpenWord {
                leaves: bits
                    .filter(|bit| !bit.is_input())
                    .map(|bit| bit.now)
                    .collect(),
                domain: system.words[word.index()].domain,
            }
        });
        Self {
            aig: system.aig.clone(),
            conditions: own.chain(conditions).chain([condition]).collect(),
            words: open.filter(|word| !word.leaves.is_empty()).collect(),
            result: system
                .bits
                .iter()
                .map(|bit| if bit.is_input() { Lit::FALSE } else { bit.now })
                .collect(),
            now,
        }
    }

    /// The steps that satisfy `on_step` and lead to a state that satisfies `on_arrival`.
    pub fn of_step(system: &System, on_step: Lit, on_arrival: Lit) -> Self {
        let mut shifted = system.aig.clone();
        let state = system.bits.iter().filter(|bit| !bit.is_input());
        let mut replaced = state.map(|bit| (bit.now.node(), bit.next)).collect();
        let mut later = |lit| shifted.substitute(lit, &mut replaced);
        let domains: Vec<Lit> = system.words.iter().map(|word| later(word.domain)).collect();
        let arrival = system.invar.iter().copied().chain([on_arrival]).map(later);
        let conditions: Vec<Lit> = arrival
            .chain(system.trans.iter().copied())
            .chain([on_step])
            .collect();
        let mut inliner = Inliner {
            system,
            copies: vec![None; shifted.gates().len()],
            from: &shifted,
            aig: Aig::default(),
        };
        let mut words = Vec::new();
        for (word, domain) in system.word_ids().zip(domains) {
            let leaves = system
                .bits_of(word)
                .iter()
                .rev()
                .filter_map(|bit| match bit.update {
                    Update::Input => Some(bit.now),
                    Update::Free => Some(bit.next),
                    Update::Function(_) => None,
                });
            let leaves: Vec<Lit> = leaves.map(|leaf| inliner.copy(leaf)).collect();
            if !leaves.is_empty() {
                let domain = inliner.copy(domain);
                words.push(OpenWord { leaves, domain });
            }
        }
        let conditions = conditions.into_iter().map(|lit| inliner.copy(lit));
        Self {
            conditions: conditions
                .chain(words.iter().map(|word| word.domain))
                .collect(),
            now: system
                .bits
                .iter()
                .map(|bit| inliner.copy(bit.now))
                .collect(),
            result: system
                .bits
                .iter()
                .map(|bit| inliner.copy(bit.next))
                .collect(),
            words,
            aig: inliner.aig,
        }
    }
}

/// Copies a graph, with each next value that has a function replaced by that function.
struct Inliner<'a> {
    system: &'a System,
    from: &'a Aig,
    aig: Aig,
    copies: Vec<Option<Lit>>,
}

impl Inliner<'_> {
    fn copy(&mut self, lit: Lit) -> Lit {
        let copy = self.copies[lit.node()].unwrap_or_else(|| {
            stacker::maybe_grow(64 << 10, 1 << 20, || self.copy_gate(self.from.gate(lit)))
        });
        self.copies[lit.node()] = Some(copy);
        copy.negated_if(lit.is_negated())
    }

    fn copy_gate(&mut self, gate: Gate) -> Lit {
        match gate {
            Gate::False => Lit::FALSE,
            Gate::And(a, b) => {
                let (a, b) = (self.copy(a), self.copy(b));
                self.aig.and(a, b)
            }
            Gate::Next(bit) if let Some(function) = self.system.bits[bit.index()].function() => {
                self.copy(function)
            }
            leaf => self.aig.push(leaf),
        }
    }
}
