//! Small random systems, and their meaning worked out state by state.

use fastrand::Rng;

use crate::circuit::{Gate, Goal, Lit, Run, System, Update, WordId};

fn formula(system: &mut System, rng: &mut Rng, atoms: &[Lit], depth: u32) -> Lit {
    if depth == 0 || atoms.is_empty() {
        let atom = rng.choice(atoms).copied().unwrap_or(Lit::FALSE);
        return atom.negated_if(rng.bool());
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        formula(system, rng, atoms, depth)
    });
    match rng.u32(..6) {
        0 | 1 => system.aig.and(a, b),
        2 | 3 => system.aig.or(a, b),
        4 => system.aig.xor(a, b),
        _ => system.aig.ite(a, b, c),
    }
}

fn nows(system: &System, word: WordId) -> Vec<Lit> {
    system.bits_of(word).iter().map(|bit| bit.now).collect()
}

fn guarded_update(system: &mut System, rng: &mut Rng, present: &[Lit], nexts: &[Lit]) -> Lit {
    let mut update = formula(system, rng, present, 1);
    for &next in nexts {
        let (depth, is_assigned) = (rng.u32(..2), rng.bool());
        let value = formula(system, rng, present, depth);
        let assignment = system.aig.iff(next, value);
        if is_assigned {
            update = system.aig.and(update, assignment);
        }
    }
    update
}

/// Makes one word copy the input and another fall for good when a relation breaks. Returns a bit
/// of the latter.
fn add_trap(
    system: &mut System,
    rng: &mut Rng,
    present: &[Lit],
    [trap, copy, input]: [WordId; 3],
) -> Lit {
    let (inputs, state) = (
        nows(system, input),
        &present[..present.len() - system.bits_of(input).len()],
    );
    let updates = [(); 2].map(|()| guarded_update(system, rng, state, &inputs));
    let relation = system.aig.any(updates);
    system.words[copy.index()].domain = Lit::TRUE;
    for (bit, &input) in system.words[copy.index()]
        .bit_ids()
        .zip(inputs.iter().chain(state))
    {
        system.bits[bit.index()].update = Update::Function(input);
    }
    for bit in system.words[trap.index()].bit_ids() {
        let bit = &mut system.bits[bit.index()];
        bit.update = Update::Function(system.aig.and(bit.now, relation));
    }
    system.bits_of(trap)[0].now
}

pub fn random_problem(seed: u64) -> (System, Goal) {
    let (rng, mut system) = (&mut Rng::with_seed(seed), System::default());
    let states: Vec<_> = (0..rng.u32(1..=3))
        .map(|_| system.add_state(rng.u32(1..=2)))
        .collect();
    let input = system.add_input(rng.u32(..=2));
    let state: Vec<Lit> = states
        .iter()
        .flat_map(|&word| nows(&system, word))
        .collect();
    let present = [state.clone(), nows(&system, input)].concat();
    let mut step = present.clone();
    for word in (0..=input.0).map(WordId) {
        if let ([low, high], true) = (&nows(&system, word)[..], rng.bool()) {
            system.words[word.index()].domain = !system.aig.and(*low, *high);
        }
    }
    for &word in states.iter().rev() {
        let (own, bits) = (nows(&system, word), system.words[word.index()].bits.clone());
        let is_partial = system.words[word.index()].domain != Lit::TRUE;
        let values = |system: &mut System, rng: &mut Rng, atoms: &[Lit]| {
            let mut values: Vec<Lit> = own.iter().map(|_| formula(system, rng, atoms, 2)).collect();
            if is_partial {
                values[1] = system.aig.and(values[1], !values[0]);
            }
            values
        };
        if rng.u32(..5) > 0 {
            let atoms = &state[..bits.start as usize * rng.usize(..2)];
            for (value, &bit) in values(&mut system, rng, atoms).into_iter().zip(&own) {
                let (same, init) = (system.aig.iff(value, bit), system.words[word.index()].init);
                system.words[word.index()].init = system.aig.and(init, same);
            }
        }
        if rng.u32(..3) > 0 {
            for (value, bit) in values(&mut system, rng, &step).into_iter().zip(bits) {
                system.bits[bit as usize].update = Update::Function(value);
            }
        }
        step.extend(system.bits_of(word).iter().map(|bit| bit.next));
    }
    let mut some = |system: &mut System, atoms: &[Lit], counts: &[usize]| -> Vec<Lit> {
        let count = counts[rng.usize(..counts.len())];
        (0..count).map(|_| formula(system, rng, atoms, 2)).collect()
    };
    system.init = some(&mut system, &state, &[0, 0, 0, 1]);
    system.invar = some(&mut system, &state, &[0, 0, 0, 1]);
    system.trans = some(&mut system, &step, &[0, 0, 1, 2]);
    system.justice = some(&mut system, &step, &[0, 1, 2, 3]);
    let pairs = some(&mut system, &step, &[0, 0, 2, 4]);
    system.compassion = pairs.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    let mut bad = some(&mut system, &state, &[2, 3, 4]);
    if rng.u32(..3) == 0 {
        let nexts = &step[present.len()..];
        let updates = [(); 3].map(|()| guarded_update(&mut system, rng, &present, nexts));
        system.trans.push(system.aig.any(updates));
    }
    if rng.u32(..3) == 0 {
        let (bit, value) = (
            state[rng.usize(..state.len())],
            formula(&mut system, rng, &state, 1),
        );
        system.invar.push(system.aig.iff(bit, value));
    }
    if seed % 6 == 1 {
        bad.push(add_trap(
            &mut system,
            rng,
            &present,
            [states[0], states[states.len() - 1], input],
        ));
    }
    let goal = [Goal::FairPath, Goal::Reach(system.aig.all(bad))][seed as usize % 2];
    (system, goal)
}

