//! Simulation. A move first guesses its choices and evaluates the circuit; only if a constraint
//! refuses the guess does a solver find the legal move that is nearest to it.

use fastrand::Rng;

use super::Checker;
use super::states::listing_order;
use crate::budget::{Budget, Stopped};
use crate::circuit::{Aig, Choices, Encoding, Gate, Lit, OpenWord};
use crate::model::{ExprId, Model, Role, Value, VarId};
use crate::sat;

/// How many random codes a word is offered before it gets its first value.
const DRAWS_PER_WORD: usize = 16;
/// How many random moves are tried before the solver is asked.
const GUESSES: usize = 4;

/// What the moves of a simulation must satisfy, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guide {
    /// Over the state that a move arrives in, and the inputs that lead there.
    pub on_arrival: Option<ExprId>,
    /// Over a step, with `next`.
    pub on_step: Option<ExprId>,
}

/// Both parts have a value for every variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The state that is left, with the inputs that leave it. At the start, the same as `to`.
    pub from: Vec<Value>,
    pub to: Vec<Value>,
}

/// Makes moves of one kind: into an initial state, or from one state to the next.
pub struct Walker<'a> {
    model: &'a Model,
    encoding: &'a Encoding,
    choices: Choices,
    budget: Budget,
}

#[doc(hidden)]
impl Checker {
    /// A walker among the initial states if `is_start`, and else along steps. All guides apply.
    pub fn walker(&mut self, is_start: bool, guides: &[Guide]) -> Walker<'_> {
        let mut all = |part: fn(&Guide) -> Option<ExprId>| {
            let lits: Vec<Lit> = guides
                .iter()
                .filter_map(part)
                .map(|id| self.predicate(id))
                .collect();
            self.cones.encoding.system.aig.all(lits)
        };
        let (on_arrival, on_step) = (all(|guide| guide.on_arrival), all(|guide| guide.on_step));
        let budget = self.renew_budget();
        let encoding = &self.cones.encoding;
        Walker {
            model: &self.model,
            choices: match is_start {
                true => Choices::of_start(&encoding.system, on_arrival),
                false => Choices::of_step(&encoding.system, on_step, on_arrival),
            },
            encoding,
            budget,
        }
    }
}

