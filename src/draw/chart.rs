//! A message sequence chart: a lifeline for each party, with time running down.

use super::svg::{FAINT, Figure, GREEN, INK, LINE_HEIGHT, RED, text_width, widest, wrap};

const ROW: f64 = 46.0;
const HEAD: f64 = 30.0;
const NARROWEST_LANE: f64 = 170.0;
const LABEL_GAP: f64 = 8.0;

#[derive(Default)]
pub struct Chart {
    pub lanes: Vec<Lane>,
    pub entries: Vec<Entry>,
    pub rows: usize,
    /// The rows from this one on are framed, under this caption.
    pub frame: Option<(usize, String)>,
}

pub struct Lane {
    pub name: String,
    /// A note at the foot of the lifeline.
    pub note: Option<(String, Tone)>,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Good,
    Bad,
}

pub enum Entry {
    /// With no row to arrive in, it ends in a cross short of its lane.
    Message {
        from: usize,
        to: usize,
        sent: usize,
        arrives: Option<usize>,
        label: String,
    },
    /// Something that a party does alone.
    Action {
        lane: usize,
        row: usize,
        label: String,
    },
    /// The state that a party is in after a row.
    State {
        lane: usize,
        row: usize,
        name: String,
    },
}

impl Tone {
    /// Ink and background.
    fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Plain => (INK, "#f6f8fa"),
            Self::Good => (GREEN, "#dafbe1"),
            Self::Bad => (RED, "#ffebe9"),
        }
    }
}

impl Chart {
    pub fn figure(&self) -> Figure {
        let labels = self.entries.iter().map(
            |(Entry::Message { label, .. }
             | Entry::Action { label, .. }
             | Entry::State { name: label, .. })| label,
        );
        let names = labels.chain(self.lanes.iter().map(|lane| &lane.name));
        let narrowest = names
            .map(|name| text_width(name) + 6.0 * LABEL_GAP)
            .fold(NARROWEST_LANE, f64::max);
        let notes: Vec<_> = self
            .lanes
            .iter()
            .map(|lane| {
                lane.note
                    .as_ref()
                    .map(|(note, tone)| (wrap(note, narrowest - 4.0 * LABEL_GAP), *tone))
            })
            .collect();
        let pitch = notes
            .iter()
            .flatten()
            .map(|(lines, _)| widest(lines) + 3.0 * LABEL_GAP)
            .fold(narrowest, f64::max);
        let x = |lane: usize| (lane as f64 + 0.5) * pitch;
        // The frame's caption takes a row of its own.
        let shift = |row: usize| {
            self.frame
                .as_ref()
                .map_or(0.0, |(first, _)| if row >= *first { 1.0 } else { 0.0 })
        };
        let y = |row: usize| HEAD + (row as f64 + shift(row) + 0.8) * ROW;
        let foot = y(self.rows) - ROW / 4.0;

        let mut figure = Figure::default();
        (figure.width, figure.height) = (pitch * self.lanes.len() as f64, foot);
        if let Some((first, _)) = &self.frame {
            let (top, bottom) = (y(*first) - 1.3 * ROW, foot - 6.0);
            figure.rectangle(
                (figure.width / 2.0, (top + bottom) / 2.0),
                (figure.width, bottom - top),
                4.0,
                "#fff8c5",
                "#d4a72c",
            );
        }
        for (index, (lane, note)) in self.lanes.iter().zip(&notes).enumerate() {
            figure.path('L', &[(x(index), HEAD), (x(index), foot)], "#afb8c1", false);
            figure.rectangle(
                (x(index), HEAD / 2.0),
                (text_width(&lane.name) + 24.0, HEAD),
                4.0,
                "#ddf4ff",
                INK,
            );
            figure.text((x(index), HEAD / 2.0), "middle", INK, &lane.name);
            if let Some((lines, tone)) = note {
                let ((ink, fill), height) =
                    (tone.colours(), lines.len() as f64 * LINE_HEIGHT + 12.0);
                figure.rectangle(
                    (x(index), foot + height / 2.0),
                    (widest(lines) + 2.0 * LABEL_GAP, height),
                    4.0,
                    fill,
                    ink,
                );
                figure.lines((x(index), foot + height / 2.0), "middle", ink, lines);
                figure.height = figure.height.max(foot + height);
            }
        }
        if let Some((first, caption)) = &self.frame {
            let (width, middle) = (text_width(caption), y(*first) - 1.3 * ROW + 14.0);
            figure.rectangle(
                (LABEL_GAP + width / 2.0, middle),
                (width, LINE_HEIGHT),
                0.0,
                "#fff8c5",
                "none",
            );
            figure.text((LABEL_GAP, middle), "start", INK, caption);
            figure.width = figure.width.max(width + LABEL_GAP);
        }
        for entry in &self.entries {
            match entry {
                Entry::Message {
                    from,
                    to,
                    sent,
                    arrives,
                    label,
                } => {
                    let (sense, anchor) = if to > from {
                        (1.0, "start")
                    } else {
                        (-1.0, "end")
                    };
                    let start = (x(*from), y(*sent));
                    let ink = if arrives.is_some() { INK } else { RED };
                    figure.text(
                        (start.0 + sense * LABEL_GAP, start.1 - 10.0),
                        anchor,
                        ink,
                        label,
                    );
                    match arrives {
                        Some(row) => figure.arrow('L', &[start, (x(*to), y(*row))], ink, false),
                        None => {
                            let (end, level) = (x(*to) - sense * 18.0, start.1);
                            figure.path('L', &[start, (end, level)], ink, true);
                            for slope in [5.0, -5.0] {
                                figure.path(
                                    'L',
                                    &[(end - 5.0, level - slope), (end + 5.0, level + slope)],
                                    ink,
                                    false,
                                );
                            }
                        }
                    }
                }
                Entry::Action { lane, row, label } => {
                    let centre = (x(*lane), y(*row) - 4.0);
                    figure.rectangle(
                        centre,
                        (text_width(label) + 2.0 * LABEL_GAP, 20.0),
                        3.0,
                        "white",
                        FAINT,
                    );
                    figure.text(centre, "middle", INK, label);
                }
                Entry::State { lane, row, name } => {
                    let centre = (x(*lane), y(*row) + 15.0);
                    figure.rectangle(
                        centre,
                        (text_width(name) + LABEL_GAP, 15.0),
                        7.0,
                        "#f6f8fa",
                        "none",
                    );
                    figure.text(centre, "middle", FAINT, name);
                }
            }
        }
        figure
    }
}
