//! The small solver against CaDiCaL, on circuits hard enough that it learns and forgets.

use fastrand::Rng;

use crate::budget::Budget;
use crate::circuit::{Lit, System};
use crate::sat::cnf::{Cnf, Literal};
use crate::sat::satisfy;
use crate::sat::solver::Solver;

const LAYERS: usize = 2;

fn pick(rng: &mut Rng, lits: &[Lit], count: usize) -> Vec<Lit> {
    let chosen = rng.choose_multiple(lits.iter().copied(), count).into_iter();
    chosen.map(|lit| lit.negated_if(rng.bool())).collect()
}

#[test]
fn answers_solutions_and_cores_are_right() {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::unlimited());
    let mut system = System::default();
    system.add_input(150);
    let mut lits: Vec<Lit> = system.bits.iter().map(|bit| bit.now).collect();
    let (pinned, mut aig) = (lits[..110].to_vec(), system.aig);
    for _ in 0..100 {
        let [a, b, c] = pick(rng, &lits, 3)[..] else {
            unreachable!()
        };
        lits.push([aig.or(a, b), aig.xor(a, b), aig.ite(a, b, c)][rng.usize(..3)]);
    }
    let (mut solver, mut cnf) = (Solver::new(&budget), Cnf::default());
    cnf.encode(&aig, &lits, &mut solver, &budget).unwrap();
    let literals =
        |lits: &[Lit]| -> Vec<Literal> { lits.iter().map(|&lit| cnf.get(lit).unwrap()).collect() };
    solver.pin(&literals(&pinned));
    let mut layers = vec![Vec::new(); LAYERS];
    for index in 0..LAYERS * 415 {
        let clause = pick(rng, &pinned, 3);
        solver.enter(index % LAYERS);
        solver.add_clause(&literals(&clause));
        layers[index % LAYERS].push(aig.any(clause));
    }
    let mut satisfiable = 0;
    for _ in 0..150 {
        let (layer, assumptions, clause) = (
            rng.usize(..LAYERS),
            pick(rng, &lits, 5),
            pick(rng, &lits, 2),
        );
        let given = [layers[layer].as_slice(), &[aig.any(clause.iter().copied())]].concat();
        solver.enter(layer);
        solver.focus(&[literals(&assumptions), literals(&clause)].concat());
        if solver
            .solve(&literals(&assumptions), Some(&literals(&clause)))
            .unwrap()
        {
            satisfiable += 1;
            let values = aig.evaluate(|gate| {
                let leaf = lits.iter().find(|&&lit| aig.gate(lit) == gate);
                leaf.and_then(|&lit| solver.value(cnf.get(lit)?)) == Some(true)
            });
            assert!(
                given
                    .iter()
                    .chain(&assumptions)
                    .all(|lit| lit.value_in(&values))
            );
        } else {
            let is_needed = |lit: &Lit| solver.needed().contains(&cnf.get(*lit).unwrap());
            let core: Vec<Lit> = assumptions
                .into_iter()
                .filter(is_needed)
                .chain(given)
                .collect();
            assert_eq!(satisfy(&aig, &core, &budget), Ok(None));
        }
    }
    assert!(
        (20..130).contains(&satisfiable),
        "{satisfiable} were satisfiable"
    );
}
