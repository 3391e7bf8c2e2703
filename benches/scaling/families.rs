//! Models that can be made at any size.

pub struct Family {
    pub name: &'static str,
    pub model: fn(usize) -> String,
    /// The sizes that are timed. The search for the largest size starts from the first.
    pub sizes: &'static [usize],
}

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    Family { name: "philosophers", model: philosophers, sizes: &[4, 10, 20] },
    Family { name: "token-ring", model: token_ring, sizes: &[4, 16, 40] },
    Family { name: "fifo", model: fifo, sizes: &[2, 4, 8] },
    Family { name: "pegs", model: pegs, sizes: &[2, 6, 10] },
    Family { name: "filter-lock", model: filter_lock, sizes: &[2, 3, 4] },
    Family { name: "define-chain", model: define_chain, sizes: &[1000, 10_000, 60_000] },
];

/// These give `.wsa` text. `rusmv wsa check` is timed on it, and NuSMV on its translation.
#[rustfmt::skip]
pub const SERVICE_FAMILIES: &[Family] = &[
    Family { name: "service-chain", model: service_chain, sizes: &[10, 50, 200] },
    Family { name: "service-pairs", model: service_pairs, sizes: &[2, 8, 20] },
];

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// Philosophers as processes. All take the left fork first, so the deadlock check fails.
fn philosophers(n: usize) -> String {
    let seats = joined(n, "\n", |i| {
        let right = (i + 1) % n;
        format!("VAR fork{i} : boolean; p{i} : process diner(fork{i}, fork{right}); INIT !fork{i}")
    });
    let someone_eats = joined(n, " | ", |i| format!("p{i}.doing = eating"));
    format!(
        "MODULE main
{seats}
INVARSPEC !(p0.doing = eating & p1.doing = eating)
CTLSPEC AG EF ({someone_eats})
MODULE diner(left, right)
VAR doing : {{thinking, hungry, reaching, eating}};
ASSIGN
  init(doing) := thinking;
  next(doing) := case
    doing = thinking : {{thinking, hungry}};
    doing = hungry & !left : reaching;
    doing = reaching & !right : eating;
    doing = eating : thinking;
    TRUE : doing;
  esac;
  next(left) := doing = hungry | left & doing != eating;
  next(right) := doing = reaching | right & doing != eating;
"
    )
}

/// Synchronous stations pass one token round, and keep it while they send.
fn token_ring(n: usize) -> String {
    let stations = joined(n, "\n", |i| {
        let first = if i == 0 { "TRUE" } else { "FALSE" };
        format!("VAR s{i} : station(s{}.passes, {first});", (i + n - 1) % n)
    });
    let (others_send, last) = (joined(n - 1, " | ", |i| format!("s{i}.sends")), n - 1);
    format!(
        "MODULE main
{stations}
INVARSPEC s{last}.sends -> !({others_send})
CTLSPEC AG (s{last}.phase = waiting -> AF s{last}.sends)
MODULE station(arrives, first)
VAR token : boolean; phase : {{quiet, waiting, sending}};
DEFINE sends := phase = sending; passes := token & phase = quiet;
ASSIGN
  init(token) := first;
  next(token) := arrives | token & !passes;
  init(phase) := quiet;
  next(phase) := case
    phase = quiet : {{quiet, waiting}};
    phase = waiting : token ? sending : waiting;
    sends : {{sending, quiet}};
  esac;
FAIRNESS !sends
"
    )
}

/// A ring buffer and a shift register, each of `n` four-bit words, give the same output.
fn fifo(n: usize) -> String {
    let slots = joined(n, "\n", |i| {
        let behind = (i + 1).min(n - 1);
        format!(
            "  next(ring[{i}]) := writes & (head + used) mod {n} = {i} ? data : ring[{i}];
  next(line[{i}]) := writes & used = {i} ? data : reads ? line[{behind}] : line[{i}];"
        )
    });
    let last = n - 1;
    format!(
        "MODULE main
IVAR push : boolean; data : word[4];
VAR head : 0..{last}; used : 0..{n};
  ring : array 0..{last} of word[4]; line : array 0..{last} of word[4];
DEFINE writes := push & used < {n}; reads := !push & used > 0;
ASSIGN
  init(head) := 0;
  next(head) := reads ? (head + 1) mod {n} : head;
  init(used) := 0;
  next(used) := writes ? used + 1 : reads ? used - 1 : used;
{slots}
INVARSPEC used > 0 -> ring[head] = line[0]
"
    )
}

