//! SVG shapes, and a page to put figures on. Styles are attributes, which every viewer honours.

use unicode_width::UnicodeWidthStr;

pub type Point = (f64, f64);

pub const INK: &str = "#24292f";
pub const FAINT: &str = "#6e7781";
pub const RED: &str = "#cf222e";
pub const GREEN: &str = "#1a7f37";
pub const LINE_HEIGHT: f64 = 17.0;

/// The advance of one column at the page's font size. A monospace font makes widths predictable.
const COLUMN: f64 = 7.85;
const MARGIN: f64 = 20.0;
const TITLE_HEIGHT: f64 = 34.0;

pub fn text_width(text: &str) -> f64 {
    text.width() as f64 * COLUMN
}

pub fn widest(lines: &[String]) -> f64 {
    lines
        .iter()
        .map(|line| text_width(line))
        .fold(0.0, f64::max)
}

/// Breaks text at spaces into lines of about `width`.
pub fn wrap(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) < width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn escape(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(is_forbidden, " ")
}

/// Shapes whose top left corner is the origin.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub(super) width: f64,
    pub(super) height: f64,
    body: String,
}

impl Figure {
    /// `anchor` is `start`, `middle` or `end`; `y` is the middle of the line.
    pub(super) fn text(&mut self, (x, y): Point, anchor: &str, colour: &str, text: &str) {
        let (y, text) = (y + 4.5, escape(text));
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{text}</text>\n"
        );
    }

    /// Lines of text, centred on `y`.
    pub(super) fn lines(&mut self, (x, y): Point, anchor: &str, colour: &str, lines: &[String]) {
        let first = y - (lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0;
        for (index, line) in lines.iter().enumerate() {
            self.text(
                (x, first + index as f64 * LINE_HEIGHT),
                anchor,
                colour,
                line,
            );
        }
    }

    pub(super) fn rectangle(
        &mut self,
        centre: Point,
        (width, height): Point,
        radius: f64,
        fill: &str,
        stroke: &str,
    ) {
        let (x, y) = (centre.0 - width / 2.0, centre.1 - height / 2.0);
        self.body += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius:.1}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\n"
        );
    }

    /// `command` is `L` for straight lines through the points, or `C` for cubic curves.
    pub(super) fn path(&mut self, command: char, points: &[Point], colour: &str, is_dashed: bool) {
        let points: Vec<String> = points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect();
        let (start, rest) = (&points[0], points[1..].join(" "));
        let dashes = if is_dashed {
            " stroke-dasharray=\"4 4\""
        } else {
            ""
        };
        self.body += &format!(
            "<path d=\"M{start} {command}{rest}\" fill=\"none\" stroke=\"{colour}\"{dashes}/>\n"
        );
    }

    /// A path with a head at its last point.
    pub(super) fn arrow(&mut self, command: char, points: &[Point], colour: &str, is_dashed: bool) {
        self.path(command, points, colour, is_dashed);
        let [.., (from_x, from_y), (x, y)] = *points else {
            return;
        };
        let angle = (y - from_y).atan2(x - from_x);
        let [left, right] = [angle - 0.4, angle + 0.4]
            .map(|side| format!("{:.1},{:.1}", x - 9.0 * side.cos(), y - 9.0 * side.sin()));
        self.body += &format!("<path d=\"M{x:.1},{y:.1} L{left} {right} Z\" fill=\"{colour}\"/>\n");
    }

    fn place(&mut self, (x, y): Point, inner: &Self) {
        self.body += &format!(
            "<g transform=\"translate({x:.1} {y:.1})\">\n{}</g>\n",
            inner.body
        );
        self.width = self.width.max(x + inner.width);
        self.height = self.height.max(y + inner.height);
    }

    /// The figure in a frame, under one or more headings.
    pub fn titled(&self, titles: &[String]) -> Self {
        let lines: Vec<_> = titles
            .iter()
            .flat_map(|title| wrap(title, self.width.max(640.0)))
            .collect();
        let top = TITLE_HEIGHT + (lines.len() as f64 - 1.0) * LINE_HEIGHT;
        let (width, height) = (
            self.width.max(widest(&lines)) + 2.0 * MARGIN,
            top + self.height + MARGIN,
        );
        let mut framed = Self {
            width,
            height,
            body: String::new(),
        };
        framed.rectangle(
            (width / 2.0, height / 2.0),
            (width, height),
            6.0,
            "none",
            "#d0d7de",
        );
        framed.body += "<g font-weight=\"bold\">\n";
        framed.lines((width / 2.0, top / 2.0 + 2.0), "middle", INK, &lines);
        framed.body += "</g>\n";
        framed.place(((width - self.width) / 2.0, top), self);
        framed
    }
}

/// A document with the figures in rows that break at `row_width`.
pub fn page(figures: &[Figure], row_width: f64) -> String {
    let mut page = Figure::default();
    let (mut x, mut y) = (MARGIN, MARGIN);
    for figure in figures {
        if x > MARGIN && x + figure.width > row_width {
            (x, y) = (MARGIN, page.height + MARGIN);
        }
        page.place((x, y), figure);
        x += figure.width + MARGIN;
    }
    let (width, height, body) = (
        (page.width + MARGIN).ceil(),
        (page.height + MARGIN).ceil(),
        page.body,
    );
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"13\" stroke-width=\"1.2\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
