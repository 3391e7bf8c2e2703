//! Lays a directed graph out in layers, from the top down, after Sugiyama, Tagawa and Toda (1981).
//!
//! An edge is a chain of boxes, one in each layer that it crosses, and one of those holds its label.
//! Boxes never overlap, so neither do labels. Crossings are reduced by barycentres, and each box is
//! then drawn towards its neighbours by isotonic regression. Last, lines are straightened.

use super::svg::Point;

const GAP: Point = (28.0, 16.0);
/// How near boxes may come for the sake of a straight line.
const TIGHT_GAP: f64 = 12.0;
const SWEEPS: usize = 24;

/// The room that a box needs, about the point where edges meet it.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub left: f64,
    pub right: f64,
    pub height: f64,
}

pub struct Edge {
    pub from: usize,
    /// Not `from`.
    pub to: usize,
    pub label: Room,
}

pub struct Layout {
    pub nodes: Vec<Point>,
    pub routes: Vec<Route>,
    pub size: Point,
}

pub struct Route {
    /// From source to target, the stretches that the edge runs straight: x, first y and last y.
    pub stretches: Vec<(f64, f64, f64)>,
    pub label: Point,
}

struct Cell {
    room: Room,
    layer: usize,
    /// Its neighbours in the layer above, and in the one below.
    neighbours: [Vec<usize>; 2],
}

/// `root` goes on top; with none, edges run down from earlier nodes to later ones.
/// `None` if the picture would need more than `most_boxes`.
pub fn lay_out(
    nodes: &[Room],
    edges: &[Edge],
    root: Option<usize>,
    most_boxes: usize,
) -> Option<Layout> {
    let ranks = ranks(nodes.len(), edges, root);
    if edges
        .iter()
        .map(|edge| 2 * ranks[edge.from].abs_diff(ranks[edge.to]))
        .sum::<usize>()
        > most_boxes
    {
        return None;
    }
    let cell = |room, layer| Cell {
        room,
        layer,
        neighbours: Default::default(),
    };
    let mut cells: Vec<Cell> = nodes
        .iter()
        .zip(&ranks)
        .map(|(&room, rank)| cell(room, 2 * rank))
        .collect();
    let mut chains = Vec::new();
    for edge in edges {
        let is_upward = ranks[edge.from] > ranks[edge.to];
        let (top, bottom) = if is_upward {
            (edge.to, edge.from)
        } else {
            (edge.from, edge.to)
        };
        let layers = cells[top].layer + 1..cells[bottom].layer;
        let labelled = cells.len() + if is_upward { layers.len() - 1 } else { 0 };
        let mut chain: Vec<usize> = (cells.len()..cells.len() + layers.len()).collect();
        cells.extend(layers.map(|layer| cell(Room::default(), layer)));
        cells[labelled].room = edge.label;
        for (&upper, &lower) in [top]
            .iter()
            .chain(&chain)
            .zip(chain.iter().chain([&bottom]))
        {
            cells[upper].neighbours[1].push(lower);
            cells[lower].neighbours[0].push(upper);
        }
        if is_upward {
            chain.reverse();
        }
        chains.push((chain, labelled, if is_upward { -1.0 } else { 1.0 }));
    }

    let layers = order(&cells);
    let x = spread(&cells, &layers, nodes.len());
    let (mut bands, mut bottom) = (Vec::new(), -GAP.1);
    for (index, layer) in layers.iter().enumerate() {
        let height = layer
            .iter()
            .map(|&id| cells[id].room.height)
            .fold(0.0, f64::max);
        // Edges that travel far sideways need room to bend in.
        let shifts = layer.iter().flat_map(|&id| {
            cells[id].neighbours[0]
                .iter()
                .map(|&above| x[above])
                .map(|above| (above - x[id]).abs())
                .collect::<Vec<_>>()
        });
        bottom += GAP.1
            + if index > 0 {
                (shifts.fold(0.0, f64::max) / 5.0).min(70.0)
            } else {
                0.0
            }
            + height;
        bands.push((bottom - height / 2.0, height / 2.0));
    }
    let centre = |id: usize| (x[id], bands[cells[id].layer].0);
    let route = |(chain, labelled, sense): (Vec<usize>, usize, f64)| {
        let stretch = |id: usize| {
            let (middle, half) = bands[cells[id].layer];
            (x[id], middle - sense * half, middle + sense * half)
        };
        Route {
            stretches: chain.into_iter().map(stretch).collect(),
            label: centre(labelled),
        }
    };
    let width = (0..cells.len())
        .map(|id| x[id] + cells[id].room.right)
        .fold(0.0, f64::max);
    Some(Layout {
        nodes: (0..nodes.len()).map(centre).collect(),
        routes: chains.into_iter().map(route).collect(),
        size: (width, bottom),
    })
}

