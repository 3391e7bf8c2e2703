//! The order of decisions: variables move to the front when they take part in a conflict
//! (Ryan, 2004), kept in an array so that passing over those outside a query's cone is cheap.

/// Fills the place that a variable left. Variable 0 always has a value, so it is never chosen.
const VACANT: u32 = 0;

#[derive(Default)]
pub struct Order {
    /// The last comes first.
    queue: Vec<u32>,
    places: Vec<u32>,
    /// No variable from this place on is open to a decision.
    end: u32,
}

impl Order {
    pub fn add_variable(&mut self) {
        self.queue.push(self.places.len() as u32);
        self.places.push(self.queue.len() as u32 - 1);
    }

    pub fn rewind(&mut self) {
        self.end = self.queue.len() as u32;
    }

    #[inline]
    pub fn reopen(&mut self, variable: usize) {
        self.end = self.end.max(self.places[variable] + 1);
    }

    /// Moves variables to the front, keeping their order among themselves.
    pub fn bump(&mut self, variables: &mut [u32]) {
        variables.sort_unstable_by_key(|&variable| self.places[variable as usize]);
        for &variable in variables.iter() {
            self.bump_one(variable as usize);
        }
    }

    pub fn bump_one(&mut self, variable: usize) {
        self.queue[self.places[variable] as usize] = VACANT;
        self.places[variable] = self.queue.len() as u32;
        self.queue.push(variable as u32);
        if self.queue.len() > self.places.len() * 3 / 2 + 64 {
            self.queue.retain(|&variable| variable != VACANT);
            self.queue.insert(0, VACANT);
            for (place, &variable) in self.queue.iter().enumerate() {
                self.places[variable as usize] = place as u32;
            }
            self.rewind();
        }
    }

    /// The foremost variable that is open. Adds to `ticks` the cost of looking for it.
    pub fn next(&mut self, is_open: impl Fn(usize) -> bool, ticks: &mut u64) -> Option<usize> {
        let rest = &self.queue[..self.end as usize];
        let place = rest
            .iter()
            .rposition(|&variable| is_open(variable as usize))?;
        *ticks += (rest.len() - place) as u64 / 4;
        self.end = place as u32;
        Some(rest[place] as usize)
    }
}
