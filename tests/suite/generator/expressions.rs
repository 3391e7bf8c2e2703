//! Random expressions of a given type.

use std::fmt;

use super::{Generator, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Bool,
    Range(i32, i32),
    Enum(&'static [&'static str]),
    /// Whether it is signed, and its width.
    Word(bool, u32),
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub sort: Sort,
    pub kind: Kind,
    pub island: bool,
}

/// What an expression may read.
#[derive(Clone, Copy)]
pub struct Scope {
    pub island: Option<bool>,
    /// How many of the variables may be read in the current state.
    pub now: usize,
    /// How many may be read under `next`.
    pub next: usize,
    pub inputs: bool,
    /// In LTL, NuSMV lets no guard protect a divisor and no `next` read a frozen variable.
    pub in_ltl: bool,
}

impl Sort {
    pub fn constants(self) -> Vec<String> {
        match self {
            Self::Bool => vec!["FALSE".into(), "TRUE".into()],
            Self::Range(low, high) => (low..=high).map(|number| number.to_string()).collect(),
            Self::Enum(names) => names.iter().map(|name| name.to_string()).collect(),
            Self::Word(signed, width) => {
                let sign = if signed { 's' } else { 'u' };
                (0..1 << width)
                    .map(|bits| format!("0{sign}b{width}_{bits:b}"))
                    .collect()
            }
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "boolean"),
            Self::Range(low, high) => write!(f, "{low}..{high}"),
            Self::Enum(names) => write!(f, "{{{}}}", names.join(", ")),
            Self::Word(true, width) => write!(f, "signed word[{width}]"),
            Self::Word(false, width) => write!(f, "unsigned word[{width}]"),
        }
    }
}

impl Variable {
    /// For an element, the name of its array.
    pub fn whole_name(&self) -> &str {
        self.name
            .split_once('[')
            .map_or(&self.name, |(array, _)| array)
    }
}

impl Generator {
    /// A read of a variable whose type fits, if the scope has one.
    fn read(&mut self, scope: Scope, fits: impl Fn(Sort) -> bool) -> Option<(String, Sort)> {
        let mut visible =
            Vec::from_iter(self.variables.iter().cloned().enumerate().take(scope.now));
        visible.retain(|(_, variable)| {
            fits(variable.sort)
                && scope.island.is_none_or(|island| island == variable.island)
                && (scope.inputs || variable.kind != Kind::Input)
        });
        let (index, variable) = self.rng.choice(visible)?;
        let has_next = match variable.kind {
            Kind::State | Kind::Derived => true,
            Kind::Frozen | Kind::Define => !scope.in_ltl,
            Kind::Input => false,
        };
        let text = if index < scope.next && has_next && self.chance(40) {
            format!("next({})", variable.name)
        } else if variable.name.ends_with("[1]") && self.chance(30) {
            format!(
                "{}[toint({})]",
                variable.whole_name(),
                self.condition(scope, 0)
            )
        } else {
            variable.name
        };
        Some((text, variable.sort))
    }

    fn constant(&mut self, sort: Sort) -> String {
        self.pick(&sort.constants())
    }

    fn leaf(&mut self, sort: Sort, scope: Scope) -> String {
        match self.read(scope, |other| other == sort) {
            Some((text, _)) if self.chance(65) => text,
            _ => self.constant(sort),
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["=", "=", "!=", "<", "<=", ">", ">="])
    }

