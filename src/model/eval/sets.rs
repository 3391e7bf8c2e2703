//! Sets of values, in which a range of integers stays a range.

use crate::model::Value;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member {
    /// All of `low..=high`.
    Integers(i128, i128),
    /// Anything but an integer.
    Other(Value),
}

impl Member {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Int(number) => Self::Integers(*number, *number),
            other => Self::Other(other.clone()),
        }
    }
}

/// Sorts the members and joins those that overlap or touch.
pub(super) fn normalised(mut members: Vec<Member>) -> Vec<Member> {
    members.retain(|member| !matches!(member, Member::Integers(low, high) if low > high));
    members.sort_unstable();
    members.dedup_by(|later, earlier| match (later, earlier) {
        (Member::Integers(low, high), Member::Integers(_, end)) => {
            let touches = *low <= end.saturating_add(1);
            if touches {
                *end = (*high).max(*end);
            }
            touches
        }
        (later, earlier) => later == earlier,
    });
    members
}

/// Whether a normalised set holds all of `part`.
pub(super) fn covers(set: &[Member], part: &Member) -> bool {
    let Member::Integers(low, high) = part else {
        return set.binary_search(part).is_ok();
    };
    let at = set.partition_point(|member| matches!(member, Member::Integers(_, end) if end < low));
    matches!(set.get(at), Some(Member::Integers(start, end)) if start <= low && high <= end)
}