/// Two rows of `n` pegs swap ends by steps and jumps. The counterexample is the solution.
fn pegs(n: usize) -> String {
    let holes = 2 * n + 1;
    let layout = |left: &str, right: &str| {
        let contents = |i: usize| [left, "none", right][usize::from(i >= n) + usize::from(i > n)];
        joined(holes, " & ", |i| format!("hole[{i}] = {}", contents(i)))
    };
    let mut moves = Vec::new();
    for low in 0..holes {
        for high in low + 1..holes.min(low + 3) {
            for (peg, from, to) in [("red", low, high), ("blue", high, low)] {
                let effect = joined(holes, " & ", |i| match i {
                    _ if i == from => format!("next(hole[{i}]) = none"),
                    _ if i == to => format!("next(hole[{i}]) = {peg}"),
                    _ => format!("next(hole[{i}]) = hole[{i}]"),
                });
                moves.push(format!(
                    "hole[{from}] = {peg} & hole[{to}] = none & {effect}"
                ));
            }
        }
    }
    format!(
        "MODULE main
VAR hole : array 0..{} of {{none, red, blue}};
INIT {}
TRANS {}
INVARSPEC !({})
",
        holes - 1,
        layout("red", "blue"),
        moves.join("\n  | "),
        layout("blue", "red"),
    )
}

/// Peterson's filter lock for `n` processes, with freedom from starvation in LTL.
fn filter_lock(n: usize) -> String {
    let processes = joined(n, "\n", |i| {
        let ahead = joined(n - 1, " | ", |j| {
            format!("p{}.level >= p{i}.level", (i + j + 1) % n)
        });
        format!("VAR p{i} : process contender({i}, victim, {ahead});")
    });
    let last = n - 1;
    let victims = joined(last, "\n", |i| {
        let level = i + 1;
        format!(
            "  next(victim[{level}]) := phase = yielding & level = {level} ? me : victim[{level}];"
        )
    });
    let is_victim = joined(last, " | ", |i| {
        format!("level = {0} & victim[{0}] = me", i + 1)
    });
    format!(
        "MODULE main
VAR victim : array 1..{n} of 0..{last};
ASSIGN victim[{n}] := 0;
{processes}
LTLSPEC G !(p0.phase = inside & p1.phase = inside)
LTLSPEC G (p0.phase = waiting -> F p0.phase = inside)
MODULE contender(me, victim, contested)
VAR level : 0..{last}; phase : {{idle, climbing, yielding, waiting, inside}};
ASSIGN
  init(level) := 0;
  next(level) := phase = inside ? 0 : phase = climbing ? min(level + 1, {last}) : level;
  init(phase) := idle;
  next(phase) := case
    phase = idle : {{idle, climbing}};
    phase = climbing : yielding;
    phase = yielding : waiting;
    phase = inside : idle;
    contested & ({is_victim}) : waiting;
    TRUE : level = {last} ? inside : climbing;
  esac;
{victims}
FAIRNESS running
"
    )
}

/// Each of `n` DEFINEs reads the one before, as in the output of a circuit compiler.
fn define_chain(n: usize) -> String {
    let chain = joined(n, "\n", |i| {
        format!(
            "  d{} := d{i} {} bit[{}];",
            i + 1,
            ["&", "xor", "|"][i % 3],
            i % 7
        )
    });
    format!(
        "MODULE main
VAR bit : array 0..6 of boolean; copy : boolean;
DEFINE
  d0 := TRUE;
{chain}
ASSIGN init(copy) := d{n}; next(copy) := next(d{n});
INVARSPEC copy = d{n}
"
    )
}

/// A service that does these things in turn.
fn service(name: &str, actions: &[String]) -> String {
    let last = actions.len();
    let steps = joined(last, "\n", |i| {
        format!("q{i} -> q{} : {}", i + 1, actions[i])
    });
    format!("service {name} {{\ninitial q0\nfinal q{last}\n{steps}\n}}\n")
}

/// Each service passes a request on to the next, and the reply back to the one before.
fn service_chain(n: usize) -> String {
    joined(n, "", |i| {
        let mut actions = Vec::new();
        if i + 1 < n {
            actions = vec![format!("!request{}", i + 1), format!("?reply{}", i + 1)];
        }
        if i > 0 {
            actions.insert(0, format!("?request{i}"));
            actions.push(format!("!reply{i}"));
        }
        service(&format!("link{i}"), &actions)
    })
}

/// Clients that each call a server of their own: 5^n states.
fn service_pairs(n: usize) -> String {
    joined(n, "", |i| {
        service(
            &format!("client{i}"),
            &[format!("!request{i}"), format!("?reply{i}")],
        ) + &service(
            &format!("server{i}"),
            &[format!("?request{i}"), format!("!reply{i}")],
        )
    })
}
