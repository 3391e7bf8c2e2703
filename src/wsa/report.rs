//! What a check finds, in the services' own names. It prints as text and serialises as JSON.

use std::fmt;

use indexmap::IndexSet;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub conclusion: Conclusion,
    pub services: Vec<String>,
    pub channels: String,
    pub fairness: bool,
    /// In decimal, as it may exceed what a JSON number holds. `None` if a limit came first.
    pub reachable_states: Option<String>,
    pub findings: Vec<Finding>,
    /// The kinds of finding that were looked for and ruled out.
    pub ruled_out: Vec<Kind>,
    pub unused_states: Vec<Unused>,
    pub unused_transitions: Vec<Unused>,
    pub properties: Vec<PropertyResult>,
    pub warnings: Vec<String>,
    /// The limit that ended the check early.
    pub stopped: Option<String>,
    /// A run to the end, if one was asked for and there is no counterexample to show.
    #[serde(skip)]
    pub example: Option<Story>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Sound,
    Faulty,
    #[default]
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Deadlock,
    UnhandledFault,
    CannotFinish,
    CannotTake,
    NeverRead,
    BoundTooSmall,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub summary: String,
    pub services: Vec<String>,
    pub message: Option<String>,
    pub counterexample: Option<Story>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unused {
    pub service: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct PropertyResult {
    pub property: String,
    pub holds: bool,
    /// Whether the verdict is the opposite with fairness switched the other way.
    pub depends_on_fairness: bool,
    pub counterexample: Option<Story>,
}

/// A run, as a sequence of messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Story {
    pub steps: Vec<Step>,
    /// The steps from this index on repeat for ever. If there are none, nothing more happens.
    pub loop_start: Option<usize>,
    /// Where each service stands after the last step.
    pub end: Vec<Standing>,
    pub in_transit: Vec<Transit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Send,
    Receive,
    /// A send that is received in the same step.
    Exchange,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Step {
    pub service: String,
    pub action: Deed,
    /// Of the message, or of the internal step.
    pub name: String,
    pub partner: Option<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    pub service: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Finished,
    Failed,
    /// `compose` has no part for it.
    NotNeeded,
    CanMove,
    Waiting,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Standing {
    pub service: String,
    pub state: String,
    pub status: Status,
    /// What it waits for or can do, as in "waits for bill from bookshop".
    pub detail: String,
    /// If it is waiting, the messages that it would take.
    pub waits_for: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Transit {
    pub message: String,
    pub from: String,
    pub to: String,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Deadlock => "deadlock",
            Self::UnhandledFault => "unhandled fault",
            Self::CannotFinish => "cannot finish",
            Self::CannotTake => "message cannot be taken",
            Self::NeverRead => "message never read",
            Self::BoundTooSmall => "bound too small",
        }
    }

    fn absence(self) -> &'static str {
        match self {
            Self::Deadlock => "no deadlock",
            Self::UnhandledFault => "no process ends by a fault",
            Self::CannotFinish => "every service can finish, or runs on as it is meant to",
            Self::CannotTake => "no message that its receiver cannot take",
            Self::NeverRead => "no message is left unread",
            Self::BoundTooSmall => "the bound is large enough",
        }
    }
}

fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

impl Report {
    pub fn has(&self, kind: Kind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has no map, so it always serialises")
            + "\n"
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {} channels",
            counted(self.services.len(), "service"),
            self.channels
        )?;
        match &self.reachable_states {
            Some(count) => writeln!(f, ": {}", counted(count, "reachable state"))?,
            None => writeln!(f)?,
        }
        for kind in &self.ruled_out {
            writeln!(f, "ok: {}", kind.absence())?;
        }
        let mut told = IndexSet::new();
        for finding in &self.findings {
            writeln!(
                f,
                "
{}: {}",
                finding.kind.title(),
                finding.summary
            )?;
            match &finding.counterexample {
                Some(story) if told.insert(story) => write!(f, "{story}")?,
                Some(story) => {
                    let first = self
                        .findings
                        .iter()
                        .find(|first| first.counterexample.as_ref() == Some(story));
                    writeln!(
                        f,
                        "  by the run shown under \"{}\"",
                        first.unwrap_or(finding).kind.title()
                    )?;
                }
                None => {}
            }
        }
        for (what, unused) in [
            ("states", &self.unused_states),
            ("transitions", &self.unused_transitions),
        ] {
            if !unused.is_empty() {
                let within = if self.has(Kind::BoundTooSmall) {
                    " within the bound"
                } else {
                    ""
                };
                writeln!(f, "\n{what} never used{within}:")?;
            }
            for group in
                unused.chunk_by(|one, other| what == "states" && one.service == other.service)
            {
                let names: Vec<&str> = group.iter().map(|unused| unused.name.as_str()).collect();
                writeln!(f, "  {}: {}", group[0].service, names.join(", "))?;
            }
        }
        for (index, result) in self.properties.iter().enumerate() {
            if index == 0 || self.properties[index - 1].counterexample.is_some() {
                writeln!(f)?;
            }
            let verdict = if result.holds { "holds" } else { "fails" };
            let given = if result.depends_on_fairness && self.fairness {
                ", given fairness"
            } else {
                ""
            };
            writeln!(f, "{verdict}{given}: {}", result.property)?;
            result
                .counterexample
                .iter()
                .try_for_each(|story| write!(f, "{story}"))?;
        }
        for warning in &self.warnings {
            writeln!(f, "\nwarning: {warning}")?;
        }
        self.stopped
            .iter()
            .try_for_each(|limit| writeln!(f, "\nundecided: the check stopped early ({limit})"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (service, name, partner) = (
            &self.service,
            &self.name,
            self.partner.as_deref().unwrap_or("nobody"),
        );
        match self.action {
            Deed::Send => write!(f, "{service} sends {name} to {partner}"),
            Deed::Receive => write!(f, "{service} receives {name} from {partner}"),
            Deed::Exchange => write!(f, "{service} hands {name} to {partner}"),
            Deed::Internal if name == "internal" => write!(f, "{service} takes an internal step"),
            Deed::Internal => write!(f, "{service} takes the internal step `{name}`"),
        }
    }
}

impl Story {
    pub fn repetition(&self) -> Option<String> {
        Some(match (self.loop_start? + 1, self.steps.len()) {
            (first, last) if first > last => "nothing more happens, for ever".into(),
            (first, last) if first == last => format!("step {last} repeats for ever"),
            (first, last) => format!("steps {first} to {last} repeat for ever"),
        })
    }
}

impl fmt::Display for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.steps.iter().map(Step::to_string).collect();
        let width = lines.iter().map(|line| line.width()).max().unwrap_or(0);
        let digits = lines.len().to_string().len();
        for (number, (step, line)) in (1..).zip(self.steps.iter().zip(&lines)) {
            let changes: Vec<_> = step
                .changes
                .iter()
                .map(|change| format!("{} -> {}", change.from, change.to))
                .collect();
            writeln!(
                f,
                "  {number:digits$}. {line}{}  {}",
                " ".repeat(width - line.width()),
                changes.join(", ")
            )?;
        }
        self.repetition()
            .iter()
            .try_for_each(|line| writeln!(f, "  {line}"))?;
        writeln!(
            f,
            "  {}:",
            if self.steps.is_empty() {
                "at the start"
            } else {
                "then"
            }
        )?;
        for Transit { message, from, to } in &self.in_transit {
            writeln!(f, "    {message} is in transit from {from} to {to}")?;
        }
        self.end.iter().try_for_each(|standing| {
            writeln!(
                f,
                "    {} in {} {}",
                standing.service, standing.state, standing.detail
            )
        })
    }
}
