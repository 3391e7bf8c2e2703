//! A state diagram: an arrow marks each initial state, and a double outline each final one.

use indexmap::IndexMap;

use super::layers::{Edge, Room, Route, lay_out};
use super::svg::{Figure, INK, LINE_HEIGHT, Point, text_width, widest};

const STATE_HEIGHT: f64 = 32.0;
/// How far the initial arrow and a self-loop stand out from their state.
const REACH: f64 = 26.0;
const LABEL_GAP: f64 = 5.0;
const MOST_BOXES: usize = 200_000;

pub struct Automaton {
    /// Each with its name and whether it is final.
    pub states: Vec<(String, bool)>,
    pub initial: Vec<usize>,
    /// The state to lay out from. With none, states go down in the order that they are given.
    pub root: Option<usize>,
    /// Source, target and label. Those between the same two states share an arrow.
    pub transitions: Vec<(usize, usize, String)>,
}

impl Automaton {
    /// `None` if it is far too large to look at.
    pub fn figure(&self) -> Option<Figure> {
        let mut loops = vec![Vec::new(); self.states.len()];
        let mut arrows: IndexMap<(usize, usize), Vec<String>> = IndexMap::new();
        for (from, to, label) in &self.transitions {
            if from == to {
                &mut loops[*from]
            } else {
                arrows.entry((*from, *to)).or_default()
            }
            .push(label.clone());
        }
        let label_room = |lines: &[String]| Room {
            left: 0.0,
            right: LABEL_GAP + widest(lines),
            height: lines.len() as f64 * LINE_HEIGHT,
        };
        let halves: Vec<f64> = self
            .states
            .iter()
            .map(|(name, _)| (text_width(name) + 22.0).max(STATE_HEIGHT + 8.0) / 2.0)
            .collect();
        let room = |state: usize| {
            let label = label_room(&loops[state]);
            Room {
                left: halves[state]
                    + if self.initial.contains(&state) {
                        REACH
                    } else {
                        0.0
                    },
                right: halves[state]
                    + if loops[state].is_empty() {
                        0.0
                    } else {
                        REACH + label.right
                    },
                height: label.height.max(STATE_HEIGHT),
            }
        };
        let rooms: Vec<Room> = (0..self.states.len()).map(room).collect();
        let edges: Vec<Edge> = arrows
            .iter()
            .map(|(&(from, to), lines)| Edge {
                from,
                to,
                label: label_room(lines),
            })
            .collect();
        let layout = lay_out(&rooms, &edges, self.root, MOST_BOXES)?;

        let mut figure = Figure::default();
        (figure.width, figure.height) = layout.size;
        let ports = ports(&edges, &layout.routes, &layout.nodes, &halves);
        for ((route, lines), ports) in layout.routes.iter().zip(arrows.values()).zip(ports) {
            figure.arrow('C', &curve(ports, route), INK, false);
            figure.lines(
                (route.label.0 + LABEL_GAP, route.label.1),
                "start",
                INK,
                lines,
            );
        }
        for (state, (name, is_final)) in self.states.iter().enumerate() {
            let ((x, y), half) = (layout.nodes[state], halves[state]);
            figure.rectangle(
                (x, y),
                (2.0 * half, STATE_HEIGHT),
                STATE_HEIGHT / 2.0,
                "#ddf4ff",
                INK,
            );
            if *is_final {
                figure.rectangle(
                    (x, y),
                    (2.0 * half - 7.0, STATE_HEIGHT - 7.0),
                    STATE_HEIGHT / 2.0 - 3.5,
                    "none",
                    INK,
                );
            }
            figure.text((x, y), "middle", INK, name);
            if self.initial.contains(&state) {
                figure.arrow('L', &[(x - half - REACH, y), (x - half, y)], INK, false);
            }
            if !loops[state].is_empty() {
                let (near, far) = (x + half - 1.5, x + half + 1.25 * REACH);
                figure.arrow(
                    'C',
                    &[
                        (near, y - 7.0),
                        (far, y - 22.0),
                        (far, y + 22.0),
                        (near, y + 7.0),
                    ],
                    INK,
                    false,
                );
                figure.lines(
                    (x + half + REACH + LABEL_GAP, y),
                    "start",
                    INK,
                    &loops[state],
                );
            }
        }
        Some(figure)
    }
}

/// A point on a state's outline, and the direction that points away from the state there.
type Port = (Point, Point);

/// Where each edge leaves and enters. The edges on one side of a state are spread along it.
fn ports(edges: &[Edge], routes: &[Route], centres: &[Point], halves: &[f64]) -> Vec<[Port; 2]> {
    let mut sides: IndexMap<_, Vec<_>> = IndexMap::new();
    for (index, (edge, route)) in edges.iter().zip(routes).enumerate() {
        let ends = [
            (edge.from, route.stretches[0]),
            (edge.to, route.stretches[route.stretches.len() - 1]),
        ];
        for (end, (state, (x, y, _))) in ends.into_iter().enumerate() {
            sides
                .entry((state, y > centres[state].1))
                .or_default()
                .push((x, index, end));
        }
    }
    let mut ports = vec![[Port::default(); 2]; edges.len()];
    for ((state, is_below), mut ends) in sides {
        ends.sort_by(|one, other| one.0.total_cmp(&other.0));
        let ((x, y), half, radius) = (centres[state], halves[state], STATE_HEIGHT / 2.0);
        let (spacing, sense) = (
            (2.0 * half / ends.len() as f64).min(16.0),
            if is_below { 1.0 } else { -1.0 },
        );
        for (place, &(towards, index, end)) in ends.iter().enumerate() {
            let offset = (place as f64 - (ends.len() - 1) as f64 / 2.0) * spacing;
            let into_cap = (offset.abs() - (half - radius)).max(0.0);
            let rise = (radius * radius - into_cap * into_cap).sqrt();
            let lean = ((towards - x - offset) / 50.0).clamp(-1.2, 1.2);
            ports[index][end] = ((x + offset, y + sense * rise), (lean, sense));
        }
    }
    ports
}

/// The control points of a smooth curve from one port through the route to the other.
fn curve([(start, outward), (end, inward)]: [Port; 2], route: &Route) -> Vec<Point> {
    let along =
        |(x, y): Point, (dx, dy): Point, distance: f64| (x + dx * distance, y + dy * distance);
    let (mut points, mut at, mut heading) = (vec![start], start, outward);
    let (ahead, back) = ((0.0, outward.1), (0.0, -outward.1));
    for &(x, first, last) in &route.stretches {
        let reach = (first - at.1).abs() / 2.0;
        points.extend([
            along(at, heading, reach),
            along((x, first), back, reach),
            (x, first),
        ]);
        points.extend([(x, first), (x, last), (x, last)]);
        (at, heading) = ((x, last), ahead);
    }
    let reach = (end.1 - at.1).abs() / 2.0;
    points.extend([along(at, heading, reach), along(end, inward, reach), end]);
    points
}
