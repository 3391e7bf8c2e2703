//! The user's properties, in the model's names.

use super::moves::Translation;
use super::{any, group};
use crate::wsa::composition::{Event, Property, Word};

impl Translation<'_> {
    pub(super) fn formula(&self, property: &Property) -> String {
        let mut formula = String::new();
        for word in &property.words {
            let text = match word {
                Word::Operator(operator) => operator.clone(),
                Word::InState(service, states) => group(&self.instances[*service].is_in(states)),
                Word::ServiceFinished(service) => self.instances[*service].part("is_final"),
                Word::Finished => "finished".into(),
                Word::Event(event, messages) => group(&self.event(*event, messages)),
            };
            let follows_not = formula.ends_with('!') && text != "=";
            if !(formula.is_empty() || formula.ends_with('(') || follows_not || text == ")") {
                formula.push(' ');
            }
            formula += &text;
        }
        formula
    }

    fn event(&self, event: Event, messages: &[usize]) -> String {
        match event {
            Event::Sent | Event::Received => self.observers[&(event, messages)].name.clone(),
            Event::Sends | Event::Receives => {
                let moves = messages
                    .iter()
                    .flat_map(|&message| self.moves_with(event.cause(message)));
                any(moves.map(|made| self.happens(made)))
            }
            Event::Pending => any(messages
                .iter()
                .filter_map(|&message| Some(self.buffers.of(message)?.holds(message)))),
        }
    }
}
