//! Writes a system and a goal in the AIGER 1.9 format (Biere, Heljanko and Wieringa, 2011).
//!
//! For [`Goal::Reach`] the file has one output, which can rise exactly if the goal can be reached,
//! no constraints, and latches that start at 0, so any safety checker reads it as it is. For
//! [`Goal::FairPath`] it has constraints and one justice property.

use super::netlist::{Lowered, Netlist, Target};
use super::{Gate, Goal, Lit, System};

/// The file's bytes, in the binary format (`.aig`) or in text (`.aag`).
pub fn export(system: &System, goal: Goal, binary: bool) -> Vec<u8> {
    let mut netlist = Lowered::new(system, goal).netlist.trimmed();
    netlist.fold_init();
    netlist.fold_constraints();
    netlist.facts.clear();
    write(&netlist.starting_at_zero().trimmed(), binary)
}

fn write(netlist: &Netlist, binary: bool) -> Vec<u8> {
    let inputs: Vec<Lit> = netlist.inputs().into_iter().map(|(_, lit)| lit).collect();
    let gates: Vec<(Lit, Lit, Lit)> = (netlist.aig.gates().iter().enumerate())
        .filter_map(|(node, &gate)| match gate {
            Gate::And(a, b) => Some((Lit::of(node), a, b)),
            _ => None,
        })
        .collect();
    let mut numbers = vec![0; netlist.aig.gates().len()];
    let nodes = (inputs.iter().copied())
        .chain(netlist.latches.iter().map(|latch| latch.now))
        .chain(gates.iter().map(|gate| gate.0));
    for (index, lit) in nodes.enumerate() {
        numbers[lit.node()] = 2 * (index + 1);
    }
    let number = |lit: Lit| numbers[lit.node()] + usize::from(lit.is_negated());
    let line = |lit: &Lit| number(*lit).to_string();

    let (format, latches) = (if binary { "aig" } else { "aag" }, netlist.latches.len());
    let sizes = format!("{format} {} {} {latches}", numbers.len() - 1, inputs.len());
    let mut lines = vec![match netlist.target {
        Target::Bad(_) => format!("{sizes} 1 {}", gates.len()),
        Target::Justice(_) => format!(
            "{sizes} 0 {} 0 {} 1",
            gates.len(),
            netlist.constraints.len()
        ),
    }];
    lines.extend(inputs.iter().filter(|_| !binary).map(line));
    lines.extend(netlist.latches.iter().map(|latch| match binary {
        true => line(&latch.next),
        false => format!("{} {}", number(latch.now), number(latch.next)),
    }));
    lines.extend(netlist.constraints.iter().map(line));
    match &netlist.target {
        Target::Bad(bad) => lines.push(line(bad)),
        Target::Justice(conditions) if conditions.is_empty() => {
            lines.extend(["1".into(), line(&Lit::TRUE)])
        }
        Target::Justice(conditions) => {
            lines.push(conditions.len().to_string());
            lines.extend(conditions.iter().map(line));
        }
    }
    let mut bytes = (lines.join("\n") + "\n").into_bytes();
    for (gate, a, b) in gates {
        let (gate, larger, smaller) = (
            number(gate),
            number(a).max(number(b)),
            number(a).min(number(b)),
        );
        if binary {
            push_varint(&mut bytes, gate - larger);
            push_varint(&mut bytes, larger - smaller);
        } else {
            bytes.extend(format!("{gate} {larger} {smaller}\n").bytes());
        }
    }
    bytes
}

fn push_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::circuit::Update;

    /// A bit that starts set and copies an input, which must be set while the bit is not.
    fn check(goal: impl Fn(Lit) -> Goal, binary: bool, expected: Expect) {
        let mut system = System::default();
        system.add_state(1);
        system.add_input(1);
        let (bit, input) = (system.bits[0].now, system.bits[1].now);
        system.bits[0].update = Update::Function(input);
        system.words[0].init = bit;
        system.trans.push(system.aig.or(bit, input));
        system.justice.push(!bit);
        expected.assert_eq(
            &export(&system, goal(!bit), binary)
                .escape_ascii()
                .to_string(),
        );
    }

    #[test]
    fn constraints_are_folded_into_the_bad_output() {
        check(
            Goal::Reach,
            false,
            expect![[r#"aag 6 1 2 1 3\n2\n4 3\n6 11\n12\n8 4 3\n10 9 7\n12 7 4\n"#]],
        );
        check(
            Goal::Reach,
            true,
            expect![[r#"aig 6 1 2 1 3\n3\n11\n12\n\x04\x01\x01\x02\x05\x03"#]],
        );
    }

    #[test]
    fn a_fair_path_is_a_justice_property() {
        check(
            |_| Goal::FairPath,
            false,
            expect![[r#"aag 4 1 2 0 1 0 1 1\n2\n4 1\n6 3\n9\n1\n6\n8 6 3\n"#]],
        );
    }
}
