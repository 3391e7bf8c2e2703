//! Looks for each kind of fault. One question about the whole comes first wherever it can spare
//! those about each service or message.

use indexmap::IndexSet;

use super::Halt;
use super::session::Session;
use crate::wsa::report::{Finding, Kind, Report, Standing, Status, Story};
use crate::wsa::smv::{Channels, Question, Translation};

/// Each counterexample costs a search of its own, and few people read this many.
const MOST_STORIES_OF_A_KIND: usize = 10;

struct Search<'s, 'a> {
    session: &'s mut Session<'a>,
    report: &'s mut Report,
    /// Whether the bound is too small.
    is_cut: bool,
}

/// Those that `find` is likely to ask.
pub fn first_questions(translation: &Translation) -> Vec<Question> {
    let general = [
        Question::ends_cleanly(),
        Question::never("deadlock"),
        Question::drains(),
    ];
    let never_held = translation
        .bounded_sends()
        .into_iter()
        .map(|send| Question::never(&send.is_held_back));
    general
        .into_iter()
        .chain(translation.can_finish_together(false))
        .chain(never_held)
        .collect()
}

pub fn find(session: &mut Session, report: &mut Report) -> Result<(), Halt> {
    let mut search = Search {
        session,
        report,
        is_cut: false,
    };
    search.bound()?;
    search.deadlock()?;
    search.failures()?;
    let always_ends_cleanly = search.session.holds(&Question::ends_cleanly())?;
    if !always_ends_cleanly {
        search.unfinished_services()?;
    }
    // The services that a deadlock leaves unfinished are named with it.
    if !search.report.has(Kind::Deadlock) {
        search.close(Kind::CannotFinish);
    }
    let is_buffered = search.session.translation.channels != Channels::Rendezvous;
    if !always_ends_cleanly && (!is_buffered || !search.session.holds(&Question::drains())?) {
        search.messages()?;
    }
    search.close(Kind::CannotTake);
    if is_buffered {
        search.close(Kind::NeverRead);
    }
    Ok(())
}

fn ends(story: &Option<Story>) -> &[Standing] {
    story.as_ref().map_or(&[], |story| &story.end)
}

impl Search<'_, '_> {
    fn count(&self, kind: Kind) -> usize {
        self.report
            .findings
            .iter()
            .filter(|finding| finding.kind == kind)
            .count()
    }

    /// Ends the search for one kind. Under too small a bound, finding none proves nothing.
    fn close(&mut self, kind: Kind) {
        if !self.report.has(kind) && !self.is_cut {
            self.report.ruled_out.push(kind);
        }
    }

    /// The counterexample to a question that is known to fail.
    fn story(&mut self, kind: Kind, question: &Question) -> Result<Option<Story>, Halt> {
        if self.count(kind) >= MOST_STORIES_OF_A_KIND {
            return Ok(None);
        }
        Ok(self.session.refute(question)?.flatten())
    }

    fn add(
        &mut self,
        kind: Kind,
        summary: String,
        services: Vec<String>,
        counterexample: Option<Story>,
    ) {
        self.report.findings.push(Finding {
            kind,
            summary,
            services,
            message: None,
            counterexample,
        });
    }

    fn add_about(
        &mut self,
        kind: Kind,
        message: usize,
        summary: String,
        counterexample: Option<Story>,
    ) {
        let composition = self.session.translation.composition;
        let message = &composition.messages[message];
        let parties = [&message.from, &message.to]
            .into_iter()
            .filter(|party| party.service().is_some());
        let services = parties
            .map(|party| composition.party_name(party).to_owned())
            .collect();
        self.report.findings.push(Finding {
            kind,
            summary,
            services,
            message: Some(message.name.clone()),
            counterexample,
        });
    }

    /// The indices of the questions that fail.
    fn failing(&mut self, questions: &[Question]) -> Result<Vec<usize>, Halt> {
        let verdicts = self.session.hold(questions)?;
        Ok((0..questions.len())
            .filter(|&index| !verdicts[index])
            .collect())
    }

    fn bound(&mut self) -> Result<(), Halt> {
        let (translation, composition) = (
            self.session.translation,
            self.session.translation.composition,
        );
        let Channels::Fifo(bound) = translation.channels else {
            return Ok(());
        };
        let sends = translation.bounded_sends();
        let never_held: Vec<_> = sends
            .iter()
            .map(|send| Question::never(&send.is_held_back))
            .collect();
        let mut reported = IndexSet::new();
        let held: Vec<_> = self
            .failing(&never_held)?
            .into_iter()
            .map(|index| &sends[index])
            .collect();
        self.session.prepare(&Vec::from_iter(
            held.iter().map(|send| send.question.clone()),
        ))?;
        for send in held {
            let message = &composition.messages[send.message];
            let (from, to) = (
                composition.party_name(&message.from),
                composition.party_name(&message.to),
            );
            if !reported.contains(&(from, to)) && !self.session.holds(&send.question)? {
                reported.insert((from, to));
                let summary = format!(
                    "with queues of {bound}, {from} can be kept from ever sending {} to {to}, so some runs were not explored",
                    message.name
                );
                let story = self.story(Kind::BoundTooSmall, &send.question)?;
                self.add_about(Kind::BoundTooSmall, send.message, summary, story);
            }
        }
        self.is_cut = !reported.is_empty();
        self.close(Kind::BoundTooSmall);
        Ok(())
    }

