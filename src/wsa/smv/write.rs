//! The text of the model.

use indexmap::{IndexMap, IndexSet};

use super::channels::Channels;
use super::moves::{Move, Translation, Variable};
use super::names::comment;
use super::questions::Question;
use super::{all, any, not};

/// Lines that hold a long list are broken near this column.
const WIDTH: usize = 100;

#[derive(Default)]
struct Text(String);

impl Text {
    fn line(&mut self, line: impl AsRef<str>) {
        self.remarked(line, "");
    }

    fn remarked(&mut self, line: impl AsRef<str>, remark: &str) {
        let mut start = self.0.len();
        for word in line.as_ref().split_inclusive(' ') {
            if self.0.len() - start > WIDTH {
                self.0.truncate(self.0.trim_end().len());
                start = self.0.len();
                self.0 += "\n      ";
            }
            self.0 += word;
        }
        if !remark.is_empty() {
            self.0 += if line.as_ref().trim().is_empty() {
                "-- "
            } else {
                "  -- "
            };
            self.0 += &comment(remark);
        }
        self.0.push('\n');
    }

    fn ask(&mut self, remark: &str, question: Question) {
        self.remarked("", remark);
        self.line(format!("{} {}", question.logic.keyword(), question.formula));
    }
}

/// Rewrites expressions of `main` for one service's module, noting the names that it must be passed.
struct Scope<'a> {
    own: &'a str,
    shared: &'a IndexSet<&'a str>,
    parameters: IndexSet<&'a str>,
}

impl Scope<'_> {
    fn localise(&mut self, expression: &str) -> String {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let mut local = String::new();
        for piece in expression.split_inclusive(|c| !is_in_name(c)) {
            let name = piece.trim_end_matches(|c| !is_in_name(c));
            let root = name.split('.').next().unwrap_or_default();
            if root == self.own {
                local += &piece[root.len() + 1..];
            } else {
                self.parameters.extend(self.shared.get(root));
                local += piece;
            }
        }
        local
    }
}