impl Walker<'_> {
    /// A move from `state`, or from nowhere at the start: a random one, or else the one with the
    /// first declared values.
    pub fn pick(
        &self,
        state: Option<&[Value]>,
        mut random: Option<&mut Rng>,
    ) -> Result<Option<Move>, Stopped> {
        let Choices {
            aig,
            conditions,
            words,
            ..
        } = &self.choices;
        let given = self.given(state);
        let mut wishes = Vec::new();
        for _ in 0..if random.is_some() { GUESSES } else { 1 } {
            self.budget.spend(1 + aig.gates().len() as u64 / 500)?;
            let mut leaves = given.clone();
            wishes.clear();
            for word in words {
                if let Some(random) = &mut random {
                    draw(aig, word, random, &mut leaves);
                }
                let as_drawn = |leaf: &Lit| leaf.negated_if(!leaves.get(aig.gate(*leaf)));
                wishes.extend(word.leaves.iter().map(as_drawn));
            }
            let nodes = aig.evaluate(|leaf| leaves.get(leaf));
            if conditions.iter().all(|lit| lit.value_in(&nodes)) {
                return Ok(Some(self.read(state, |lit| lit.value_in(&nodes))));
            }
        }
        if let Some(random) = random {
            random.shuffle(&mut wishes);
        }
        let (rest, copies) = self.given_state(state, &given);
        let [required, wishes] = [conditions, &wishes].map(|lits| images(lits, &copies));
        let nodes = sat::nearest_solution(&rest, &required, &wishes, &self.budget)?;
        Ok(nodes.map(|nodes| self.read(state, |lit| lit.image_in(&copies).value_in(&nodes))))
    }

    /// Up to `most` of the moves from `state`, in the order of the states that they arrive in.
    pub fn moves(&self, state: Option<&[Value]>, most: usize) -> Result<Vec<Move>, Stopped> {
        let (rest, copies) = self.given_state(state, &self.given(state));
        let inputs = (self.model.variables.iter().zip(0..))
            .filter(|(variable, _)| state.is_some() && variable.role == Role::Input)
            .filter_map(|(_, index)| self.encoding.word_of(VarId(index)))
            .flat_map(|word| self.encoding.system.words[word.index()].bit_ids())
            .map(|bit| self.choices.now[bit.index()]);
        let bits = self.encoding.system.bits.iter().zip(&self.choices.result);
        let arrival = bits.filter(|(bit, _)| !bit.is_input()).map(|(_, lit)| *lit);
        let observed = images(&arrival.chain(inputs).collect::<Vec<_>>(), &copies);
        let required = images(&self.choices.conditions, &copies);
        let found = sat::distinct_solutions(&rest, &required, &observed, most, &self.budget)?;
        let read =
            |nodes: &Vec<bool>| self.read(state, |lit| lit.image_in(&copies).value_in(nodes));
        let mut moves: Vec<Move> = found.iter().map(read).collect();
        moves.sort_by(|a, b| {
            listing_order(self.model, &a.to, &b.to)
                .then_with(|| listing_order(self.model, &a.from, &b.from))
        });
        Ok(moves)
    }

    fn given(&self, state: Option<&[Value]>) -> Leaves {
        let system = &self.encoding.system;
        let mut leaves = Leaves(vec![false; 2 * system.bits.len()]);
        for (value, index) in state.unwrap_or_default().iter().zip(0..) {
            let variable = VarId(index);
            if self.model.variables[variable.index()].role != Role::Input
                && self.encoding.word_of(variable).is_some()
            {
                for pin in self.encoding.pins(self.model, variable, value) {
                    leaves.set(system.aig.gate(pin), !pin.is_negated());
                }
            }
        }
        leaves
    }

    /// The circuit that is left once the present state is known, and what each node became.
    fn given_state(&self, state: Option<&[Value]>, given: &Leaves) -> (Aig, Vec<Lit>) {
        let bits = &self.encoding.system.bits;
        self.choices.aig.specialise(|leaf| match leaf {
            Gate::Now(bit) if state.is_some() && !bits[bit.index()].is_input() => {
                Some(given.get(leaf))
            }
            _ => None,
        })
    }

    fn read(&self, state: Option<&[Value]>, value: impl Fn(Lit) -> bool) -> Move {
        let decode = |lits: &[Lit]| {
            let bits = lits.iter().map(|&lit| value(lit));
            self.encoding.decode(self.model, &bits.collect::<Vec<_>>())
        };
        let to = decode(&self.choices.result);
        Move {
            from: state.map_or_else(|| to.clone(), |_| decode(&self.choices.now)),
            to,
        }
    }
}

fn images(lits: &[Lit], copies: &[Lit]) -> Vec<Lit> {
    lits.iter().map(|lit| lit.image_in(copies)).collect()
}

/// The present and the next value of each bit, side by side.
#[derive(Clone)]
struct Leaves(Vec<bool>);

impl Leaves {
    fn place(leaf: Gate) -> Option<usize> {
        match leaf {
            Gate::Now(bit) => Some(2 * bit.index()),
            Gate::Next(bit) => Some(2 * bit.index() + 1),
            Gate::False | Gate::And(..) => None,
        }
    }

    fn get(&self, leaf: Gate) -> bool {
        Self::place(leaf).is_some_and(|place| self.0[place])
    }

    fn set(&mut self, leaf: Gate, value: bool) {
        if let Some(place) = Self::place(leaf) {
            self.0[place] = value;
        }
    }

    /// For the small circuit of a domain.
    fn satisfy(&self, aig: &Aig, lit: Lit) -> bool {
        lit.is_negated()
            != match aig.gate(lit) {
                Gate::And(a, b) => self.satisfy(aig, a) && self.satisfy(aig, b),
                leaf => self.get(leaf),
            }
    }
}

/// Gives a word a random value of its domain.
fn draw(aig: &Aig, word: &OpenWord, random: &mut Rng, leaves: &mut Leaves) {
    for attempt in 0..=DRAWS_PER_WORD {
        for leaf in &word.leaves {
            leaves.set(aig.gate(*leaf), attempt < DRAWS_PER_WORD && random.bool());
        }
        if leaves.satisfy(aig, word.domain) {
            break;
        }
    }
}
