//! Finds the assignments that a model wrote as constraints. A word with its own `init` and
//! functions can be dropped from a cone, simulated and lifted; a constraint cannot.

use rustc_hash::FxHashMap;

use super::{BitId, Gate, Lit, System, Update, WordId};

impl System {
    /// Splits the constraints into conjuncts, and hands to each word those that only define it.
    /// The states and steps stay the same.
    pub fn normalise(&mut self) {
        self.init = self.aig.conjuncts(self.init.iter().copied());
        self.invar = self.aig.conjuncts(self.invar.iter().copied());
        self.trans = self.aig.conjuncts(self.trans.iter().copied());
        self.adopt_initial_values();
        self.adopt_functions();
    }

    fn adopt_initial_values(&mut self) {
        let mut values: FxHashMap<BitId, Lit> = FxHashMap::default();
        for &lit in &self.init {
            if let Gate::Now(bit) = self.aig.gate(lit) {
                values.entry(bit).or_insert(lit);
            }
        }
        let is_set = |bit| values.get(&bit).is_some_and(|lit| !lit.is_negated());
        let nodes = self
            .aig
            .evaluate(|gate| matches!(gate, Gate::Now(bit) if is_set(bit)));
        let mut adopted = vec![false; self.bits.len()];
        for word in &mut self.words {
            if word.init == Lit::TRUE && word.domain.value_in(&nodes) {
                word.init = self
                    .aig
                    .all(word.bit_ids().filter_map(|bit| values.get(&bit).copied()));
                word.bit_ids().for_each(|bit| adopted[bit.index()] = true);
            }
        }
        self.init.retain(|&lit| !matches!(self.aig.gate(lit), Gate::Now(bit) if adopted[bit.index()] && values[&bit] == lit));
    }

    fn adopt_functions(&mut self) {
        let reads_next = self.aig.reads(|gate| matches!(gate, Gate::Next(_)));
        let mut definitions: FxHashMap<BitId, (Lit, usize)> = FxHashMap::default();
        for (position, &lit) in self.trans.iter().enumerate() {
            let sides = match self.aig.as_ite(lit) {
                Some((a, b, not_b)) if b == !not_b => [(a, b), (b, a)],
                _ => [(lit, Lit::TRUE); 2],
            };
            for (target, value) in sides {
                // A function that reads no next value cannot close a cycle.
                if let Gate::Next(bit) = self.aig.gate(target)
                    && !reads_next[value.node()]
                {
                    definitions
                        .entry(bit)
                        .or_insert((value.negated_if(target.is_negated()), position));
                }
            }
        }
        for id in (0..self.words.len() as u32).map(WordId) {
            let word = self.words[id.index()].clone();
            let defined = |bit: BitId| {
                self.bits[bit.index()].update == Update::Free && definitions.contains_key(&bit)
            };
            if !word.bit_ids().all(defined) {
                continue;
            }
            for bit in word.bit_ids() {
                let (function, position) = definitions[&bit];
                self.bits[bit.index()].update = Update::Function(function);
                self.trans[position] = Lit::TRUE;
            }
            // Unlike an assignment, a constraint may name a value outside the domain, and then has no step.
            if self
                .bits_of(id)
                .iter()
                .any(|bit| bit.update != Update::Function(bit.now))
            {
                let mut renamed = self
                    .bits_of(id)
                    .iter()
                    .map(|bit| (bit.now.node(), bit.next))
                    .collect();
                self.trans
                    .push(self.aig.substitute(word.domain, &mut renamed));
            }
        }
        self.trans.retain(|&lit| lit != Lit::TRUE);
    }
}
