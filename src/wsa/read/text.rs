//! The `.wsa` format: services, `compose` and properties.

use indexmap::{IndexMap, IndexSet};

use super::partners::{self, Exchange};
use super::tokens::{Token, Tokens};
use super::{MAX_NESTING, named_states, property, unknown};
use crate::syntax::{Diagnostic, Sources, Span};
use crate::wsa::composition::{Action, Composition, Service, Structure, Transition};

pub type ServiceNames<'a> = IndexMap<&'a str, Span>;

pub fn read(
    file: Span,
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Composition, Diagnostic> {
    let mut tokens = Tokens::new(file, sources.text(file))?;
    let (mut names, mut services, mut exchanges) = (ServiceNames::new(), Vec::new(), Vec::new());
    // These may name services that come later, so they are read last.
    let mut postponed = Vec::new();
    while !tokens.peek().text.is_empty() {
        if tokens.eat("service") {
            let name = tokens.name("the name of the service")?;
            if let Some(first) = names.insert(name.text, name.span) {
                return Err(twice(
                    format!("there are two services called `{}`", name.text),
                    name.span,
                    first,
                ));
            }
            services.push(service(
                &mut tokens,
                name,
                services.len(),
                &mut exchanges,
                warnings,
            )?);
            tokens.eat(";");
        } else if starts_section(&tokens) {
            postponed.push(tokens.position());
            tokens.take();
            while !ends_section(&tokens) {
                tokens.take();
            }
        } else {
            return Err(tokens.expected("`service`, `compose`, `SPEC`, `LTLSPEC` or `INVARSPEC`"));
        }
    }
    if services.is_empty() {
        return Err(tokens.expected("a `service`"));
    }
    let messages = partners::connect(&mut services, &names, &exchanges, warnings)?;
    let structure = Structure::all_parallel(services.len());
    let mut composition = Composition {
        services,
        messages,
        structure,
        properties: Vec::new(),
    };
    let mut composed = None;
    for position in postponed {
        tokens.go_to(position);
        let keyword = tokens.take();
        if let Some(logic) = property::logic(keyword.text) {
            let property = property::read(&mut tokens, logic, &composition, &names)?;
            composition.properties.push(property);
        } else if let Some(first) = composed.replace(keyword.span) {
            return Err(twice(
                "there are two `compose` expressions".into(),
                keyword.span,
                first,
            ));
        } else {
            composition.structure = compose(&mut tokens, &names)?;
        }
    }
    Ok(composition)
}

fn starts_section(tokens: &Tokens) -> bool {
    let word = tokens.peek().text;
    (matches!(word, "service" | "compose") || property::logic(word).is_some())
        && !matches!(tokens.ahead(1).text, "." | "," | ")")
}

pub fn ends_section(tokens: &Tokens) -> bool {
    tokens.peek().text.is_empty() || tokens.peek().starts_line && starts_section(tokens)
}

pub fn service_named(name: Token, names: &ServiceNames) -> Result<usize, Diagnostic> {
    names.get_index_of(name.text).ok_or_else(|| {
        unknown(
            format!("there is no service `{}`", name.text),
            name.text,
            name.span,
            names.keys().copied(),
        )
    })
}

fn twice(message: String, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(message)
        .at(second, "")
        .at(first, "the first is here")
}

/// Reads `{ ... }`. Sends and receives go to `exchanges`, to be joined with their partners later.
fn service<'a>(
    tokens: &mut Tokens<'a>,
    name: Token,
    index: usize,
    exchanges: &mut Vec<Exchange<'a>>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Service, Diagnostic> {
    let (mut states, mut labels, mut transitions) = (IndexSet::new(), IndexSet::new(), Vec::new());
    let (mut initial, mut finals): (Option<Token>, _) = (None, Vec::new());
    let (mut left, mut entered) = (IndexSet::new(), IndexMap::new());
    tokens.expect("{")?;
    while !tokens.eat("}") {
        let start = tokens.position();
        let first = tokens.name("`initial`, `final`, a transition or `}`")?;
        if tokens.eat("->") {
            let target = tokens.name_on_line("a state")?;
            let (from, to) = (
                states.insert_full(first.text).0,
                states.insert_full(target.text).0,
            );
            left.insert(from);
            entered.entry(to).or_insert(target.span);
            let has_action = tokens.eat(":");
            let word = (has_action && !matches!(tokens.peek().text, "!" | "?"))
                .then(|| {
                    tokens.name_on_line("`!message`, `?message` or the name of an internal step")
                })
                .transpose()?;
            let is_send = tokens.peek().text == "!";
            let message = (has_action && (tokens.eat("!") || tokens.eat("?")))
                .then(|| tokens.name_on_line("the name of a message"))
                .transpose()?;
            let span = tokens
                .since(start)
                .iter()
                .fold(first.span, |span, token| span.to(token.span));
            if let Some(message) = message {
                exchanges.push(Exchange {
                    service: index,
                    from,
                    to,
                    is_send,
                    partner: word,
                    message,
                    span,
                });
            } else {
                let label = labels
                    .insert_full(word.map_or("internal", |word| word.text).to_owned())
                    .0;
                transitions.push(Transition {
                    from,
                    to,
                    action: Action::Internal(label),
                    span,
                });
            }
            if !(tokens.peek().starts_line || matches!(tokens.peek().text, ";" | "}")) {
                return Err(tokens
                    .expected("the end of the transition")
                    .note(TRANSITION_FORMS));
            }
        } else if first.text == "initial" {
            let state = tokens.name_on_line("a state")?;
            if let Some(first) = initial.replace(state) {
                return Err(twice(
                    format!("`{}` has two initial states", name.text),
                    state.span,
                    first.span,
                ));
            }
        } else if first.text == "final" {
            finals.push(tokens.name_on_line("a state")?);
            while tokens.eat(",") || tokens.peek().is_name && !tokens.peek().starts_line {
                finals.push(tokens.name("a state")?);
            }
        } else if first.text == "service" {
            let message = format!("`{}` has no closing `}}`", name.text);
            return Err(Diagnostic::error(message)
                .at(name.span, "")
                .at(first.span, "the next service starts here"));
        } else {
            return Err(tokens
                .expected(&format!("`->` after `{}`", first.text))
                .note(TRANSITION_FORMS));
        }
        tokens.eat(";");
    }

    let Some(initial) = initial else {
        return Err(
            Diagnostic::error(format!("`{}` has no initial state", name.text))
                .at(name.span, "")
                .note(format!(
                    "add a line such as `initial {}`",
                    states.first().unwrap_or(&"start")
                )),
        );
    };
    if states.is_empty() {
        states.insert(initial.text);
    }
    let find = |state: Token| {
        states.get_index_of(state.text).ok_or_else(|| {
            let message = format!(
                "no transition of `{}` has the state `{}`",
                name.text, state.text
            );
            unknown(message, state.text, state.span, states.iter().copied())
        })
    };
    let mut service = Service {
        name: name.text.to_owned(),
        states: named_states(&states),
        initial: find(initial)?,
        transitions,
        labels,
    };
    for state in &mut service.states {
        state.is_endless = finals.is_empty();
    }
    for state in finals {
        service.states[find(state)?].is_final = true;
    }
    for (state, span) in entered {
        if !left.contains(&state) && !service.states[state].is_final {
            let message = format!("`{}` has no way out and is not final", states[state]);
            warnings.push(Diagnostic::warning(message).at(span, ""));
        }
    }
    Ok(service)
}