    pub(super) fn connective(&mut self) -> &'static str {
        self.pick(&[
            "&", "&", "&", "|", "|", "|", "->", "->", "<->", "xor", "xnor",
        ])
    }

    pub(super) fn condition(&mut self, scope: Scope, depth: u32) -> String {
        if depth > 0 && self.chance(60) {
            let (a, b) = (
                self.condition(scope, depth - 1),
                self.condition(scope, depth - 1),
            );
            return match self.rng.u32(..10) {
                0 => format!("!({a} & {b})"),
                1 => format!("({} ? {a} : {b})", self.condition(scope, 0)),
                _ => format!("({a} {} {b})", self.connective()),
            };
        }
        let Some((read, sort)) = self.read(scope, |_| true) else {
            return self.constant(Sort::Bool);
        };
        let (operator, other) = match sort {
            Sort::Bool => return format!("{}{read}", self.pick(&["", "", "!"])),
            Sort::Range(..) | Sort::Enum(_) if self.chance(20) => ("in", self.set(sort, scope)),
            Sort::Enum(_) => (self.pick(&["=", "!="]), self.leaf(sort, scope)),
            Sort::Range(..) if depth > 0 => (self.comparison(), self.integer(scope, depth)),
            _ => (self.comparison(), self.value(sort, scope, depth)),
        };
        let other = if other == read {
            self.constant(sort)
        } else {
            other
        };
        format!("({read} {operator} {other})")
    }

    fn integer(&mut self, scope: Scope, depth: u32) -> String {
        if depth == 0 {
            return match self.read(scope, |sort| {
                matches!(sort, Sort::Range(..) | Sort::Word(..))
            }) {
                Some((word, Sort::Word(..))) => format!("toint({word})"),
                Some((number, _)) if self.chance(70) => number,
                _ => format!("({})", self.rng.i32(-1..=3)),
            };
        }
        let (a, b) = (self.integer(scope, depth - 1), self.integer(scope, 0));
        let division = self.pick(&["/", "mod"]);
        match self.rng.u32(..12) {
            0 => format!("({a} {division} {})", self.pick(&[2, 3, -2])),
            1 if !scope.in_ltl && b.starts_with(['v', 'i']) => {
                format!("({b} != 0 ? {a} {division} {b} : 1)")
            }
            2 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            3 => format!("{}({a})", self.pick(&["abs", "-"])),
            4 => format!(
                "count({}, {})",
                self.condition(scope, 0),
                self.condition(scope, 0)
            ),
            _ => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*"])),
        }
    }

    fn word(&mut self, signed: bool, width: u32, scope: Scope, depth: u32) -> String {
        let sort = Sort::Word(signed, width);
        let (a, b) = (self.value(sort, scope, depth - 1), self.leaf(sort, scope));
        let cast = |bits: String| {
            if signed {
                format!("signed({bits})")
            } else {
                bits
            }
        };
        match self.rng.u32(..10) {
            0 => format!("{}({a})", self.pick(&["!", "-"])),
            1 => format!(
                "({a} {} {})",
                self.pick(&["<<", ">>"]),
                self.rng.u32(..=width)
            ),
            2 => cast(format!("({a} :: {b})[{width}:1]")),
            // NuSMV fails an assertion on resizing a signed word to one bit.
            3 if width > 1 => format!("resize(extend({a}, 2) * extend({b}, 2), {width})"),
            4 => {
                let one = &sort.constants()[1];
                format!("({a} {} ({b} | {one}))", self.pick(&["/", "mod"]))
            }
            _ => format!(
                "({a} {} {b})",
                self.pick(&["+", "+", "-", "*", "&", "|", "xor"])
            ),
        }
    }

    /// A single value that always lies within the type.
    fn value(&mut self, sort: Sort, scope: Scope, depth: u32) -> String {
        match sort {
            _ if depth == 0 => self.leaf(sort, scope),
            Sort::Bool => self.condition(scope, depth),
            Sort::Enum(_) => self.leaf(sort, scope),
            Sort::Range(low, high) => {
                let (number, fallback) = (self.integer(scope, depth), self.constant(sort));
                format!("({number} in {low}..{high} ? {number} : {fallback})")
            }
            Sort::Word(signed, width) => self.word(signed, width, scope, depth),
        }
    }

    fn set(&mut self, sort: Sort, scope: Scope) -> String {
        match sort {
            Sort::Range(low, high) if self.chance(40) => {
                let first = self.rng.i32(low..high);
                format!("{first}..{}", self.rng.i32(first + 1..=high))
            }
            _ if self.chance(70) => {
                format!("{{{}, {}}}", self.leaf(sort, scope), self.constant(sort))
            }
            _ => format!(
                "({} union {})",
                self.leaf(sort, scope),
                self.leaf(sort, scope)
            ),
        }
    }

    /// A right-hand side: a value, a set or a `case` of them.
    pub(super) fn choice(&mut self, sort: Sort, scope: Scope, depth: u32) -> String {
        if depth > 1 && self.chance(60) {
            let mut branches = String::new();
            for _ in 0..self.rng.usize(1..=2) {
                let (guard, value) = (self.condition(scope, 1), self.choice(sort, scope, 1));
                branches += &format!("{guard} : {value}; ");
            }
            format!(
                "case {branches}TRUE : {}; esac",
                self.choice(sort, scope, 0)
            )
        } else if !matches!(sort, Sort::Word(..)) && self.chance(20) {
            self.set(sort, scope)
        } else {
            self.value(sort, scope, depth.min(1))
        }
    }

    /// A next value for a variable. Half count through the type, which makes runs long.
    pub(super) fn update(&mut self, index: usize, scope: Scope) -> String {
        let Variable { name, sort, .. } = self.variables[index].clone();
        if self.chance(50) {
            return self.choice(sort, scope, 2);
        }
        let constants = sort.constants();
        let successor = match sort {
            Sort::Bool => format!("!{name}"),
            Sort::Range(low, high) => format!("({name} < {high} ? {name} + 1 : {low})"),
            Sort::Word(..) => format!("({name} + {})", constants[1]),
            Sort::Enum(_) => {
                let branch = |pair: &[String]| format!("{name} = {} : {}; ", pair[0], pair[1]);
                let branches: String = constants.windows(2).map(branch).collect();
                format!("case {branches}TRUE : {}; esac", constants[0])
            }
        };
        format!("({} ? {successor} : {name})", self.likely_condition(scope))
    }
}
