//! Compares the figures of `-r`.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::finding::AGREES;
use super::output::{Quantity, SavedCount};
use super::{Finding, Output, Standing, Topic};
use crate::check::{Checker, Reachable, Verdict};
use crate::model::{Model, PropertyKind};

pub fn compare(checker: &mut Checker, saved: &Output) -> Vec<Finding> {
    if !saved.has_counts() {
        return Vec::new();
    }
    let reachable = checker.reachable();
    let may_be_inflated = diameter_may_be_inflated(checker.model(), saved);
    let judge = |count: &SavedCount, reachable: &Reachable| {
        let found = match count.quantity {
            Quantity::Diameter => reachable.diameter.into(),
            Quantity::Reachable => reachable.states.clone(),
            Quantity::Total => reachable.out_of.clone(),
        };
        let is_inflated = count.quantity == Quantity::Diameter
            && may_be_inflated
            && prints_as(&(&found + 1u8), &count.text);
        match is_inflated || prints_as(&found, &count.text) {
            true => AGREES,
            false => (
                Standing::Differs,
                format!("expected {}, found {found}", count.text),
            ),
        }
    };
    let finding = |count: &SavedCount| {
        let title = match count.quantity {
            Quantity::Diameter => "system diameter",
            Quantity::Reachable => "reachable states",
            Quantity::Total => "all states",
        };
        let judged = match &reachable {
            Ok(reachable) => judge(count, reachable),
            Err(reason) => (Standing::Undecided, reason.to_string()),
        };
        Finding::new(Topic::Count, title, Some(count.line), judged)
    };
    saved.counts.iter().map(finding).collect()
}

/// NuSMV counts a layer too many when a true invariant is the first thing to finish the search.
fn diameter_may_be_inflated(model: &Model, saved: &Output) -> bool {
    if saved.results.is_empty() {
        let mut kinds = model.properties.iter().map(|property| property.kind);
        return kinds.any(|kind| kind == PropertyKind::Invariant);
    }
    (saved.results.iter())
        .take_while(|result| result.kinds == [PropertyKind::Invariant])
        .any(|result| result.verdict == Verdict::Holds)
}

/// Whole numbers must be equal. `1.04858e+06` and `inf` keep only six digits of a double.
fn prints_as(number: &BigUint, text: &str) -> bool {
    if let Ok(exact) = text.parse::<BigUint>() {
        return exact == *number;
    }
    let rounded = |number: f64| format!("{number:.5e}");
    text.parse().ok().map(rounded) == Some(rounded(number.to_f64().unwrap_or(f64::INFINITY)))
}
