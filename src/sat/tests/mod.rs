//! Every method against explicit enumeration.

mod evidence;
mod explicit;
mod solver;

use std::sync::atomic::{AtomicU64, Ordering};

use explicit::{Graph, random_problem};

use super::*;

const SEEDS: u64 = 600;

/// A method that cannot prove is given a little work on an impossible goal, and must not answer.
fn check(method: Method, can_prove: bool) {
    let mut found = 0;
    for seed in 0..SEEDS {
        let (system, goal) = random_problem(seed);
        let graph = Graph::new(&system);
        let is_possible = graph.is_possible(goal);
        let work = if is_possible || can_prove {
            20_000_000
        } else {
            500
        };
        let (plain_work, budget) = (seed / 2 % 2 * work, Budget::unlimited().at_most(work));
        match search_plainly_for(plain_work, method, &system, goal, &budget) {
            Ok(Answer::Found(run)) => {
                found += 1;
                assert!(graph.meets(&run, goal), "seed {seed}: {run:?}");
                if let (Goal::Reach(bad), Method::Bmc | Method::Induction) = (goal, method) {
                    assert_eq!(
                        Some(run.steps.len() - 1),
                        graph.distance_to(bad),
                        "seed {seed}"
                    );
                }
            }
            Ok(Answer::Impossible) if !is_possible => {}
            Err(Stopped::Bound) if !is_possible && !can_prove => {}
            answer => panic!("seed {seed}: {answer:?}"),
        }
        check_cancelled(method, &system, goal, is_possible, seed % 53);
    }
    assert!(
        (SEEDS / 5..SEEDS * 4 / 5).contains(&found),
        "{found} goals were met"
    );
}

/// Only the n-th call is refused, so an engine that overlooks the refusal goes on to answer.
fn check_cancelled(method: Method, system: &System, goal: Goal, is_possible: bool, nth: u64) {
    let calls = std::sync::Arc::new(AtomicU64::new(0));
    let counter = calls.clone();
    let budget = Budget::new(
        move |_| match counter.fetch_add(1, Ordering::Relaxed) == nth {
            true => Err(Stopped::Cancelled),
            false => Ok(()),
        },
    );
    let answer = search_plainly_for(nth % 2 * PLAIN_WORK, method, system, goal, &budget);
    if calls.load(Ordering::Relaxed) > nth {
        assert_eq!(answer, Err(Stopped::Cancelled));
    } else {
        assert_eq!(matches!(answer, Ok(Answer::Found(_))), is_possible);
    }
}

#[test]
fn bmc_agrees_with_enumeration() {
    check(Method::Bmc, false);
}

#[test]
fn induction_agrees_with_enumeration() {
    check(Method::Induction, false);
}

#[test]
fn ic3_agrees_with_enumeration() {
    check(Method::Ic3, true);
}

#[test]
fn simulation_agrees_with_enumeration() {
    check(Method::Simulation, false);
}

#[test]
fn k_liveness_agrees_with_enumeration() {
    check(Method::KLiveness, true);
}

#[test]
fn a_reversed_system_has_the_same_runs_backwards() {
    for (system, goal) in (0..2 * SEEDS).map(random_problem) {
        let Goal::Reach(bad) = goal else { continue };
        let (graph, reversed) = (Graph::new(&system), Reversed::new(&system, bad));
        match search(
            Method::Ic3,
            &reversed.system,
            reversed.goal,
            &Budget::unlimited(),
        ) {
            Ok(Answer::Found(run)) => assert!(graph.meets(&reversed.turn(run), goal)),
            answer => assert_eq!(
                (answer, graph.distance_to(bad)),
                (Ok(Answer::Impossible), None)
            ),
        }
    }
}
