//! Takes out of the state the free words that remember nothing. Models often declare inputs and
//! abbreviations as variables, and every cube over them would say the same thing many times over.

use rustc_hash::FxHashMap;

use crate::circuit::{BitId, Gate, Goal, Lit, System, Update, WordId};

/// How long a chain of definitions is followed.
const DEFINITION_ROUNDS: usize = 4;

/// Whether each bit has a leaf under `roots` that `leaf` picks.
fn bits_read(
    system: &System,
    roots: impl Iterator<Item = Lit>,
    leaf: fn(BitId) -> Gate,
) -> Vec<bool> {
    let mut is_read = vec![false; system.aig.gates().len()];
    roots.for_each(|root| is_read[root.node()] = true);
    let mut bits = vec![false; system.bits.len()];
    for (node, &gate) in system.aig.gates().iter().enumerate().rev() {
        match gate {
            _ if !is_read[node] => {}
            Gate::And(a, b) => (is_read[a.node()], is_read[b.node()]) = (true, true),
            Gate::Now(bit) | Gate::Next(bit) => bits[bit.index()] |= gate == leaf(bit),
            Gate::False => {}
        }
    }
    bits
}

/// The free words none of whose bits are `barred`.
fn free_words(system: &System, barred: impl Fn(BitId) -> bool) -> Vec<WordId> {
    let is_free = |bit: BitId| system.bits[bit.index()].update == Update::Free && !barred(bit);
    let words = system
        .word_ids()
        .filter(|word| !system.words[word.index()].bits.is_empty());
    words
        .filter(|word| system.words[word.index()].bit_ids().all(is_free))
        .collect()
}

fn make_input(system: &mut System, word: WordId) {
    for bit in system.words[word.index()].bit_ids() {
        system.bits[bit.index()].update = Update::Input;
    }
}

/// Replaces the words that `invar` equates with something by that, everywhere and in `observed`.
pub fn inline_definitions(system: &mut System, observed: &mut [Lit]) {
    for _ in 0..DEFINITION_ROUNDS {
        system.invar = system.aig.conjuncts(system.invar.iter().copied());
        let mut definitions = FxHashMap::default();
        for &lit in &system.invar {
            if let Some((a, b, _)) = system.aig.as_ite(lit).filter(|ite| ite.1 == !ite.2) {
                let sides = [(a.max(b), a.min(b)), (a.min(b), a.max(b))];
                let is_free = |target| matches!(system.aig.gate(target), Gate::Now(bit) if system.bits[bit.index()].update == Update::Free);
                if let Some((target, value)) = sides.into_iter().find(|side| is_free(side.0)) {
                    definitions
                        .entry(target.node())
                        .or_insert(value.negated_if(target.is_negated()));
                }
            }
        }
        if definitions.is_empty() {
            return;
        }
        let node = |bit: BitId| system.bits[bit.index()].now.node();
        let reads_defined = (system.aig)
            .reads(|gate| matches!(gate, Gate::Now(bit) if definitions.contains_key(&node(bit))));
        // A function that read the next value of a defined bit could come to depend on itself.
        let feeds_function = bits_read(
            system,
            system.bits.iter().filter_map(|bit| bit.function()),
            Gate::Next,
        );
        let words = free_words(system, |bit| {
            feeds_function[bit.index()]
                || definitions
                    .get(&node(bit))
                    .is_none_or(|value| reads_defined[value.node()])
        });
        if words.is_empty() {
            return;
        }
        replace_words(system, &words, &definitions, observed);
    }
}

fn replace_words(
    system: &mut System,
    words: &[WordId],
    definitions: &FxHashMap<usize, Lit>,
    observed: &mut [Lit],
) {
    let mut later = system
        .bits
        .iter()
        .map(|bit| (bit.now.node(), bit.next))
        .collect();
    let mut replaced = FxHashMap::default();
    for &id in words {
        make_input(system, id);
        let word = &mut system.words[id.index()];
        system
            .invar
            .push(std::mem::replace(&mut word.domain, Lit::TRUE));
        system
            .init
            .push(std::mem::replace(&mut word.init, Lit::TRUE));
        for bit in word.bit_ids().map(|bit| system.bits[bit.index()]) {
            let value = definitions[&bit.now.node()];
            replaced.insert(bit.now.node(), value);
            replaced.insert(bit.next.node(), system.aig.substitute(value, &mut later));
        }
    }
    let functions = system
        .bits
        .iter_mut()
        .filter_map(|bit| match &mut bit.update {
            Update::Function(function) => Some(function),
            _ => None,
        });
    let lists = [
        &mut system.init,
        &mut system.invar,
        &mut system.trans,
        &mut system.justice,
    ];
    let lits = (lists.into_iter().flatten().chain(functions).chain(observed))
        .chain(system.words.iter_mut().map(|word| &mut word.init))
        .chain(system.compassion.iter_mut().flat_map(|(p, q)| [p, q]));
    for lit in lits {
        *lit = system.aig.substitute(*lit, &mut replaced);
    }
}

/// Makes inputs of the words with no initial condition whose next value nothing reads. What `invar`
/// says of them becomes a condition on steps, and on the bad state, which then reads inputs.
pub fn demote_to_inputs(system: &mut System, goal: Goal) -> Goal {
    let steps = (system.bits.iter().filter_map(|bit| bit.function()))
        .chain(system.trans.iter().chain(&system.justice).copied())
        .chain(system.compassion.iter().flat_map(|&(p, q)| [p, q]));
    let is_foreseen = bits_read(system, steps, Gate::Next);
    let inits = system.words.iter().map(|word| word.init);
    let is_initialised = bits_read(system, inits.chain(system.init.iter().copied()), Gate::Now);
    for word in free_words(system, |bit| {
        is_foreseen[bit.index()] || is_initialised[bit.index()]
    }) {
        make_input(system, word);
    }
    let reads_step = system.reads_step();
    let moved: Vec<Lit> = (system.invar.extract_if(.., |lit| reads_step[lit.node()])).collect();
    system.trans.extend(&moved);
    match goal {
        Goal::Reach(bad) => Goal::Reach(system.aig.all(moved.into_iter().chain([bad]))),
        Goal::FairPath => goal,
    }
}