/// Longest paths, with the edges that close a cycle in a depth-first search turned round.
fn ranks(count: usize, edges: &[Edge], root: Option<usize>) -> Vec<usize> {
    let (mut successors, mut neighbours) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for edge in edges.iter().rev() {
        successors[edge.from].extend(root.and(Some(edge.to)));
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let (mut is_seen, mut sorted) = (vec![false; count], Vec::new());
    for start in root.into_iter().chain(0..count) {
        let first = sorted.len();
        let mut path =
            Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(&node) = path.last() {
            match successors[node].pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next], true) => path.push(next),
                Some(_) => {}
                None => sorted.extend(path.pop()),
            }
        }
        sorted[first..].reverse();
    }
    let mut ranks: Vec<Option<usize>> = vec![None; count];
    for node in sorted {
        ranks[node] = Some(
            neighbours[node]
                .iter()
                .filter_map(|&other| Some(ranks[other]? + 1))
                .max()
                .unwrap_or(0),
        );
    }
    ranks.into_iter().flatten().collect()
}

fn mean(ids: &[usize], values: &[f64]) -> Option<f64> {
    (!ids.is_empty()).then(|| ids.iter().map(|&id| values[id]).sum::<f64>() / ids.len() as f64)
}

/// The layers to visit in one sweep, and the side on which their settled neighbours lie.
fn sweep(number: usize, layers: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..layers).map(move |index| {
        if number.is_multiple_of(2) {
            (index, 0)
        } else {
            (layers - 1 - index, 1)
        }
    })
}

/// The cells of each layer from left to right, in the order with the fewest crossings that was found.
fn order(cells: &[Cell]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); cells.iter().map(|cell| cell.layer + 1).max().unwrap_or(0)];
    let mut position = vec![0.0; cells.len()];
    for (id, cell) in cells.iter().enumerate() {
        position[id] = layers[cell.layer].len() as f64;
        layers[cell.layer].push(id);
    }
    let mut best = (usize::MAX, Vec::new());
    for number in 0..SWEEPS {
        for (index, side) in sweep(number, layers.len()) {
            let key =
                |id: usize| mean(&cells[id].neighbours[side], &position).unwrap_or(position[id]);
            // Some sweeps turn ties round, which gets out of orders that sorting alone would keep.
            if number % 4 >= 2 {
                layers[index].reverse();
            }
            layers[index].sort_by(|&one, &other| key(one).total_cmp(&key(other)));
            for (place, &id) in layers[index].iter().enumerate() {
                position[id] = place as f64;
            }
        }
        let crossings = layers
            .iter()
            .map(|layer| crossings_below(layer, cells, &position))
            .sum();
        if crossings < best.0 {
            best = (crossings, layers.clone());
        }
    }
    best.1
}

fn crossings_below(layer: &[usize], cells: &[Cell], position: &[f64]) -> usize {
    let (mut ends, mut crossings) = (Vec::new(), 0);
    for &id in layer {
        let own = || cells[id].neighbours[1].iter().map(|&below| position[below]);
        crossings += own()
            .map(|end| ends.len() - ends.partition_point(|&other| other <= end))
            .sum::<usize>();
        own().for_each(|end| ends.insert(ends.partition_point(|&other| other <= end), end));
    }
    crossings
}

