//! Finds the assignments that a model wrote as constraints. A word with its own `init` and
//! functions can be dropped from a cone, simulated and lifted; a constraint cannot.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Bit, BitId, Gate, Lit, System, Update, WordId};

impl System {
    /// Splits the constraints into conjuncts, and hands to each word those that only define it.
    /// The states and steps stay the same.
    pub fn normalise(&mut self) {
        self.init = self.aig.conjuncts(self.init.iter().copied());
        self.invar = self.aig.conjuncts(self.invar.iter().copied());
        self.trans = self.aig.conjuncts(self.trans.iter().copied());
        self.adopt_initial_values();
        self.adopt_functions();
        self.adopt_definitions();
    }

    /// For `INVAR x <-> e`, everything else reads `e`, and `x` follows it from then on.
    fn adopt_definitions(&mut self) {
        let steps = self
            .bits
            .iter()
            .filter_map(Bit::function)
            .chain(self.trans.iter().chain(&self.justice).copied());
        let is_read = self
            .aig
            .cone(steps.chain(self.compassion.iter().flat_map(|&(p, q)| [p, q])));
        let can_follow = |lit: Lit| match self.aig.gate(lit) {
            Gate::Now(id) => {
                let (bit, word) = (
                    self.bits[id.index()],
                    &self.words[self.bits[id.index()].word.index()],
                );
                let is_plain =
                    word.bits.len() == 1 && word.init == Lit::TRUE && word.domain == Lit::TRUE;
                (is_plain && bit.update == Update::Free && !is_read[bit.next.node()]).then_some(id)
            }
            _ => None,
        };
        let mut definitions = BTreeMap::new();
        for (position, &lit) in self.invar.iter().enumerate() {
            if let Some((bit, value)) = self.sides(lit).into_iter().find_map(|(target, value)| {
                Some((can_follow(target)?, value.negated_if(target.is_negated())))
            }) {
                definitions.entry(bit).or_insert((value, position));
            }
        }
        // Definitions that read one another might form a cycle.
        let reads_defined = self
            .aig
            .reads(|gate| matches!(gate, Gate::Now(bit) if definitions.contains_key(&bit)));
        definitions.retain(|_, (value, _)| !reads_defined[value.node()]);
        // The initial value of another word could then depend on itself.
        let starts_from = self.aig.cone(self.words.iter().map(|word| word.init));
        definitions.retain(|bit, _| !starts_from[self.bits[bit.index()].now.node()]);
        if definitions.is_empty() {
            return;
        }
        definitions
            .values()
            .for_each(|&(_, position)| self.invar[position] = Lit::TRUE);
        let mut defined = definitions
            .iter()
            .map(|(bit, &(value, _))| (self.bits[bit.index()].now.node(), value))
            .collect();
        for lit in self
            .init
            .iter_mut()
            .chain(&mut self.invar)
            .chain(&mut self.trans)
        {
            *lit = self.aig.substitute(*lit, &mut defined);
        }
        let mut later = self
            .bits
            .iter()
            .map(|bit| (bit.now.node(), bit.next))
            .collect();
        for (id, (value, _)) in definitions {
            let bit = &mut self.bits[id.index()];
            bit.update = Update::Function(self.aig.substitute(value, &mut later));
            self.words[bit.word.index()].init = self.aig.iff(bit.now, value);
        }
        self.invar.retain(|&lit| lit != Lit::TRUE);
    }

    /// Both ways to read a conjunct as `target <-> value`.
    fn sides(&self, conjunct: Lit) -> [(Lit, Lit); 2] {
        match self.aig.as_ite(conjunct) {
            Some((a, b, not_b)) if b == !not_b => [(a, b), (b, a)],
            _ => [(conjunct, Lit::TRUE); 2],
        }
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
            for (target, value) in self.sides(lit) {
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
