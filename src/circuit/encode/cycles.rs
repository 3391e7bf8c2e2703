//! Keeps next-state functions from depending on themselves.
//!
//! The flat model allows that when one process copies `next(a)` to `b` and another copies
//! `next(b)` to `a`, and when guards keep a cycle through an invariant assignment from closing.

use super::bits::{self, Bits};
use crate::circuit::{Gate, System, Update, WordId};

/// Turns the functions on or behind a cycle into constraints.
pub fn break_cycles(system: &mut System) {
    for word in unordered_words(system) {
        let (function, mut next) = (functions(system, word), Vec::new());
        for bit in system.words[word.index()].bit_ids() {
            system.bits[bit.index()].update = Update::Free;
            next.push(system.bits[bit.index()].next);
        }
        system
            .trans
            .push(bits::equal(&mut system.aig, &next, &function));
    }
}

fn functions(system: &System, word: WordId) -> Bits {
    let function = |update| match update {
        Update::Function(function) => Some(function),
        _ => None,
    };
    system
        .bits_of(word)
        .iter()
        .filter_map(|bit| function(bit.update))
        .collect()
}

/// The words that Kahn's topological sort leaves over, in a graph of gates and then words.
fn unordered_words(system: &System) -> Vec<WordId> {
    let gates = system.aig.gates();
    let vertex = |word: WordId| gates.len() + word.index();
    let words = (0..system.words.len() as u32).map(WordId);
    let count = gates.len() + words.len();
    let (mut readers, mut waiting) = (vec![Vec::new(); count], vec![0_usize; count]);
    for (node, &gate) in gates.iter().enumerate() {
        let read = match gate {
            // Gates that read no next value wait for nothing, and are left out.
            Gate::And(a, b) => [a, b].map(|lit| (waiting[lit.node()] > 0).then_some(lit.node())),
            Gate::Next(bit) => [Some(vertex(system.bits[bit.index()].word)), None],
            _ => continue,
        };
        for source in read.into_iter().flatten() {
            readers[source].push(node);
            waiting[node] += 1;
        }
    }
    for word in words.clone() {
        for function in functions(system, word) {
            readers[function.node()].push(vertex(word));
            waiting[vertex(word)] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..count).filter(|&vertex| waiting[vertex] == 0).collect();
    while let Some(source) = ready.pop() {
        for &reader in &readers[source] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then_some(reader));
        }
    }
    words.filter(|&word| waiting[vertex(word)] > 0).collect()
}