/// The x of each cell, with the leftmost edge at 0. The first `nodes` cells are nodes.
fn spread(cells: &[Cell], layers: &[Vec<usize>], nodes: usize) -> Vec<f64> {
    let mut x = vec![0.0; cells.len()];
    for number in 0..4 * SWEEPS {
        for (index, _) in sweep(number, layers.len()) {
            // Runs of cells that touch: how many, their weight, and the weighted sum of their wishes.
            let mut runs: Vec<(usize, f64, f64)> = Vec::new();
            let (mut offsets, mut edge) = (Vec::new(), 0.0);
            for &id in &layers[index] {
                let offset = edge + cells[id].room.left;
                edge = offset + cells[id].room.right + GAP.0;
                offsets.push(offset);
                // A long edge minds a bend in its middle more than one at a node.
                let pulls = cells[id]
                    .neighbours
                    .iter()
                    .flatten()
                    .map(|&other| (other, if id.min(other) >= nodes { 6.0 } else { 1.0 }));
                let (weight, sum) = pulls
                    .fold((0.01, 0.01 * x[id]), |(weight, sum), (other, pull)| {
                        (weight + pull, sum + pull * x[other])
                    });
                let mut run = (1, weight, sum - weight * offset);
                while let Some(before) = runs.pop_if(|before| before.2 / before.1 > run.2 / run.1) {
                    run = (run.0 + before.0, run.1 + before.1, run.2 + before.2);
                }
                runs.push(run);
            }
            let bases = runs
                .iter()
                .flat_map(|&(count, weight, sum)| std::iter::repeat_n(sum / weight, count));
            for ((&id, offset), base) in layers[index].iter().zip(offsets).zip(bases) {
                x[id] = base + offset;
            }
        }
    }
    for _ in 0..3 {
        straighten(cells, layers, &mut x);
    }
    let left = (0..cells.len())
        .map(|id| x[id] - cells[id].room.left)
        .fold(f64::INFINITY, f64::min);
    x.into_iter().map(|x| x - left).collect()
}

/// Lines up each unbranched strand of cells, in as few straight runs as its neighbours leave room for.
fn straighten(cells: &[Cell], layers: &[Vec<usize>], x: &mut [f64]) {
    let mut beside = vec![[None; 2]; cells.len()];
    for pair in layers.iter().flat_map(|layer| layer.windows(2)) {
        (beside[pair[0]][1], beside[pair[1]][0]) = (Some(pair[1]), Some(pair[0]));
    }
    let joined = |id: usize, side: usize| match cells[id].neighbours[side][..] {
        [other] if cells[other].neighbours[1 - side].len() == 1 => Some(other),
        _ => None,
    };
    for top in (0..cells.len()).filter(|&id| joined(id, 0).is_none()) {
        // The cells of each run, and the least and greatest x that suits them all.
        let mut runs: Vec<(Vec<usize>, f64, f64)> = Vec::new();
        for id in std::iter::successors(Some(top), |&id| joined(id, 1)) {
            let distance = |left: usize, right: usize| {
                cells[left].room.right + TIGHT_GAP + cells[right].room.left
            };
            let least = beside[id][0].map_or(f64::MIN, |left| x[left] + distance(left, id));
            let most = beside[id][1].map_or(f64::MAX, |right| x[right] - distance(id, right));
            match runs.last_mut() {
                Some((run, low, high)) if low.max(least) <= high.min(most) => {
                    run.push(id);
                    (*low, *high) = (low.max(least), high.min(most));
                }
                _ => runs.push((vec![id], least, most)),
            }
        }
        for (run, least, most) in runs {
            let straight = mean(&run, x).unwrap_or(least).max(least).min(most);
            run.into_iter().for_each(|id| x[id] = straight);
        }
    }
}
