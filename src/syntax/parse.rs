//! Runs the parser. After an error it starts again at the next entry or section.

use lalrpop_util::{ParseError, lalrpop_mod};

use super::builder::Builder;
use super::mistake::Mistake;
use super::module::{Module, Property, Section};
use super::token::{Lexeme, Token, tokens};
use super::tree::Tree;
use super::{Diagnostic, MOST_ERRORS, Sources, Span};

lalrpop_mod!(
    #[allow(clippy::all)]
    smv
);

/// Reads the text at `whole` as a model file.
pub fn modules(
    tree: &mut Tree,
    sources: &Sources,
    whole: Span,
) -> Result<Vec<Module>, Vec<Diagnostic>> {
    let mut builder = Builder::new(tree, sources, whole);
    if let Some((start, token, end)) = builder.resume(whole.start, None).next()
        && token != Token::Module
        && token.opens_section()
    {
        let error = Diagnostic::error("this section is outside any module")
            .at(Span { start, end }, "")
            .note("a model starts with `MODULE main`");
        builder.errors.push(error);
    }
    builder.parse(None)?;
    Ok(builder.modules)
}

/// Reads the text at `whole` as if `keyword`, which opens a property, stood before it.
pub fn property(
    tree: &mut Tree,
    sources: &Sources,
    whole: Span,
    keyword: Token,
) -> Result<Property, Vec<Diagnostic>> {
    let mut builder = Builder::new(tree, sources, whole);
    builder.parse(Some(keyword))?;
    match builder.loose.pop() {
        Some(Section::Property(property))
            if builder.loose.is_empty() && builder.modules.is_empty() =>
        {
            Ok(*property)
        }
        _ => Err(vec![
            Diagnostic::error("expected one formula, and no further section").at(whole, ""),
        ]),
    }
}

impl<'a> Builder<'a> {
    fn new(tree: &'a mut Tree, sources: &'a Sources, whole: Span) -> Self {
        Self {
            tree,
            text: sources.text(whole),
            base: whole.start,
            modules: Vec::new(),
            loose: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// The tokens from `offset` on, after `opening` if that is given.
    fn resume(
        &self,
        offset: u32,
        opening: Option<Token>,
    ) -> impl Iterator<Item = Lexeme> + use<'a> {
        tokens(&self.text[(offset - self.base) as usize..], offset, opening)
    }

    fn parse(&mut self, opening: Option<Token>) -> Result<(), Vec<Diagnostic>> {
        let mut restart = Some((self.base, opening));
        let mut misused_keywords = Vec::new();
        // Attempts are counted, as well as errors, because some errors are not reported.
        for _ in 0..10 * MOST_ERRORS {
            let Some((offset, opening)) = restart.filter(|_| self.errors.len() <= MOST_ERRORS)
            else {
                break;
            };
            let input = self.resume(offset, opening);
            let (place, expected) = match smv::FileParser::new().parse(self, input) {
                Ok(()) => break,
                Err(ParseError::UnrecognizedToken { token, expected }) => (token.2, expected),
                Err(ParseError::UnrecognizedEof { expected, .. }) => (u32::MAX, expected),
                Err(other) => unreachable!("the lexer cannot fail: {other:?}"),
            };
            let (section, entry, culprit) = entry_at(self.resume(offset, opening), place);
            let mistake = Mistake {
                builder: self,
                section,
                entry: &entry,
                culprit,
                expected: &expected,
            };
            let misused = mistake.misused_keyword();
            let follows_on = entry
                .iter()
                .any(|&(start, _, end)| misused_keywords.contains(&self.text(Span { start, end })));
            if !follows_on {
                self.errors.push(mistake.diagnose());
            }
            misused_keywords.extend(misused.map(|span| self.text(span)));
            restart = entry.last().and_then(|&(start, token, end)| match token {
                _ if culprit == entry.len() => None,
                Token::Semicolon if section.is_some_and(Token::opens_list) => Some((end, section)),
                _ if token.opens_section() && misused.is_none() => Some((start, None)),
                _ => None,
            });
        }
        match self.errors.is_empty() {
            true => Ok(()),
            false => Err(std::mem::take(&mut self.errors)),
        }
    }
}

/// The keyword of the section that holds the token ending at `place`, the tokens of its entry
/// up to the closing `;` or the next section's keyword, and its position among them.
fn entry_at(
    tokens: impl Iterator<Item = Lexeme>,
    place: u32,
) -> (Option<Token>, Vec<Lexeme>, usize) {
    let mut section = None;
    let mut entry = Vec::new();
    let mut open_cases = 0;
    for lexeme @ (_, token, end) in tokens {
        entry.push(lexeme);
        match token {
            Token::Case => open_cases += 1,
            Token::Esac => open_cases -= 1,
            _ => {}
        }
        let in_list = section.is_some_and(Token::opens_list);
        if token.opens_section() || (token == Token::Semicolon && open_cases <= 0 && in_list) {
            if end >= place {
                break;
            }
            section = Some(token)
                .filter(|token| token.opens_section())
                .or(section);
            entry.clear();
            open_cases = 0;
        }
    }
    let culprit = entry.partition_point(|&(.., end)| end < place);
    (section, entry, culprit)
}