const TRANSITION_FORMS: &str =
    "a transition is `a -> b : !message`, `a -> b : ?message` or `a -> b : step`";

/// Services that the expression leaves out run in parallel with it.
fn compose(tokens: &mut Tokens, names: &ServiceNames) -> Result<Structure, Diagnostic> {
    let mut uses = vec![None; names.len()];
    let mut parts = vec![structure(tokens, names, &mut uses, 0)?];
    tokens.eat(";");
    if !ends_section(tokens) {
        return Err(tokens
            .expected("the end of `compose`")
            .note(STRUCTURE_FORMS));
    }
    parts.extend(
        (0..uses.len())
            .filter(|&service| uses[service].is_none())
            .map(Structure::Service),
    );
    Ok(if parts.len() == 1 {
        parts.remove(0)
    } else {
        Structure::Parallel(parts)
    })
}

const STRUCTURE_FORMS: &str =
    "the structures are `sequence(a, b)`, `parallel(a, b)`, `choice(a, b)` and `loop(a)`";

fn structure(
    tokens: &mut Tokens,
    names: &ServiceNames,
    uses: &mut [Option<Span>],
    depth: usize,
) -> Result<Structure, Diagnostic> {
    let word = tokens
        .name("a service or a structure")
        .map_err(|error| error.note(STRUCTURE_FORMS))?;
    if !tokens.eat("(") {
        let service = service_named(word, names)?;
        if let Some(first) = uses[service].replace(word.span) {
            return Err(twice(
                format!("`compose` uses `{}` twice", word.text),
                word.span,
                first,
            )
            .note("repeat a service with `loop`, or copy it under another name"));
        }
        return Ok(Structure::Service(service));
    }
    if depth == MAX_NESTING {
        let message = format!("`compose` is nested more than {MAX_NESTING} deep");
        return Err(Diagnostic::error(message).at(word.span, ""));
    }
    let mut parts = vec![structure(tokens, names, uses, depth + 1)?];
    while tokens.eat(",") {
        parts.push(structure(tokens, names, uses, depth + 1)?);
    }
    if !tokens.eat(")") {
        return Err(tokens.expected("`,` or `)`"));
    }
    let refuse = |message: String| {
        Err(Diagnostic::error(message)
            .at(word.span, "")
            .note(STRUCTURE_FORMS))
    };
    match word.text {
        "sequence" | "parallel" | "choice" if parts.len() == 1 => Ok(parts.remove(0)),
        "sequence" => Ok(Structure::Sequence(parts)),
        "parallel" => Ok(Structure::Parallel(parts)),
        "choice" => Ok(Structure::Choice(parts)),
        "loop" if parts.len() == 1 => Ok(Structure::Loop(Box::new(parts.remove(0)))),
        "loop" => refuse("`loop` takes one part".into()),
        other => refuse(format!("`{other}` is not a structure")),
    }
}
