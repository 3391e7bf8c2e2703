//! Lowers properties to formulas whose atoms are expressions.

use rustc_hash::FxHashMap;

use super::names::{EntryId, MAIN, Meaning, Referent};
use super::placement::Site;
use super::{Elaborator, Lowered};
use crate::formula::{Connective, Formula, Mode, Node, NodeId};
use crate::model::{Claim, ExprId, Property, PropertyKind};
use crate::syntax::module::{self, Statement};
use crate::syntax::tree::{Operator, Tense, Term, TermId};
use crate::syntax::{Diagnostic, LONGEST_ECHO, Span, with_stack};

/// What the formula that is being lowered may hold.
#[derive(Clone, Copy)]
struct Logic {
    is_linear: bool,
    site: Site,
    scope: EntryId,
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
        let branching = |name| Logic {
            is_linear: false,
            site: Site::State(name),
            scope,
        };
        let linear = Logic {
            is_linear: true,
            site: Site::Step,
            scope,
        };
        let (kind, claim) = match written.statement {
            Statement::Ctl(term) => (
                PropertyKind::Ctl,
                Claim::Ctl(self.formula(term, branching("a CTL formula"))?),
            ),
            Statement::Ltl(term) => (PropertyKind::Ltl, Claim::Ltl(self.formula(term, linear)?)),
            Statement::Compute(extreme, from, to) => {
                let [from, to] = [from, to].map(|term| self.formula(term, branching("COMPUTE")));
                (PropertyKind::Compute, Claim::Compute(extreme, from?, to?))
            }
            Statement::Invariant(term) => {
                let condition = self.condition(term, scope)?;
                (
                    PropertyKind::Invariant,
                    Claim::Invariant(condition, self.model.exprs.reads(condition)),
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
        })
    }

    fn formula(&mut self, term: TermId, logic: Logic) -> Lowered<Formula<ExprId>> {
        let mut formula = Formula::new();
        self.node(term, logic, &mut formula)?;
        Ok(formula)
    }

    fn node(
        &mut self,
        term: TermId,
        logic: Logic,
        formula: &mut Formula<ExprId>,
    ) -> Lowered<NodeId> {
        let shape = self.tree()[term];
        if let Term::Temporal(mode, ..) | Term::Until(mode, ..) = shape {
            self.check_logic(term, mode, logic)?;
        }
        let is_temporal = self.tree().is_temporal(term);
        let mut operand = |term| with_stack(|| self.node(term, logic, formula));
        let node = match shape {
            Term::Not(a) if is_temporal => Node::Not(operand(a)?),
            Term::Binary(operator, a, b)
                if is_temporal && let Some(connective) = connective(operator) =>
            {
                let (a, b) = (operand(a), operand(b));
                Node::Connect(connective, a?, b?)
            }
            Term::Until(mode, window, a, b) => {
                let (a, b) = (operand(a), operand(b));
                Node::Until(mode, window, a?, b?)
            }
            Term::Temporal(mode, tense, window, a) => {
                let a = operand(a)?;
                match tense {
                    Tense::Next => Node::Next(mode, a),
                    Tense::Finally => Node::Finally(mode, window, a),
                    Tense::Globally => Node::Globally(mode, window, a),
                    Tense::WeakNext => {
                        let negated = formula.add(Node::Not(a));
                        Node::Not(formula.add(Node::Next(mode, negated)))
                    }
                }
            }
            _ => Node::Atom(self.condition_at(logic.site, term, logic.scope)?),
        };
        Ok(formula.add(node))
    }

    fn check_logic(&mut self, term: TermId, mode: Mode, logic: Logic) -> Lowered<()> {
        let (message, note) = match (mode, logic.is_linear) {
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
        Err(self.report(
            Diagnostic::error(message)
                .at(self.span(term), "")
                .note(note),
        ))
    }
}

fn connective(operator: Operator) -> Option<Connective> {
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