#[derive(Clone)]
struct Step {
    from: usize,
    inputs: usize,
    to: usize,
    values: Vec<bool>,
}

/// The state bits come first, so a state is a number.
pub struct Graph<'a> {
    system: &'a System,
    width: usize,
    steps: Vec<Step>,
    /// By state: how many steps it takes to get there.
    distances: Vec<Option<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(system: &'a System) -> Self {
        let width = system.bits.iter().filter(|bit| !bit.is_input()).count();
        let mut graph = Self {
            system,
            width,
            steps: Vec::new(),
            distances: vec![None; 1 << width],
        };
        let domains = system.words.iter().map(|word| word.domain);
        let valid: Vec<Lit> = domains.chain(system.invar.iter().copied()).collect();
        let inits = system.words.iter().map(|word| word.init);
        let init: Vec<Lit> = inits.chain(system.init.iter().copied()).collect();
        let states: Vec<usize> = (0..1 << width)
            .filter(|&s| graph.holds(s, &valid))
            .collect();
        let mut frontier: Vec<usize> = states.clone();
        frontier.retain(|&state| graph.holds(state, &init));
        frontier
            .iter()
            .for_each(|&state| graph.distances[state] = Some(0));
        let mut done = 0;
        while let Some(&from) = frontier.get(done) {
            done += 1;
            for inputs in 0..1 << (system.bits.len() - width) {
                for &to in &states {
                    let values = graph.evaluate(from | inputs << width, to);
                    let holds = |lit: &Lit| lit.value_in(&values);
                    let mut bits = system.bits.iter();
                    if valid.iter().chain(&system.trans).all(holds)
                        && !bits.any(|bit| matches!(bit.update, Update::Function(f) if holds(&f) != holds(&bit.next)))
                    {
                        if graph.distances[to].is_none() {
                            graph.distances[to] = graph.distances[from].map(|steps| steps + 1);
                            frontier.push(to);
                        }
                        graph.steps.push(Step { from, inputs, to, values });
                    }
                }
            }
        }
        graph
    }

    fn evaluate(&self, now: usize, next: usize) -> Vec<bool> {
        self.system.aig.evaluate(|gate| match gate {
            Gate::Now(bit) => now >> bit.0 & 1 == 1,
            Gate::Next(bit) => next >> bit.0 & 1 == 1,
            _ => false,
        })
    }

    fn holds(&self, state: usize, lits: &[Lit]) -> bool {
        let values = self.evaluate(state, 0);
        lits.iter().all(|lit| lit.value_in(&values))
    }

    pub fn distance_to(&self, bad: Lit) -> Option<usize> {
        let states = (0..self.distances.len()).filter(|&state| self.holds(state, &[bad]));
        states.filter_map(|state| self.distances[state]).min()
    }

    pub fn is_possible(&self, goal: Goal) -> bool {
        match goal {
            Goal::Reach(bad) => self.distance_to(bad).is_some(),
            Goal::FairPath => self.has_fair_cycle(&self.steps.iter().collect::<Vec<_>>()),
        }
    }

    /// Whether `steps` meet the justice conditions, and the requests that they leave unanswered.
    fn fairness(&self, steps: &[&Step]) -> (bool, Vec<Lit>) {
        let occurs = |lit: Lit| steps.iter().any(|step| lit.value_in(&step.values));
        let unanswered = (self.system.compassion.iter()).filter(|&&(p, q)| occurs(p) && !occurs(q));
        let is_just = !steps.is_empty() && self.system.justice.iter().all(|&lit| occurs(lit));
        (is_just, unanswered.map(|pair| pair.0).collect())
    }

    fn has_fair_cycle(&self, steps: &[&Step]) -> bool {
        let states = 0..self.distances.len();
        let mut reaches: Vec<u64> = states.clone().map(|state| 1 << state).collect();
        for _ in states.clone() {
            steps
                .iter()
                .for_each(|step| reaches[step.from] |= reaches[step.to]);
        }
        let mut components = reaches.clone();
        components.sort_unstable();
        components.dedup();
        components.into_iter().any(|component| {
            let mut inner = steps.to_vec();
            inner.retain(|step| reaches[step.from] == component && reaches[step.to] == component);
            let (is_just, unanswered) = self.fairness(&inner);
            inner.retain(|step| !unanswered.iter().any(|p| p.value_in(&step.values)));
            is_just && (unanswered.is_empty() || self.has_fair_cycle(&inner))
        })
    }

    pub fn meets(&self, run: &Run, goal: Goal) -> bool {
        let number = |bits: &[bool]| bits.iter().rfold(0, |n, &bit| 2 * n + usize::from(bit));
        let states: Vec<usize> = run
            .steps
            .iter()
            .map(|bits| number(&bits[..self.width]))
            .collect();
        let steps = (states.windows(2).zip(&run.steps)).map(|(pair, bits)| {
            let wanted = (pair[0], number(&bits[self.width..]), pair[1]);
            self.steps
                .iter()
                .find(|step| (step.from, step.inputs, step.to) == wanted)
        });
        let (Some(steps), Some(&last)) = (steps.collect::<Option<Vec<_>>>(), states.last()) else {
            return false;
        };
        self.distances[states[0]] == Some(0)
            && match (goal, run.loop_start) {
                (Goal::Reach(bad), None) => self.holds(last, &[bad]),
                (Goal::FairPath, Some(start)) => {
                    states[start] == last && self.fairness(&steps[start..]) == (true, Vec::new())
                }
                _ => false,
            }
    }
}
