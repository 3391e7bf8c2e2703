//! Finds who is at the other end of each send and receive of a `.wsa` file.

use indexmap::{IndexMap, IndexSet};

use super::text::{ServiceNames, service_named};
use super::tokens::Token;
use crate::syntax::{Diagnostic, Span};
use crate::wsa::composition::{Action, Message, Party, Service, Transition};

/// A transition that sends or receives, as it was written.
pub struct Exchange<'a> {
    pub service: usize,
    pub from: usize,
    pub to: usize,
    pub is_send: bool,
    pub partner: Option<Token<'a>>,
    pub message: Token<'a>,
    pub span: Span,
}

/// Adds the exchanges to their services, and returns the messages. A send must have one possible
/// receiver. A receive with no named partner takes the message from whoever sends it there.
pub fn connect(
    services: &mut [Service],
    names: &ServiceNames,
    exchanges: &[Exchange],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Message>, Diagnostic> {
    let mut partners = Vec::new();
    let mut readers: IndexMap<&str, IndexSet<(usize, Option<usize>)>> = IndexMap::new();
    for exchange in exchanges {
        let partner = exchange
            .partner
            .map(|name| service_named(name, names))
            .transpose()?;
        if partner == Some(exchange.service) {
            return Err(
                Diagnostic::error("a service cannot be its own partner").at(exchange.span, "")
            );
        }
        if !exchange.is_send {
            readers
                .entry(exchange.message.text)
                .or_default()
                .insert((exchange.service, partner));
        }
        partners.push(partner);
    }

    let mut messages = IndexSet::new();
    let mut senders: IndexMap<(&str, usize), IndexSet<usize>> = IndexMap::new();
    let mut warned = IndexSet::new();
    let (sends, receives): (Vec<_>, Vec<_>) = exchanges
        .iter()
        .zip(partners)
        .partition(|(exchange, _)| exchange.is_send);
    for (exchange, partner) in sends.into_iter().chain(receives) {
        let (name, own) = (exchange.message.text, exchange.service);
        let mut matching: IndexSet<usize> = if exchange.is_send {
            let readers = readers.get(name).into_iter().flatten();
            let willing = readers.filter(|(_, from)| from.is_none_or(|from| from == own));
            willing.map(|(reader, _)| *reader).collect()
        } else {
            senders.get(&(name, own)).cloned().unwrap_or_default()
        };
        matching.retain(|&other| other != own && partner.is_none_or(|partner| partner == other));
        if exchange.is_send && matching.len() > 1 {
            let (one, other) = (&services[matching[0]].name, &services[matching[1]].name);
            return Err(
                Diagnostic::error(format!("both `{one}` and `{other}` receive `{name}`"))
                    .at(exchange.message.span, "which of them is this for?")
                    .note(format!("name the partner: `{one}!{name}`")),
            );
        }
        let mut others: Vec<Party> = matching.into_iter().map(Party::Service).collect();
        if others.is_empty() {
            if warned.insert((name, own, exchange.is_send)) {
                warnings.push(unmatched(exchange, &services[own].name));
            }
            others.push(partner.map_or(Party::Nobody, Party::Service));
        }
        for other in others {
            let (name_owned, me) = (name.to_owned(), Party::Service(own));
            let action = if exchange.is_send {
                if let Party::Service(receiver) = other {
                    senders.entry((name, receiver)).or_default().insert(own);
                }
                Action::Send(
                    messages
                        .insert_full(Message {
                            name: name_owned,
                            from: me,
                            to: other,
                        })
                        .0,
                )
            } else {
                Action::Receive(
                    messages
                        .insert_full(Message {
                            name: name_owned,
                            from: other,
                            to: me,
                        })
                        .0,
                )
            };
            let Exchange { from, to, span, .. } = *exchange;
            services[own].transitions.push(Transition {
                from,
                to,
                action,
                span,
            });
        }
    }
    for service in services {
        service
            .transitions
            .sort_by_key(|transition| transition.span.start);
    }
    Ok(messages.into_iter().collect())
}

fn unmatched(exchange: &Exchange, own: &str) -> Diagnostic {
    let name = exchange.message.text;
    let message = match (exchange.partner, exchange.is_send) {
        (None, true) => format!("no service receives `{name}` from `{own}`"),
        (None, false) => format!("no service sends `{name}` to `{own}`"),
        (Some(partner), true) => {
            format!("`{}` does not receive `{name}` from `{own}`", partner.text)
        }
        (Some(partner), false) => format!("`{}` does not send `{name}` to `{own}`", partner.text),
    };
    let remark = if exchange.is_send {
        "it can never be read"
    } else {
        "it can never arrive"
    };
    Diagnostic::warning(message).at(exchange.message.span, remark)
}
