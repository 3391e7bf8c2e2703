//! Lowers properties to formulas whose atoms are expressions.

use rustc_hash::FxHashMap;

use super::names::{EntryId, MAIN, Meaning, Referent};
use super::placement::Site;
use super::{Elaborator, Lowered, Written};
use crate::formula::{Connective, Formula, Mode, Node, NodeId};
use crate::model::{Claim, ExprId, Property, PropertyKind};
use crate::syntax::module::{self, Statement};
use crate::syntax::tree::{Operator, Tense, Term, TermId};
use crate::syntax::{Diagnostic, LONGEST_ECHO, Span, with_stack};

/// One formula on its way from the tree.
pub struct Translation<'a, 'b> {
    pub(super) elaborator: &'a mut Elaborator<'b>,
    pub(super) formula: Formula<ExprId>,
    pub(super) scope: EntryId,
    /// The work that the operators of PSL have caused.
    pub(super) expansions: usize,
    /// Which sequences of PSL can match no steps at all.
    pub(super) can_be_empty: FxHashMap<TermId, bool>,
    /// Where its atoms stand; only a formula of LTL is about steps.
    site: Site,
}

impl Elaborator<'_> {
    pub(super) fn add_property(
        &mut self,
        written: &module::Property,
        scope: EntryId,
        named: &mut FxHashMap<String, Span>,
    ) -> Lowered<()> {
        let property = self.property(written, scope)?;
        if let (Some(name), Some(term)) = (&property.name, written.name)
            && let Some(first) = named.insert(name.clone(), self.span(term))
        {
            return Err(self.redeclared(&format!("the property `{name}`"), self.span(term), first));
        }
        self.model.properties.push(property);
        Ok(())
    }

    /// A property from outside the file, read in the instance that `within` names.
    pub fn added_property(
        &mut self,
        written: &module::Property,
        within: Option<TermId>,
    ) -> Lowered<Property> {
        let scope = self.instance(within, MAIN)?;
        self.property(written, scope)
    }

    fn instance(&mut self, path: Option<TermId>, scope: EntryId) -> Lowered<EntryId> {
        let Some(path) = path else {
            return Ok(scope);
        };
        match self.locate(path, scope)? {
            Referent::Entry(id)
                if matches!(
                    self.names()[id].meaning,
                    Meaning::Instance(_) | Meaning::Prefix
                ) =>
            {
                Ok(id)
            }
            _ => Err(self.not_an_instance(path)),
        }
    }

    fn property(&mut self, written: &module::Property, home: EntryId) -> Lowered<Property> {
        let scope = self.instance(written.instance, home)?;
        let ctl = Site::State("a CTL formula");
        let (kind, claim) = match written.statement {
            Statement::Ctl(term) => (
                PropertyKind::Ctl,
                Claim::Ctl(self.formula(term, ctl, scope)?),
            ),
            Statement::Ltl(term) => (
                PropertyKind::Ltl,
                Claim::Ltl(self.formula(term, Site::Step, scope)?),
            ),
            Statement::Psl(term) => match self.is_branching(term)? {
                true => (
                    PropertyKind::Psl,
                    Claim::Ctl(self.formula(term, ctl, scope)?),
                ),
                false => (
                    PropertyKind::Psl,
                    Claim::Ltl(self.formula(term, Site::Step, scope)?),
                ),
            },
            Statement::Compute(extreme, from, to) => {
                let [from, to] =
                    [from, to].map(|term| self.formula(term, Site::State("COMPUTE"), scope));
                (PropertyKind::Compute, Claim::Compute(extreme, from?, to?))
            }
            Statement::Invariant(term) => {
                let condition = self.condition(term, scope)?;
                (
                    PropertyKind::Invariant,
                    Claim::Invariant(condition, self.model.needs(condition)),
                )
            }
        };
        let Some(text) = self.tree().echo(written.statement) else {
            let error = Diagnostic::error(format!(
                "this property prints as more than {LONGEST_ECHO} bytes"
            ))
            .at(written.span, "")
            .note("`abs`, `min` and `max` repeat their arguments; move them into DEFINEs");
            return Err(self.report(error));
        };
        let name = written.name.map(|name| match home {
            MAIN => self.tree().path(name),
            _ => format!("{}.{}", self.path(home), self.tree().path(name)),
        });
        Ok(Property {
            kind,
            name,
            text,
            instance: (scope != MAIN).then(|| self.path(scope)),
            span: written.span,
            claim,
            written: written
                .statement
                .terms()
                .into_iter()
                .map(|term| Written(term, scope))
                .collect(),
        })
    }

    pub(super) fn formula(
        &mut self,
        term: TermId,
        site: Site,
        scope: EntryId,
    ) -> Lowered<Formula<ExprId>> {
        let mut translation = Translation::new(self, site, scope);
        let root = translation.node(term)?;
        let mut formula = translation.formula;
        formula.add(formula[root]);
        Ok(formula)
    }
}

