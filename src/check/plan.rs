//! Which properties share a cone. Sharing pays for the diagrams and the reachable states once, but
//! a property should not have to work in a system far larger than its own.

/// A cone this small costs next to nothing, whoever uses it.
const SMALL_CONE: usize = 12;

/// Groups cones, each given by which words it has, and returns the indices in each group.
pub fn group(cones: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let size = |cone: usize| cones[cone].iter().filter(|&&has| has).count();
    let mut by_size: Vec<(usize, usize)> =
        (0..cones.len()).map(|cone| (size(cone), cone)).collect();
    by_size.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    // The size of each group's first cone, the words of all its cones, and its members.
    let mut groups: Vec<(usize, Vec<bool>, Vec<usize>)> = Vec::new();
    for (size, cone) in by_size {
        let fits = |(leader, words, _): &&mut (usize, Vec<bool>, Vec<usize>)| {
            let joint = words
                .iter()
                .zip(&cones[cone])
                .filter(|(a, b)| **a || **b)
                .count();
            joint <= SMALL_CONE || (joint <= leader + leader / 4 && joint <= 2 * size)
        };
        match groups.iter_mut().rev().find(fits) {
            Some((_, words, members)) => {
                words
                    .iter_mut()
                    .zip(&cones[cone])
                    .for_each(|(word, &has)| *word |= has);
                members.push(cone);
            }
            None => groups.push((size, cones[cone].clone(), vec![cone])),
        }
    }
    groups.into_iter().map(|group| group.2).collect()
}
