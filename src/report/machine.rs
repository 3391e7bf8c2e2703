//! Reports on the state machine itself: its size (`-r`) and its deadlocks (`-ctt`).

use std::io::{self, Write};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::check::{Reachable, Totality};
use crate::model::{Model, Value};

const RULE: &str = "##########################################################";

pub fn write_reachable(out: &mut impl Write, reachable: &Reachable) -> io::Result<()> {
    let diameter = general(reachable.diameter as f64);
    let (states, out_of) = (count(&reachable.states), count(&reachable.out_of));
    writeln!(out, "system diameter: {diameter}")?;
    writeln!(out, "reachable states: {states} out of {out_of}")
}

pub fn write_totality(out: &mut impl Write, model: &Model, totality: &Totality) -> io::Result<()> {
    writeln!(out, "\n{RULE}")?;
    match &totality.stuck {
        None => out.write_all(b"The transition relation is total: No deadlock state exists\n")?,
        Some(stuck) => {
            out.write_all(
                b"The transition relation is not total. A state without\nsuccessors is:\n",
            )?;
            write_state(out, model, stuck)?;
            match &totality.reachable_stuck {
                Some(deadlock) => {
                    out.write_all(
                        b"The transition relation is not deadlock-free.\nA deadlock state is:\n",
                    )?;
                    write_state(out, model, deadlock)?;
                }
                None => out.write_all(
                    b"However, all the states without successors are\n\
                      non-reachable, so the machine is deadlock-free.\n",
                )?,
            }
        }
    }
    writeln!(out, "{RULE}")
}

fn write_state(out: &mut impl Write, model: &Model, values: &[Value]) -> io::Result<()> {
    let mut bindings = model.variables.iter().zip(values);
    bindings.try_for_each(|(variable, value)| {
        writeln!(out, "{} = {}", variable.name, model.show(value))
    })
}

/// A number of states and its logarithm. Past the largest double both are `inf`, as in NuSMV.
pub fn count(states: &BigUint) -> String {
    let states = states.to_f64().unwrap_or(f64::INFINITY);
    format!("{} (2^{})", general(states), general(states.log2()))
}

/// C's `%g`, for infinities, zero and numbers from 1 up.
fn general(number: f64) -> String {
    let scientific = format!("{number:.5e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific;
    };
    let trimmed = |digits: &str| {
        digits
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    };
    match exponent.parse::<usize>() {
        Ok(5) => format!("{number:.0}"),
        Ok(exponent @ 0..5) => trimmed(&format!("{number:.0$}", 5 - exponent)),
        _ => format!("{}e+{exponent:0>2}", trimmed(mantissa)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_printed_as_c_prints_them() {
        let cases = [
            (BigUint::ZERO, "0 (2^-inf)"),
            (1u8.into(), "1 (2^0)"),
            (10u8.into(), "10 (2^3.32193)"),
            (100_000u32.into(), "100000 (2^16.6096)"),
            (999_999u32.into(), "999999 (2^19.9316)"),
            (1_000_000u32.into(), "1e+06 (2^19.9316)"),
            (9_999_999u32.into(), "1e+07 (2^23.2535)"),
            (BigUint::from(1u8) << 64, "1.84467e+19 (2^64)"),
            (BigUint::from(1u8) << 1000, "1.07151e+301 (2^1000)"),
            (BigUint::from(1u8) << 1024, "inf (2^inf)"),
        ];
        for (states, text) in cases {
            assert_eq!(count(&states), text);
        }
    }
}
