//! Traces as tab-separated tables.

use std::io::{self, Write};

use super::TraceView;
use super::bindings::Bindings;

const ABSENT: &str = "-";

impl TraceView<'_> {
    /// A value for each name of a section; none of them if there is no such entry.
    fn cells(&self, section: &mut Bindings, index: Option<usize>) -> Vec<String> {
        let values = index.map(|index| section.at(self.entry(index), false));
        let mut values = values.into_iter().flatten().peekable();
        let cell = |name| {
            values
                .next_if(|(own, _)| *own == name)
                .map_or(ABSENT.into(), |(_, value)| value)
        };
        section.names().map(cell).collect()
    }

    /// A line for each state, for what leaves it and for its inputs; or, transposed, a column.
    pub(super) fn write_table(&self, out: &mut impl Write, transposed: bool) -> io::Result<()> {
        let mut sections = self.sections();
        let corner = if transposed { "Step" } else { "Name" };
        let names = sections.iter().flat_map(Bindings::names);
        let mut rows = vec![Vec::from_iter(
            [corner].into_iter().chain(names).map(String::from),
        )];
        for index in self.range.clone() {
            let labels = [('S', index + 1), ('C', index + 2), ('I', index + 2)];
            for (place, (letter, number)) in labels.into_iter().enumerate() {
                if number <= self.range.end {
                    let mut row = vec![format!("{letter}{number}")];
                    for (own, section) in sections.iter_mut().enumerate() {
                        row.extend(self.cells(section, (own == place).then_some(index)));
                    }
                    rows.push(row);
                }
            }
        }
        if !transposed {
            return rows
                .iter()
                .try_for_each(|row| writeln!(out, "{}\t", row.join("\t")));
        }
        (0..rows[0].len()).try_for_each(|column| {
            let line: Vec<&str> = rows.iter().map(|row| &*row[column]).collect();
            writeln!(out, "{}", line.join("\t"))
        })
    }

    /// A line for each state, with the inputs that lead to it.
    pub(super) fn write_compact(&self, out: &mut impl Write) -> io::Result<()> {
        let [mut state, mut leaving, mut input] = self.sections();
        let names: Vec<&str> = [&input, &state, &leaving]
            .into_iter()
            .flat_map(Bindings::names)
            .collect();
        writeln!(out, "Steps\\Vars\t{}\t", names.join("\t"))?;
        for index in self.range.clone() {
            let before = index
                .checked_sub(1)
                .filter(|before| self.range.contains(before));
            let cells = [
                self.cells(&mut input, before),
                self.cells(&mut state, Some(index)),
                self.cells(&mut leaving, before),
            ];
            writeln!(out, "Step{}\t{}\t", index + 1, cells.concat().join("\t"))?;
        }
        Ok(())
    }
}
