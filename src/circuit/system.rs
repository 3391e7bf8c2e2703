//! A fair transition system in bits.
//!
//! A *state* gives a value to every state bit and satisfies `invar` and the domain of every state
//! word. It is *initial* if it also satisfies `init` and the `init` of every word. A *step* goes
//! from a state, under inputs within their domains, to a state, and satisfies `trans` and every
//! [`Update::Function`]. A path is *fair* if it is infinite, infinitely many of its steps satisfy
//! each justice condition, and for each compassion pair `(p, q)`, infinitely many satisfy `q` if
//! infinitely many satisfy `p`.
//!
//! What a word says of itself can always be met: its domain is not empty, its `init` has a
//! solution in the domain whatever the other words hold, and its functions stay in the domain.
//! Neither `init` nor functions depend on themselves through other words. So only the system's
//! own `init`, `invar` and `trans` can leave it without an initial or a next state.

use std::ops::Range;

use super::{Aig, Gate, Lit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BitId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordId(pub u32);

impl BitId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl WordId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a bit gets its next value. A word's bits are all of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// It is not part of the state.
    Input,
    /// Any value that the domain and the constraints allow.
    Free,
    /// Over the state, the inputs and the next values of other words.
    Function(Lit),
}

#[derive(Clone, Copy, Debug)]
pub struct Bit {
    pub word: WordId,
    pub now: Lit,
    /// False for an input.
    pub next: Lit,
    pub update: Update,
}

/// The bits of one variable, or of the choice that a set-valued assignment makes.
#[derive(Clone, Debug)]
pub struct Word {
    /// Least significant first.
    pub bits: Range<u32>,
    /// The codes that stand for a value, over the word's own present bits. Code 0 always does.
    pub domain: Lit,
    /// The initial values, over the present state.
    pub init: Lit,
}

#[derive(Clone, Debug, Default)]
pub struct System {
    pub aig: Aig,
    pub bits: Vec<Bit>,
    /// In declaration order.
    pub words: Vec<Word>,
    /// Over the present state.
    pub init: Vec<Lit>,
    /// Over the present state.
    pub invar: Vec<Lit>,
    /// Over a step: the present state, the inputs and the next state. So are fairness conditions.
    pub trans: Vec<Lit>,
    pub justice: Vec<Lit>,
    pub compassion: Vec<(Lit, Lit)>,
    /// Words whose bits meet one by one: in a sum, a comparison or a copy.
    pub links: Vec<(WordId, WordId)>,
}

/// What a search looks for. A run that meets the goal is a counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A path from an initial state to a state that satisfies this, fair or not.
    Reach(Lit),
    /// A fair lasso from an initial state.
    FairPath,
}

/// A path. Each step holds every bit: a state and the inputs that leave it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The inputs of the last entry mean nothing.
    pub steps: Vec<Vec<bool>>,
    /// For a lasso, the earlier entry whose state the last one repeats.
    pub loop_start: Option<usize>,
}

impl Word {
    pub fn bit_ids(&self) -> impl DoubleEndedIterator<Item = BitId> + ExactSizeIterator + use<> {
        self.bits.clone().map(BitId)
    }
}

impl Bit {
    pub fn is_input(&self) -> bool {
        self.update == Update::Input
    }

    pub fn function(&self) -> Option<Lit> {
        match self.update {
            Update::Function(function) => Some(function),
            _ => None,
        }
    }
}

impl System {
    /// Adds a state word that is free to take any value at any time.
    pub fn add_state(&mut self, width: u32) -> WordId {
        self.add_word(width, Update::Free)
    }

    pub fn add_input(&mut self, width: u32) -> WordId {
        self.add_word(width, Update::Input)
    }

    fn add_word(&mut self, width: u32, update: Update) -> WordId {
        let word = WordId(self.words.len() as u32);
        let first = self.bits.len() as u32;
        self.words.push(Word {
            bits: first..first + width,
            domain: Lit::TRUE,
            init: Lit::TRUE,
        });
        for id in (first..first + width).map(BitId) {
            let now = self.aig.push(Gate::Now(id));
            let next = match update {
                Update::Input => Lit::FALSE,
                _ => self.aig.push(Gate::Next(id)),
            };
            self.bits.push(Bit {
                word,
                now,
                next,
                update,
            });
        }
        word
    }

    /// Adds a bit that starts clear and then holds what `lit` was on the step before.
    pub fn add_delay(&mut self, lit: Lit) -> Lit {
        let word = self.add_state(1);
        let bit = self.bits.last_mut().expect("the bit just added");
        bit.update = Update::Function(lit);
        self.words[word.index()].init = !bit.now;
        bit.now
    }

    pub fn bit_ids(&self) -> impl DoubleEndedIterator<Item = BitId> + use<> {
        (0..self.bits.len() as u32).map(BitId)
    }

    pub fn word_ids(&self) -> impl DoubleEndedIterator<Item = WordId> + use<> {
        (0..self.words.len() as u32).map(WordId)
    }

    /// Whether each node reads an input or the next state.
    pub fn reads_step(&self) -> Vec<bool> {
        self.aig
            .reads(|gate| !matches!(gate, Gate::Now(bit) if !self.bits[bit.index()].is_input()))
    }

    pub fn bits_of(&self, word: WordId) -> &[Bit] {
        let bits = &self.words[word.index()].bits;
        &self.bits[bits.start as usize..bits.end as usize]
    }

    /// Whether there is sure to be a step out of every state.
    pub fn is_total(&self) -> bool {
        self.invar.is_empty() && self.trans.is_empty()
    }

    /// Whether every state is sure to start a fair path.
    pub fn always_goes_on(&self) -> bool {
        self.is_total() && !self.has_fairness()
    }

    pub fn has_fairness(&self) -> bool {
        !self.justice.is_empty() || !self.compassion.is_empty()
    }
}
