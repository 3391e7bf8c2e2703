//! The forms that only PSL has, and their echo.

use std::fmt;

use super::module::Identifier;
use super::tree::{Name, TermId, Tree};
use crate::formula::Window;

/// A keyword is kept as written, since `next`, `next!` and `X` echo differently.
#[derive(Clone, Debug)]
pub enum Psl {
    Conditional(TermId, TermId, TermId),
    /// `select(word, high, low)`.
    Select(TermId, TermId, TermId),
    /// `always`, `never`, `eventually!`, or a plain `next`, before a property or a sequence.
    Prefix(Name, TermId),
    /// A kind of `until` or `before`, or `W`.
    Infix(Name, TermId, TermId),
    /// A kind of `next` that counts steps, or the steps at which `event` holds.
    Next {
        keyword: Name,
        event: Option<TermId>,
        count: Option<Count>,
        operand: TermId,
    },
    Replicate(Replicator, TermId),
    /// Wherever the antecedent ends, the consequent starts: there, or one step later.
    Suffix {
        antecedent: TermId,
        overlaps: bool,
        consequent: TermId,
    },
    Sequence(Sequence),
}

#[derive(Clone, Copy, Debug)]
pub enum Count {
    Exactly(u32),
    Within(Window),
}

#[derive(Clone, Debug)]
pub struct Replicator {
    pub keyword: Name,
    pub variable: Identifier,
    /// Single values and ranges; none for `boolean`.
    pub values: Vec<(TermId, Option<TermId>)>,
}

/// A sequential regular expression.
#[derive(Clone, Copy, Debug)]
pub enum Sequence {
    Step(TermId),
    Join(Joint, TermId, TermId),
    /// With no operand, any step is repeated.
    Repeat(Option<TermId>, Repetition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Then,
    /// The second starts at the step where the first ends.
    Fusion,
    Either,
    /// Both start together, and the longer one ends the match.
    Both,
    /// Both start and end together.
    SameLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Any,
    AtLeastOnce,
    Exactly(u32),
}

impl Psl {
    pub fn operands(&self) -> Vec<TermId> {
        match *self {
            Self::Conditional(a, b, c) | Self::Select(a, b, c) => vec![a, b, c],
            Self::Prefix(_, a) | Self::Replicate(_, a) | Self::Sequence(Sequence::Step(a)) => {
                vec![a]
            }
            Self::Infix(_, a, b) | Self::Sequence(Sequence::Join(_, a, b)) => vec![a, b],
            Self::Next { event, operand, .. } => event.into_iter().chain([operand]).collect(),
            Self::Suffix {
                antecedent,
                consequent,
                ..
            } => vec![antecedent, consequent],
            Self::Sequence(Sequence::Repeat(operand, _)) => operand.into_iter().collect(),
        }
    }
}

impl Tree {
    pub(super) fn write_psl(
        &self,
        out: &mut fmt::Formatter,
        psl: &Psl,
        context: u8,
    ) -> fmt::Result {
        let free = |id| self.shown(id, 0);
        match *psl {
            Psl::Conditional(c, a, b) => {
                let [c, a, b] = [c, a, b].map(|id| self.shown(id, context));
                write!(out, "{c} ? {a} : {b}")
            }
            Psl::Select(word, high, low) => {
                write!(out, "select({}, {}, {})", free(word), free(high), free(low))
            }
            Psl::Prefix(keyword, a) => match &self[keyword] {
                keyword if self.sequence(a).is_some() => write!(out, "{keyword} {}", free(a)),
                keyword @ ("X" | "X!") => write!(out, "{keyword}({})", free(a)),
                keyword => write!(out, "{keyword} ({})", free(a)),
            },
            Psl::Infix(keyword, a, b) => {
                write!(out, "({} {} {})", free(a), &self[keyword], free(b))
            }
            Psl::Next {
                keyword,
                event,
                count,
                operand,
            } => {
                out.write_str(&self[keyword])?;
                if let Some(event) = event {
                    write!(out, " ({})", free(event))?;
                }
                match count {
                    Some(Count::Exactly(steps)) => write!(out, " [{steps}]")?,
                    Some(Count::Within(Window { first, last })) => {
                        write!(out, " [{first}:{last}]")?
                    }
                    None => {}
                }
                write!(out, " ({})", free(operand))
            }
            Psl::Replicate(ref replicator, body) => {
                let (keyword, variable) =
                    (&self[replicator.keyword], &self[replicator.variable.name]);
                let value = |&(low, high)| match high {
                    Some(high) => format!("{}:{}", free(low), free(high)),
                    None => free(low).to_string(),
                };
                let values: Vec<String> = replicator.values.iter().rev().map(value).collect();
                let values = match values.is_empty() {
                    true => "boolean".to_owned(),
                    false => format!("{{{}}}", values.join(", ")),
                };
                write!(out, "( {keyword} {variable} in {values} : {} )", free(body))
            }
            Psl::Suffix {
                antecedent,
                overlaps,
                consequent,
            } => {
                let arrow = if overlaps { "|->" } else { "|=>" };
                write!(out, "({} {arrow} {}!)", free(antecedent), free(consequent))
            }
            Psl::Sequence(sequence) => self.write_sequence(out, sequence),
        }
    }

    fn write_sequence(&self, out: &mut fmt::Formatter, sequence: Sequence) -> fmt::Result {
        let free = |id| self.shown(id, 0);
        out.write_str("{")?;
        match sequence {
            Sequence::Step(condition) => write!(out, "{}", free(condition))?,
            Sequence::Join(joint, a, b) => {
                let sign = match joint {
                    Joint::Then => ";",
                    Joint::Fusion => " :",
                    Joint::Either => " |",
                    Joint::Both => " &",
                    Joint::SameLength => " &&",
                };
                write!(out, "{}{sign} {}", free(a), free(b))?;
            }
            Sequence::Repeat(operand, repetition) => {
                if let Some(operand) = operand {
                    write!(out, "{}", free(operand))?;
                }
                match repetition {
                    Repetition::Any => out.write_str("[*]")?,
                    Repetition::AtLeastOnce => out.write_str("[+]")?,
                    Repetition::Exactly(times) => write!(out, "[*{times}]")?,
                }
            }
        }
        out.write_str("}")
    }
}