    fn deadlock(&mut self) -> Result<(), Halt> {
        if let Some(story) = self.session.refute(&Question::never("deadlock"))? {
            let states: Vec<&str> = ends(&story).iter().map(|end| end.state.as_str()).collect();
            let waiting = ends(&story)
                .iter()
                .filter(|end| end.status == Status::Waiting);
            let services: Vec<String> = waiting.map(|end| end.service.clone()).collect();
            let summary = match story {
                Some(_) => format!(
                    "at ({}), where {} can no longer finish",
                    states.join(", "),
                    services.join(", ")
                ),
                None => "the services can get stuck before they have finished".into(),
            };
            self.add(Kind::Deadlock, summary, services, story);
        }
        self.close(Kind::Deadlock);
        Ok(())
    }

    fn failures(&mut self) -> Result<(), Halt> {
        let translation = self.session.translation;
        for (service, instance) in translation
            .composition
            .services
            .iter()
            .zip(&translation.instances)
        {
            for (index, state) in service.states.iter().enumerate() {
                if let Some(failure) = &state.failure
                    && let Some(story) = self
                        .session
                        .refute(&Question::never(&instance.is_in(&[index])))?
                {
                    self.add(
                        Kind::UnhandledFault,
                        format!("{}: {failure}", service.name),
                        vec![service.name.clone()],
                        story,
                    );
                }
            }
        }
        if (0..translation.instances.len()).any(|service| translation.failure(service).is_some()) {
            self.close(Kind::UnhandledFault);
        }
        Ok(())
    }

    fn unfinished_services(&mut self) -> Result<(), Halt> {
        let (translation, is_cut) = (self.session.translation, self.is_cut);
        let together = translation.can_finish_together(is_cut);
        if together
            .as_ref()
            .map(|together| self.session.holds(together))
            .transpose()?
            == Some(true)
        {
            return Ok(());
        }
        let services = &translation.composition.services;
        let questions: Vec<_> = (0..services.len())
            .map(|service| translation.can_finish(service, is_cut))
            .collect();
        let failing = self.failing(&questions)?;
        for &index in &failing {
            // A run that leaves it waiting says more than one that ends where its fate is sealed.
            let waits = translation.keeps_moving(index, is_cut);
            let (question, fate) = match self.session.holds(&waits)? {
                false => (&waits, "can be left waiting for ever"),
                true => (
                    &questions[index],
                    "can reach a point from which it moves on but never finishes",
                ),
            };
            let story = self.story(Kind::CannotFinish, question)?;
            let name = &services[index].name;
            self.add(
                Kind::CannotFinish,
                format!("{name} {fate}"),
                vec![name.clone()],
                story,
            );
        }
        if let Some(together) = together.filter(|_| failing.is_empty()) {
            let story = self.story(Kind::CannotFinish, &together)?;
            let summary = "each service can reach a final state, but never all at once".into();
            self.add(
                Kind::CannotFinish,
                summary,
                self.report.services.clone(),
                story,
            );
        }
        Ok(())
    }

    fn messages(&mut self) -> Result<(), Halt> {
        let (translation, is_cut) = (self.session.translation, self.is_cut);
        let composition = translation.composition;
        let (messages, questions): (Vec<usize>, Vec<Question>) = (0..composition.messages.len())
            .filter_map(|index| Some((index, translation.is_delivered(index, is_cut)?)))
            .unzip();
        for failing in self.failing(&questions)? {
            let (index, message) = (messages[failing], &composition.messages[messages[failing]]);
            let (name, from, to) = (
                &message.name,
                composition.party_name(&message.from),
                composition.party_name(&message.to),
            );
            let mut unread = Some(questions[failing].clone());
            if let Some(receiver) = message.to.service()
                && let Some(expected) = translation.is_expected(index, is_cut)
                && !self.session.holds(&expected)?
            {
                let story = self.story(Kind::CannotTake, &expected)?;
                let state = ends(&story)
                    .get(receiver)
                    .map_or(String::new(), |end| format!(" in {}", end.state));
                self.add_about(
                    Kind::CannotTake,
                    index,
                    format!("{to}{state} cannot take {name} from {from}"),
                    story,
                );
                unread = None;
            }
            // Better a run in which the receiver has finished without it.
            if let Some(receiver) = message.to.service()
                && let Some(orphaned) =
                    translation.is_read(index, &translation.control.settled(receiver), is_cut)
                && !self.session.holds(&orphaned)?
            {
                unread = Some(orphaned);
            }
            if let Some(question) = unread {
                let story = self.story(Kind::NeverRead, &question)?;
                self.add_about(
                    Kind::NeverRead,
                    index,
                    format!("{name}, sent by {from} to {to}"),
                    story,
                );
            }
        }
        Ok(())
    }
}