impl<'a, 'b> Translation<'a, 'b> {
    pub(super) fn new(elaborator: &'a mut Elaborator<'b>, site: Site, scope: EntryId) -> Self {
        Self {
            elaborator,
            formula: Formula::new(),
            scope,
            expansions: 0,
            can_be_empty: FxHashMap::default(),
            site,
        }
    }

    pub(super) fn atom(&mut self, term: TermId) -> Lowered<NodeId> {
        let condition = self.elaborator.condition_at(self.site, term, self.scope)?;
        Ok(self.formula.add(Node::Atom(condition)))
    }

    pub(super) fn node(&mut self, term: TermId) -> Lowered<NodeId> {
        match self.elaborator.tree().is_temporal(term) {
            true => with_stack(|| self.temporal(term)),
            false => self.atom(term),
        }
    }

    fn temporal(&mut self, term: TermId) -> Lowered<NodeId> {
        let shape = self.elaborator.tree()[term];
        if let Term::Temporal(mode, ..) | Term::Until(mode, ..) = shape {
            self.check_logic(term, mode)?;
        }
        let node = match shape {
            Term::Not(a) => Node::Not(self.node(a)?),
            Term::Binary(operator, a, b) if let Some(connective) = connective(operator) => {
                let (a, b) = (self.node(a), self.node(b));
                Node::Connect(connective, a?, b?)
            }
            Term::Until(mode, window, a, b) => {
                let (a, b) = (self.node(a), self.node(b));
                Node::Until(mode, window, a?, b?)
            }
            Term::Temporal(mode, tense, window, a) => {
                let a = self.node(a)?;
                match tense {
                    Tense::Next => Node::Next(mode, a),
                    Tense::Finally => Node::Finally(mode, window, a),
                    Tense::Globally => Node::Globally(mode, window, a),
                    Tense::WeakNext => {
                        let negated = self.formula.add(Node::Not(a));
                        Node::Not(self.formula.add(Node::Next(mode, negated)))
                    }
                }
            }
            Term::Psl(index) => return self.psl(term, self.elaborator.tree().psl(index).clone()),
            _ => return self.atom(term),
        };
        Ok(self.formula.add(node))
    }

    fn check_logic(&mut self, term: TermId, mode: Mode) -> Lowered<()> {
        let (message, note) = match (mode, matches!(self.site, Site::Step)) {
            (Mode::Future, false) => (
                "this is an operator of LTL, in a formula of CTL",
                "write the property under LTLSPEC, or say on which paths: `AG p`, `EF p`, `A [p U q]`",
            ),
            (Mode::Past, false) => (
                "CTL has no operators for the past",
                "write the property under LTLSPEC",
            ),
            (Mode::SomePath | Mode::AllPaths, true) => (
                "this is an operator of CTL, in a formula of LTL",
                "write the property under SPEC, or drop the `A` or `E`: LTL speaks of all paths",
            ),
            _ => return Ok(()),
        };
        let error = Diagnostic::error(message).at(self.elaborator.span(term), "");
        Err(self.elaborator.report(error.note(note)))
    }
}

pub(super) fn connective(operator: Operator) -> Option<Connective> {
    Some(match operator {
        Operator::And => Connective::And,
        Operator::Or => Connective::Or,
        Operator::Xor => Connective::Xor,
        Operator::Xnor => Connective::Xnor,
        Operator::Implies => Connective::Implies,
        Operator::Iff => Connective::Iff,
        _ => return None,
    })
}
