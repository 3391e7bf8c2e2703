//! The automata format of the k-MC checker. Machines are numbered from 0 in the order of the file,
//! and each transition names its partner by that number.

use indexmap::IndexSet;

use super::{named_states, within};
use crate::syntax::{Diagnostic, Sources, Span};
use crate::wsa::composition::{
    Action, Composition, Message, Party, Service, Structure, Transition,
};

const TRANSITION_FORM: &str =
    "a transition is `STATE MACHINE ! MESSAGE STATE`, or the same with `?`";

pub fn recognises(text: &str) -> bool {
    words(Span::default(), text)
        .next()
        .is_some_and(|(word, _)| word == ".outputs")
}

/// Line ends mean nothing: some published files start a machine on the line that ends the last.
fn words(file: Span, text: &str) -> impl Iterator<Item = (&str, Span)> {
    let code = text
        .split(['\n', '\r'])
        .map(|line| line.split_once("--").map_or(line, |(code, _)| code));
    let pieces = code.flat_map(str::split_whitespace).flat_map(|word| {
        let mark = word.find(['!', '?']).map_or(0..0, |at| at..at + 1);
        [&word[..mark.start], &word[mark.clone()], &word[mark.end..]]
    });
    pieces.filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        (word, within(file, start..start + word.len()))
    })
}

pub fn read(file: Span, sources: &Sources) -> Result<Composition, Diagnostic> {
    let words: Vec<_> = words(file, sources.text(file)).collect();
    let machines: Vec<_> = words.chunk_by(|_, (word, _)| *word != ".outputs").collect();
    let mut messages = IndexSet::new();
    let mut services = Vec::new();
    for (index, words) in machines.iter().enumerate() {
        services.push(machine(words, index, machines.len(), &mut messages)?);
    }
    Ok(Composition {
        structure: Structure::all_parallel(services.len()),
        services,
        messages: messages.into_iter().collect(),
        properties: Vec::new(),
    })
}

fn machine(
    words: &[(&str, Span)],
    index: usize,
    count: usize,
    messages: &mut IndexSet<Message>,
) -> Result<Service, Diagnostic> {
    let [_, (".state", _), ("graph", _), body @ ..] = words else {
        return Err(
            Diagnostic::error("expected `.state graph` after `.outputs`").at(words[0].1, ""),
        );
    };
    let [
        body @ ..,
        (".marking", _),
        (initial, initial_span),
        (".end", _),
    ] = body
    else {
        return Err(Diagnostic::error(format!(
            "machine {index} does not end with `.marking STATE` and `.end`"
        ))
        .at(words[words.len() - 1].1, "it ends here"));
    };
    let (mut states, mut transitions) = (IndexSet::new(), Vec::new());
    for line in body.chunks(5) {
        let &[
            (from, start),
            (partner, partner_span),
            (mark @ ("!" | "?"), _),
            (name, _),
            (to, end),
        ] = line
        else {
            return Err(Diagnostic::error("this is not a transition")
                .at(line[0].1, "")
                .note(TRANSITION_FORM));
        };
        let Some(partner) = partner
            .parse()
            .ok()
            .filter(|&partner| partner < count && partner != index)
        else {
            return Err(Diagnostic::error(format!(
                "`{partner}` is not the number of another machine"
            ))
            .at(partner_span, "")
            .note(format!(
                "the machines are numbered 0 to {}, and this is {index}",
                count - 1
            )));
        };
        let mut message = |from, to| {
            let (from, to) = (Party::Service(from), Party::Service(to));
            messages
                .insert_full(Message {
                    name: name.to_owned(),
                    from,
                    to,
                })
                .0
        };
        let action = match mark {
            "!" => Action::Send(message(index, partner)),
            _ => Action::Receive(message(partner, index)),
        };
        let (from, to) = (states.insert_full(from).0, states.insert_full(to).0);
        transitions.push(Transition {
            from,
            to,
            action,
            span: start.to(end),
        });
    }
    if states.is_empty() {
        states.insert(initial);
    }
    let Some(initial) = states.get_index_of(initial) else {
        let message = format!("no transition of machine {index} has the state `{initial}`");
        return Err(super::unknown(message, initial, *initial_span, states));
    };
    let mut states = named_states(&states);
    states.iter_mut().for_each(|state| state.is_final = true);
    for transition in &transitions {
        // The format cannot say that a machine should end, so moving on for ever is as good.
        let state = &mut states[transition.from];
        (state.is_final, state.is_endless) = (false, true);
    }
    Ok(Service {
        name: format!("machine{index}"),
        states,
        initial,
        transitions,
        labels: IndexSet::new(),
    })
}
