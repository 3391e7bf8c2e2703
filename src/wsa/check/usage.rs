//! Which states and transitions some run uses.

use super::Halt;
use super::session::Session;
use crate::wsa::composition::Composition;
use crate::wsa::report::{Report, Unused};
use crate::wsa::smv::{Question, Translation};

/// Both are indexed by service first.
pub struct Usage {
    pub transitions: Vec<Vec<bool>>,
    pub states: Vec<Vec<bool>>,
}

/// `None` for a transition that needs nothing but its source state: it is used if that is.
fn is_never_taken(translation: &Translation, service: usize, number: usize) -> Option<Question> {
    (!translation.is_unconditional(service, number))
        .then(|| Question::never(&translation.can_take(service, number)))
}

impl Usage {
    pub fn questions(translation: &Translation) -> Vec<Question> {
        let services = translation.composition.services.iter().enumerate();
        let transitions = services.flat_map(|(index, service)| {
            (0..service.transitions.len()).map(move |number| (index, number))
        });
        transitions
            .filter_map(|(service, number)| is_never_taken(translation, service, number))
            .collect()
    }

    pub fn find(session: &mut Session) -> Result<Self, Halt> {
        let translation = session.translation;
        let mut usage = Self {
            transitions: Vec::new(),
            states: Vec::new(),
        };
        for (index, service) in translation.composition.services.iter().enumerate() {
            let mut leaving = vec![Vec::new(); service.states.len()];
            for (number, transition) in service.transitions.iter().enumerate() {
                leaving[transition.from].push(number);
            }
            let (mut used, mut visited) = (
                vec![false; service.transitions.len()],
                vec![false; service.states.len()],
            );
            let mut entered = vec![service.initial];
            while let Some(state) = entered.pop() {
                visited[state] = true;
                for number in std::mem::take(&mut leaving[state]) {
                    used[number] = match is_never_taken(translation, index, number) {
                        Some(question) => !session.holds(&question)?,
                        None => true,
                    };
                    entered.extend(used[number].then_some(service.transitions[number].to));
                }
            }
            usage.transitions.push(used);
            usage.states.push(visited);
        }
        Ok(usage)
    }

    pub fn report(&self, composition: &Composition, report: &mut Report) {
        for (index, service) in composition.services.iter().enumerate() {
            let unused = |name| Unused {
                service: service.name.clone(),
                name,
            };
            let states = service
                .states
                .iter()
                .zip(&self.states[index])
                .filter(|(_, visited)| !**visited);
            report
                .unused_states
                .extend(states.map(|(state, _)| unused(state.name.clone())));
            let transitions =
                (0..service.transitions.len()).filter(|&number| !self.transitions[index][number]);
            report
                .unused_transitions
                .extend(transitions.map(|number| unused(composition.describe(index, number))));
        }
    }
}
