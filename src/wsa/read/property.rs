//! Resolves the names in a property. Its operators are SMV's, and SMV's parser judges them later.

use super::text::{ServiceNames, ends_section, service_named};
use super::tokens::{Token, Tokens};
use super::unknown;
use crate::syntax::Diagnostic;
use crate::wsa::composition::{Action, Composition, Event, Logic, Party, Property, Word};

const OPERATORS: [&str; 28] = [
    "TRUE", "FALSE", "xor", "xnor", "EX", "AX", "EF", "AF", "EG", "AG", "E", "A", "U", "BU", "EBF",
    "ABF", "EBG", "ABG", "X", "F", "G", "V", "Y", "Z", "H", "O", "S", "T",
];

pub fn logic(keyword: &str) -> Option<Logic> {
    match keyword {
        "SPEC" | "CTLSPEC" => Some(Logic::Ctl),
        "LTLSPEC" => Some(Logic::Ltl),
        "INVARSPEC" => Some(Logic::Invariant),
        _ => None,
    }
}

pub fn read(
    tokens: &mut Tokens,
    logic: Logic,
    composition: &Composition,
    names: &ServiceNames,
) -> Result<Property, Diagnostic> {
    let start = tokens.position();
    let mut words = Vec::new();
    while !ends_section(tokens) && tokens.peek().text != ";" {
        let token = tokens.take();
        let event = Event::ALL
            .into_iter()
            .find(|event| event.keyword() == token.text);
        if token.is_name && tokens.eat(".") {
            about_service(
                tokens,
                service_named(token, names)?,
                composition,
                &mut words,
            )?;
        } else if let Some(event) = event {
            if matches!(event, Event::Sends | Event::Receives) && logic != Logic::Ltl {
                return Err(Diagnostic::error(format!(
                    "`{}` speaks of a step, so it needs LTLSPEC",
                    token.text
                ))
                .at(token.span, "")
                .note("`sent`, `received` and `pending` may be used in any property"));
            }
            words.push(Word::Event(
                event,
                messages(tokens, event, composition, names)?,
            ));
        } else if token.text == "finished" {
            words.push(Word::Finished);
        } else if !token.is_name
            || OPERATORS.contains(&token.text)
            || token.text.bytes().all(|b| b.is_ascii_digit())
        {
            words.push(Word::Operator(token.text.to_owned()));
        } else {
            let known = Event::ALL
                .map(Event::keyword)
                .into_iter()
                .chain(["finished"]);
            return Err(unknown(format!("`{}` means nothing here", token.text), token.text, token.span, known)
                .note("a property speaks of `service.state = name`, `sent(message)` or `received(message)`"));
        }
    }
    let written = tokens.since(start);
    let (Some(first), Some(last)) = (written.first(), written.last()) else {
        return Err(tokens.expected("a formula"));
    };
    let property = Property {
        logic,
        text: one_line(written),
        span: first.span.to(last.span),
        words,
    };
    if tokens.eat(";") && !ends_section(tokens) {
        return Err(tokens.expected("the end of the property"));
    }
    Ok(property)
}

fn one_line(tokens: &[Token]) -> String {
    let mut text = tokens[0].text.to_owned();
    for pair in tokens.windows(2) {
        if pair[0].span.end < pair[1].span.start {
            text.push(' ');
        }
        text += pair[1].text;
    }
    text
}

/// Reads what follows `service.`.
fn about_service(
    tokens: &mut Tokens,
    index: usize,
    composition: &Composition,
    words: &mut Vec<Word>,
) -> Result<(), Diagnostic> {
    if tokens.eat("finished") {
        words.push(Word::ServiceFinished(index));
        return Ok(());
    }
    if !tokens.eat("state") {
        return Err(tokens.expected("`state` or `finished`"));
    }
    let service = &composition.services[index];
    let state = |tokens: &mut Tokens| {
        let name = tokens.name("a state")?;
        let known = || service.states.iter().map(|state| state.name.as_str());
        known().position(|known| known == name.text).ok_or_else(|| {
            unknown(
                format!("`{}` has no state `{}`", service.name, name.text),
                name.text,
                name.span,
                known(),
            )
        })
    };
    let mut states = Vec::new();
    if tokens.eat("in") {
        tokens.expect("{")?;
        while states.is_empty() || tokens.eat(",") {
            states.push(state(tokens)?);
        }
        tokens.expect("}")?;
    } else {
        if tokens.eat("!=") {
            words.push(Word::Operator("!".into()));
        } else if !tokens.eat("=") {
            return Err(tokens.expected("`=`, `!=` or `in`"));
        }
        states.push(state(tokens)?);
    }
    words.push(Word::InState(index, states));
    Ok(())
}

/// Reads `(message)`, or `(service.message)` for what one service sends or receives.
fn messages(
    tokens: &mut Tokens,
    event: Event,
    composition: &Composition,
    names: &ServiceNames,
) -> Result<Vec<usize>, Diagnostic> {
    tokens.expect("(")?;
    let mut name = tokens.name("a message")?;
    let mut actor = None;
    if tokens.eat(".") {
        actor = Some(Party::Service(service_named(name, names)?));
        name = tokens.name("a message")?;
    }
    tokens.expect(")")?;
    let by_sender = matches!(event.cause(0), Action::Send(_));
    let candidates = || {
        composition
            .messages
            .iter()
            .enumerate()
            .filter(|(_, message)| {
                actor.as_ref().is_none_or(|actor| {
                    actor
                        == if by_sender {
                            &message.from
                        } else {
                            &message.to
                        }
                })
            })
    };
    let found: Vec<usize> = candidates()
        .filter(|(_, message)| message.name == name.text)
        .map(|(index, _)| index)
        .collect();
    if found.is_empty() {
        let verb = if by_sender { "send" } else { "receive" };
        let message = match &actor {
            Some(actor) => format!(
                "`{}` does not {verb} `{}`",
                composition.party_name(actor),
                name.text
            ),
            None => format!("there is no message `{}`", name.text),
        };
        return Err(unknown(
            message,
            name.text,
            name.span,
            candidates().map(|(_, message)| message.name.as_str()),
        ));
    }
    Ok(found)
}
