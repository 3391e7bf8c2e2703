//! Random properties of every kind.

use super::Generator;
use super::expressions::Scope;

impl Generator {
    pub(super) fn properties(&mut self) {
        for _ in 0..self.rng.usize(4..=8) {
            let state = self.any_scope();
            let step = if self.chance(25) {
                self.step_scope()
            } else {
                state
            };
            let depth = self.rng.u32(1..=3);
            let property = match self.rng.u32(..20) {
                0..5 => format!("CTLSPEC {}", self.ctl(state, depth)),
                5..7 => format!("CTLSPEC AG {}", self.ctl(state, depth - 1)),
                7..15 => {
                    let scope = Scope {
                        in_ltl: true,
                        ..step
                    };
                    let (prefix, depth) = self.pick(&[("", depth), ("G ", depth - 1)]);
                    format!("LTLSPEC {prefix}{}", self.ltl(scope, depth))
                }
                15..18 => format!("INVARSPEC {}", self.likely_condition(step)),
                _ => {
                    let (mut from, to) = (self.condition(state, 0), self.ctl(state, depth / 3));
                    if self.chance(70) {
                        from += &format!(" & !({to})");
                    }
                    format!("COMPUTE {} [{from}, {to}]", self.pick(&["MIN", "MAX"]))
                }
            };
            self.line(property);
        }
    }

    fn window(&mut self) -> (u32, u32) {
        let first = self.rng.u32(..=2);
        (first, self.rng.u32(first..=3))
    }

    fn ctl(&mut self, scope: Scope, depth: u32) -> String {
        if depth == 0 {
            let depth = self.rng.u32(..=1);
            return self.condition(scope, depth);
        }
        let other_depth = self.rng.u32(..depth);
        let (p, q) = (self.ctl(scope, depth - 1), self.ctl(scope, other_depth));
        let (path, (first, last)) = (self.pick(&["A", "E"]), self.window());
        match self.rng.u32(..16) {
            0 => format!("(!{p})"),
            1..4 => format!("({q} {} {p})", self.connective()),
            4 => format!("{path} [{p} U {q}]"),
            5 => format!("{path} [{q} U {p}]"),
            6 => format!("{path} [{q} BU {first}..{last} {p}]"),
            7 | 8 => format!("({path}B{} {first}..{last} {p})", self.pick(&["F", "G"])),
            _ => format!("({path}{} {p})", self.pick(&["X", "F", "F", "G", "G"])),
        }
    }

    fn ltl(&mut self, scope: Scope, depth: u32) -> String {
        if depth == 0 {
            return self.ctl(scope, 0);
        }
        let other_depth = self.rng.u32(..depth);
        let mut operands = [self.ltl(scope, depth - 1), self.ltl(scope, other_depth)];
        self.rng.shuffle(&mut operands);
        let ([p, q], (first, last)) = (operands, self.window());
        match self.rng.u32(..20) {
            0 => format!("(!{p})"),
            1..5 => format!("({p} {} {q})", self.connective()),
            5..8 => format!("({p} {} {q})", self.pick(&["U", "U", "V", "S", "T"])),
            8 => format!("({p} {} [{first},{last}] {q})", self.pick(&["U", "S"])),
            9 | 10 => format!(
                "({} [{first},{last}] {p})",
                self.pick(&["F", "G", "O", "H"])
            ),
            11..14 => format!("({} {p})", self.pick(&["Y", "Z", "O", "H"])),
            _ => format!("({} {p})", self.pick(&["X", "F", "F", "G", "G F", "F G"])),
        }
    }
}