impl Translation<'_> {
    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.buffers
            .variables
            .iter()
            .chain(&self.control.variables)
            .chain(self.observers.values())
    }

    /// The modules, ending with `main`.
    pub(super) fn model(&self, fair: bool) -> String {
        let mut text = Text::default();
        text.remarked(
            "",
            &format!(
                "Service automata with {} channels, translated by rusmv wsa.",
                self.channels
            ),
        );
        text.remarked(
            "",
            match self.channels {
                Channels::Mailbox => {
                    "A send sets the message's flag if that is free; a receive clears it."
                }
                Channels::Rendezvous => {
                    "A send and its receive are one move, which the sender's module makes."
                }
                Channels::Fifo(_) => {
                    "A send needs room in its queue; a receive takes the oldest message of one."
                }
            },
        );
        text.remarked(
            "",
            "One service moves at a time. can_N says that its move N is possible; where it has",
        );
        text.remarked(
            "",
            "a choice, the input `pick` decides, and do_N says that it makes move N.",
        );
        let shared = (self.variables().map(|variable| &variable.name))
            .chain(self.control.defines.iter().map(|(name, _)| name))
            .chain(self.instances.iter().map(|instance| &instance.name));
        let shared: IndexSet<&str> = shared.map(String::as_str).collect();
        let mut calls = Vec::new();
        for (service, instance) in self.instances.iter().enumerate() {
            let mut scope = Scope {
                own: &instance.name,
                shared: &shared,
                parameters: IndexSet::new(),
            };
            let body = self.module(service, fair, &mut scope);
            let parameters = Vec::from_iter(scope.parameters).join(", ");
            let call = if parameters.is_empty() {
                instance.name.clone()
            } else {
                format!("{}({parameters})", instance.name)
            };
            text.line("");
            text.remarked(format!("MODULE {call}"), self.renamed(service));
            text.0 += &body.0;
            calls.push(call);
        }
        self.main(&calls, &mut text);
        text.0
    }

    /// The service's own name, if the model has another for it.
    fn renamed(&self, service: usize) -> &str {
        let name = &self.composition.services[service].name;
        if *name == self.instances[service].name {
            ""
        } else {
            name
        }
    }

    fn remark(&self, made: &Move) -> String {
        let mut remark = self.composition.describe(made.parts[0].0, made.parts[0].1);
        for &(service, transition) in &made.parts[1..] {
            remark += &format!(
                ", with {} {}",
                self.composition.services[service].name,
                self.composition.describe(service, transition)
            );
        }
        if made.restarts {
            remark + ", in a new round"
        } else {
            remark
        }
    }

    fn module(&self, index: usize, fair: bool, scope: &mut Scope) -> Text {
        let (service, instance, moves) = (
            &self.composition.services[index],
            &self.instances[index],
            self.moves_of(index),
        );
        let mut text = Text::default();
        match &instance.states[..] {
            [only] => text.line(format!("CONSTANTS {only};\nDEFINE\n  state := {only};")),
            states => text.line(format!("VAR\n  state : {{{}}};", states.join(", "))),
        }
        let choices = moves.iter().filter_map(|own| own.pick).max();
        if let Some(choices) = choices {
            text.line(format!("IVAR\n  pick : 1..{};", choices.max(2)));
        }

        text.line("DEFINE");
        let mut define = |name: &str, value: &str, remark: &str| {
            text.remarked(scope.localise(&format!("  {name} := {value};")), remark);
        };
        define(
            "is_final",
            &instance.is_in(&service.states_where(|state| state.is_final)),
            "",
        );
        for own in moves {
            define(
                &own.can,
                &all([own.wanted.clone()].into_iter().chain(own.room.clone())),
                &self.remark(own),
            );
        }
        define(
            "can_move",
            &any(moves.iter().map(|own| own.can.clone())),
            "",
        );
        for (own, pick) in moves.iter().filter_map(|own| Some((own, own.pick?))) {
            define(&own.is_made, &format!("{} & pick = {pick}", own.can), "");
        }
        if choices.is_some() {
            define(
                "moves",
                &any(moves.iter().map(|own| own.is_made.clone())),
                "",
            );
        }

        let start = instance.enter(service.initial);
        let mut cases: IndexMap<&str, Vec<(&Move, _)>> = start
            .iter()
            .map(|start| (start.target.as_str(), Vec::new()))
            .collect();
        for own in moves {
            for effect in &own.effects {
                cases.entry(&effect.target).or_default().push((own, effect));
            }
        }
        if !cases.is_empty() {
            text.line("ASSIGN");
        }
        if let Some(start) = &start {
            text.line(format!("  init(state) := {};", start.value));
        }
        for (target, cases) in cases {
            let target = scope.localise(target);
            text.line(format!("  next({target}) := case"));
            for (own, effect) in cases {
                let condition = all([own.is_made.clone()]
                    .into_iter()
                    .chain(effect.only_if.clone()));
                text.line(scope.localise(&format!("    {condition} : {};", effect.value)));
            }
            text.line(format!("    TRUE : {target};\n  esac;"));
        }
        if fair {
            let turn = if choices.is_some() {
                "running & (moves | !can_move)"
            } else {
                "running"
            };
            text.remarked(
                format!("FAIRNESS {turn}"),
                "it does not wait for ever while it can move",
            );
        }
        text
    }

    fn main(&self, calls: &[String], text: &mut Text) {
        text.line("\nMODULE main\nVAR");
        for variable in self.variables() {
            text.remarked(
                format!("  {} : {};", variable.name, variable.domain),
                &variable.remark,
            );
        }
        for (service, call) in calls.iter().enumerate() {
            text.remarked(
                format!("  {} : process {call};", self.instances[service].name),
                self.renamed(service),
            );
        }
        if self.variables().next().is_some() {
            text.line("ASSIGN");
        }
        let effects = self.moves.iter().flat_map(|made| &made.effects);
        let assigned: IndexSet<&String> = effects.map(|effect| &effect.target).collect();
        for variable in self.variables() {
            for (cell, remark) in &variable.cells {
                text.remarked(format!("  init({cell}) := {};", variable.initial), remark);
                if !assigned.contains(cell) {
                    text.remarked(format!("  next({cell}) := {cell};"), "no move changes it");
                }
            }
        }

        text.line("DEFINE");
        for (name, value) in &self.control.defines {
            text.line(format!("  {name} := {value};"));
        }
        let mut define = |name: &str, value: &str, remark: &str| {
            text.remarked(format!("  {name} := {value};"), remark)
        };
        define("finished", self.control.finished(), "");
        define(
            "drained",
            &all(self.buffers.all.iter().map(|buffer| buffer.is_empty())),
            "no message is in transit",
        );
        define(
            "stuck",
            &all(self
                .instances
                .iter()
                .map(|instance| not(&instance.part("can_move")))),
            "",
        );
        if let Channels::Fifo(_) = self.channels {
            define(
                "held_back",
                &any(self
                    .bounded_sends()
                    .into_iter()
                    .map(|send| send.is_held_back)),
                "a send waits for room",
            );
            define("deadlock", "stuck & !finished & !held_back", "");
        } else {
            define("deadlock", "stuck & !finished", "");
        }
    }

    /// The standard questions and the user's properties, to follow `main`.
    pub(super) fn specifications(&self) -> String {
        let composition = self.composition;
        let mut text = Text("\n".into());
        text.ask("No deadlock.", Question::never("deadlock"));
        for send in self.bounded_sends() {
            let name = &composition.messages[send.message].name;
            text.ask(&format!("The bound leaves room for {name}. If not, what follows may fail for that reason."), send.question);
        }
        for (index, service) in composition.services.iter().enumerate() {
            if let Some(failure) = self.failure(index) {
                text.ask(
                    &format!("{} never ends by a fault.", service.name),
                    Question::never(&failure),
                );
            }
            let aim = if service.states.iter().any(|state| state.is_endless) {
                "finish or go on"
            } else {
                "finish"
            };
            text.ask(
                &format!("Short of a deadlock, {} can always {aim}.", service.name),
                self.can_finish(index, false),
            );
        }
        if let Some(question) = self.can_finish_together(false) {
            text.ask("Short of a deadlock, all can finish together.", question);
        }
        for (index, message) in composition.messages.iter().enumerate() {
            let receiver = composition.party_name(&message.to);
            if let Some(question) = self.is_delivered(index, false) {
                text.ask(
                    &format!("{} is not left waiting for {receiver}.", message.name),
                    question,
                );
            }
        }
        for property in &composition.properties {
            text.line("");
            text.ask(
                &property.text,
                Question {
                    logic: property.logic,
                    formula: self.formula(property),
                },
            );
        }
        text.0
    }
}
