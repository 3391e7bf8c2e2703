//! Boolean functions and CUDD's operations on them.

use std::hash::{Hash, Hasher};
use std::ops::Not;
use std::rc::Rc;

use cudd_sys::cudd::*;
use cudd_sys::{DdManager, DdNode};

use super::Manager;
use super::node::Edge;
use crate::budget::Stopped;

type Binary = unsafe extern "C" fn(*mut DdManager, *mut DdNode, *mut DdNode) -> *mut DdNode;
type Ternary =
    unsafe extern "C" fn(*mut DdManager, *mut DdNode, *mut DdNode, *mut DdNode) -> *mut DdNode;

pub struct Bdd {
    pub(super) edge: Edge,
    manager: Manager,
}

impl Bdd {
    pub(super) fn new(manager: &Manager, edge: Edge) -> Self {
        edge.reference();
        Self {
            edge,
            manager: manager.clone(),
        }
    }

    pub fn manager(&self) -> &Manager {
        &self.manager
    }

    /// The edge of an operand, which must share this function's manager.
    pub(super) fn operand(&self, other: &Self) -> Edge {
        assert!(
            Rc::ptr_eq(&self.manager.0, &other.manager.0),
            "functions of two managers"
        );
        other.edge
    }

    pub fn is_false(&self) -> bool {
        self.edge.constant() == Some(false)
    }

    pub fn is_true(&self) -> bool {
        self.edge.constant() == Some(true)
    }

    fn binary(&self, operation: Binary, other: &Self) -> Result<Self, Stopped> {
        let (f, g) = (self.edge.raw(), self.operand(other).raw());
        // SAFETY: both operands are referenced nodes of this manager.
        self.manager
            .run(|dd, _| Edge::from_raw(unsafe { operation(dd, f, g) }))
    }

    fn ternary(&self, operation: Ternary, second: &Self, third: &Self) -> Result<Self, Stopped> {
        let (f, g, h) = (
            self.edge.raw(),
            self.operand(second).raw(),
            self.operand(third).raw(),
        );
        // SAFETY: all operands are referenced nodes of this manager.
        self.manager
            .run(|dd, _| Edge::from_raw(unsafe { operation(dd, f, g, h) }))
    }

    pub fn and(&self, other: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_bddAnd, other)
    }

    pub fn or(&self, other: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_bddOr, other)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Stopped> {
        self.and(&!other)
    }

    pub fn iff(&self, other: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_bddXnor, other)
    }

    pub fn ite(&self, then: &Self, otherwise: &Self) -> Result<Self, Stopped> {
        self.ternary(Cudd_bddIte, then, otherwise)
    }

    pub fn exists(&self, cube: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_bddExistAbstract, cube)
    }

    pub fn and_exists(&self, other: &Self, cube: &Self) -> Result<Self, Stopped> {
        self.ternary(Cudd_bddAndAbstract, other, cube)
    }

    /// This function with the variables of a minterm fixed.
    pub fn given(&self, minterm: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_Cofactor, minterm)
    }

    /// A function that is no larger than this one, and agrees with it on `care`.
    pub fn simplified(&self, care: &Self) -> Result<Self, Stopped> {
        self.binary(Cudd_bddRestrict, care)
    }

    pub fn implies(&self, other: &Self) -> bool {
        // SAFETY: both operands are referenced nodes of this manager, and no node is made.
        unsafe {
            Cudd_bddLeq(
                self.manager.0.enter(),
                self.edge.raw(),
                self.operand(other).raw(),
            ) == 1
        }
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.implies(&!other)
    }

    pub fn top_level(&self) -> Option<u32> {
        self.edge
            .index()
            .map(|index| self.manager.level(super::Var(index)))
    }

    pub fn size(&self) -> usize {
        // SAFETY: the node is referenced.
        let size = unsafe { Cudd_DagSize(self.edge.raw()) as usize };
        self.manager.0.note_visits(size);
        size
    }
}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        Bdd::new(&self.manager, !self.edge)
    }
}

impl Clone for Bdd {
    fn clone(&self) -> Self {
        Self::new(&self.manager, self.edge)
    }
}

impl Drop for Bdd {
    fn drop(&mut self) {
        // SAFETY: `new` added this reference, and the manager is still held.
        unsafe { Cudd_IterDerefBdd(self.manager.0.dd(), self.edge.raw()) };
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

impl Eq for Bdd {}

impl Hash for Bdd {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.edge.hash(state);
    }
}
