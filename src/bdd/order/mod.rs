//! The order of variables before the first diagram is built.
//!
//! Wide words that meet bit by bit are interleaved, since keeping them apart costs a node for each
//! value. These bundles are then placed so that those which are read together lie close.

mod hypergraph;
mod placement;

use crate::bdd::knob;
use crate::circuit::{BitId, Lit, Moves, System, WordId};
use hypergraph::Hypergraph;

/// The bits from the top down, in the blocks that sifting moves as one.
pub fn static_order(
    system: &System,
    moves: &Moves,
    observed: &[Lit],
    hint: &[BitId],
) -> Vec<Vec<BitId>> {
    let bundles = bundles(system);
    let mut bundle_of = vec![0; system.words.len()];
    for (bundle, words) in bundles.iter().enumerate() {
        words
            .iter()
            .for_each(|word| bundle_of[word.index()] = bundle as u32);
    }
    let graph = Hypergraph::new(system, moves, observed, &bundle_of, bundles.len());
    let placed = placement::place(&graph)
        .into_iter()
        .flat_map(|bundle| blocks_of(system, &bundles[bundle as usize]));
    let mut is_placed = vec![false; system.bits.len()];
    let blocks = hint
        .iter()
        .map(|&bit| vec![bit])
        .chain(placed)
        .map(|mut block| {
            block.retain(|bit| !std::mem::replace(&mut is_placed[bit.index()], true));
            block
        });
    blocks.collect()
}

/// The words in declaration order, with each set of words to interleave at the place of its first.
fn bundles(system: &System) -> Vec<Vec<WordId>> {
    let mut leader: Vec<usize> = (0..system.words.len()).collect();
    let find = |leader: &mut [usize], mut word: usize| {
        while leader[word] != word {
            leader[word] = leader[leader[word]];
            word = leader[word];
        }
        word
    };
    let is_wide = |word| system.bits_of(word).len() >= knob("WIDE", 5) as usize;
    for &(a, b) in system
        .links
        .iter()
        .filter(|&&(a, b)| is_wide(a) && is_wide(b))
    {
        let (a, b) = (find(&mut leader, a.index()), find(&mut leader, b.index()));
        leader[a.max(b)] = a.min(b);
    }
    let mut bundles = vec![Vec::new(); system.words.len()];
    for word in system.word_ids() {
        bundles[find(&mut leader, word.index())].push(word);
    }
    bundles.retain(|bundle| !bundle.is_empty());
    bundles
}

/// Most significant bits first. A word alone stays together, unless it is wide.
fn blocks_of(system: &System, bundle: &[WordId]) -> Vec<Vec<BitId>> {
    let width = bundle
        .iter()
        .map(|&word| system.bits_of(word).len())
        .max()
        .unwrap_or(0);
    let at_weight = |weight| {
        bundle
            .iter()
            .filter_map(move |word| system.words[word.index()].bit_ids().nth(weight))
    };
    let bits = (0..width).rev().flat_map(at_weight);
    if bundle.len() == 1 {
        vec![bits.collect()]
    } else {
        (0..width)
            .rev()
            .map(|weight| at_weight(weight).collect())
            .collect()
    }
}
