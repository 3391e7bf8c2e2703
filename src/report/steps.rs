//! A counterexample as a table for the terminal: a row for each name and a column for each step.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::document::{Column, Counterexample, Datum, Role};

const GAP: usize = 2;
const UNCHANGED: &str = ".";

/// Steps that do not fit in `width` go on in a further block, which starts with every value.
pub fn step_table(trace: &Counterexample, width: usize) -> String {
    let mut rows = vec![Row::of_steps(trace.length)];
    rows.extend(
        trace
            .loop_start
            .map(|start| Row::of_loop(start, trace.length)),
    );
    rows.extend(trace.variables.iter().map(Row::of_values));
    let widest_name = rows.iter().map(|row| row.name.width()).max().unwrap_or(0);
    let widest = |step: usize| rows.iter().map(|row| row.cells[step].width()).max();
    let widths = Vec::from_iter((0..trace.length).filter_map(widest));
    let mut table = String::new();
    for block in blocks(&widths, width.saturating_sub(GAP + widest_name)) {
        if block.start > 0 {
            table.push('\n');
        }
        for row in &rows {
            let mut line = String::new();
            pad(&mut line, &row.name, widest_name);
            for step in block.clone() {
                let cell = &row.cells[step];
                let repeats = row.is_value && step > block.start && *cell == row.cells[step - 1];
                pad(
                    &mut line,
                    if repeats { UNCHANGED } else { cell },
                    widths[step],
                );
            }
            table += line.trim_end();
            table.push('\n');
        }
    }
    if let Some(start) = trace.loop_start {
        let (last, first) = (trace.length, start + 1);
        table += &format!("  -- After step {last}, the run goes back to step {first} for ever\n");
    }
    table
}

struct Row {
    name: String,
    cells: Vec<String>,
    is_value: bool,
}

impl Row {
    fn of_steps(length: usize) -> Self {
        Self {
            name: "-- step".into(),
            cells: (1..=length).map(|step| step.to_string()).collect(),
            is_value: false,
        }
    }

    fn of_loop(start: usize, length: usize) -> Self {
        let mark = |step: usize| match (step == start, step + 1 == length) {
            _ if step < start => "",
            (true, true) => "[]",
            (true, false) => "[",
            (false, true) => "]",
            (false, false) => "-",
        };
        Self {
            name: "-- loop".into(),
            cells: (0..length).map(|step| mark(step).into()).collect(),
            is_value: false,
        }
    }

    fn of_values(column: &Column) -> Self {
        let suffix = if column.role == Role::Input {
            " (input)"
        } else {
            ""
        };
        Self {
            name: format!("{}{suffix}", column.name),
            cells: column.values.iter().map(Datum::to_string).collect(),
            is_value: true,
        }
    }
}

/// Runs of steps that fit in `room`, each of at least one step.
fn blocks(widths: &[usize], room: usize) -> Vec<Range<usize>> {
    let (mut blocks, mut used) = (Vec::<Range<usize>>::new(), 0);
    for (step, width) in widths.iter().enumerate() {
        used += GAP + width;
        match blocks.last_mut() {
            Some(block) if used <= room => block.end += 1,
            _ => {
                blocks.push(step..step + 1);
                used = GAP + width;
            }
        }
    }
    blocks
}

fn pad(line: &mut String, text: &str, width: usize) {
    line.extend(std::iter::repeat_n(' ', GAP));
    line.push_str(text);
    line.extend(std::iter::repeat_n(' ', width.saturating_sub(text.width())));
}
