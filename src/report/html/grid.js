// A table of rows by steps. Only the cells in view exist, so its speed does not depend on its size.

const ROW_HEIGHT = 26;
const TIMELINE_COLUMN = 34;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function textOf(value) {
  return typeof value === "boolean" ? (value ? "TRUE" : "FALSE") : String(value ?? "");
}

function clamp(number, low, high) {
  return Math.max(low, Math.min(high, number));
}

// A row's value in each step, unpacked from its runs when it is first shown.
function valuesOf(row) {
  if (!row.values) {
    row.values = [];
    for (let run = 0; run < row.changes.length; run += 2) {
      for (let count = row.changes[run]; count > 0; count--) row.values.push(row.changes[run + 1]);
    }
  }
  return row.values;
}

function longest(rows, lengthOf) {
  return rows.reduce((most, row) => Math.max(most, lengthOf(row)), 0);
}

function longestValue(row) {
  row.longest ??= longest(row.changes.filter((_, place) => place % 2), (value) => textOf(value).length);
  return row.longest;
}

class Grid {
  constructor(scroller, trace, onPick) {
    Object.assign(this, { scroller, trace, rows: [], step: 0, isTimeline: false });
    this.table = scroller.querySelector("table");
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
    this.table.addEventListener("click", (event) => {
      const offset = event.clientX - this.table.getBoundingClientRect().left - this.fixedWidth;
      if (offset >= 0) onPick(Math.min(this.first + Math.floor(offset / this.column), trace.length - 1));
    });
  }

  // `rows` holds variables, subformulas and headings.
  show(rows, isTimeline) {
    Object.assign(this, { rows, isTimeline });
    const valued = rows.filter((row) => row.changes);
    const pixels = (characters) => Math.ceil(characters * 7.9) + 18;
    this.valueWidth = pixels(clamp(longest(valued, longestValue), 5, 22));
    this.nameWidth = pixels(longest(valued, (row) => row.name.length + (row.depth ?? 3.5) * 2));
    this.column = isTimeline ? Math.max(TIMELINE_COLUMN, 8 * String(this.trace.length).length + 6) : this.valueWidth;
    this.scroller.firstElementChild.style.height = `${(rows.length + 2) * ROW_HEIGHT}px`;
    this.goTo(this.step);
  }

  goTo(step) {
    this.step = step;
    this.measure();
    if (step < this.first || step >= this.first + this.count) {
      this.scroller.scrollLeft = (step - Math.floor(this.count / 2)) * this.column;
    }
    this.draw();
  }

  measure() {
    const { scroller, trace, column } = this;
    const width = scroller.clientWidth;
    this.names = clamp(this.nameWidth, 120, Math.max(120, Math.floor(width * 0.4)));
    this.fixedWidth = this.names + (this.isTimeline ? this.valueWidth : 0);
    this.count = clamp(Math.floor((width - this.fixedWidth) / column), 1, trace.length);
    scroller.firstElementChild.style.width = `${width + (trace.length - this.count) * column}px`;
    this.first = clamp(Math.round(scroller.scrollLeft / column), 0, trace.length - this.count);
  }

  draw() {
    if (!this.scroller.clientWidth) return;
    this.measure();
    const steps = Array.from({ length: this.count }, (_, place) => this.first + place);
    const room = Math.max(1, Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 2);
    const top = clamp(Math.round(this.scroller.scrollTop / ROW_HEIGHT), 0, Math.max(0, this.rows.length - room));
    const widths = [this.names, ...(this.isTimeline ? [this.valueWidth] : []), ...steps.map(() => this.column)];
    const [columns, head, body] = ["colgroup", "thead", "tbody"].map((tag) => element(tag, ""));
    for (const width of widths) columns.appendChild(element("col", "")).style.width = `${width}px`;
    head.append(...this.header(steps));
    body.append(...this.rows.slice(top, top + room).map((row) => this.line(row, steps, widths.length)));
    this.table.style.width = `${widths.reduce((sum, width) => sum + width)}px`;
    this.table.className = this.isTimeline ? "timeline" : "";
    this.table.replaceChildren(columns, head, body);
  }

  header(steps) {
    const { loopStart, failingStep, length } = this.trace;
    const [numbers, marks] = [element("tr", ""), element("tr", "marks")];
    numbers.append(element("th", "name", "Step"));
    marks.append(element("td", "name"));
    if (this.isTimeline) {
      numbers.append(element("th", "present", "Value"));
      marks.append(element("td", "present"));
    }
    for (const step of steps) {
      const number = numbers.appendChild(element("th", "", step + 1));
      number.scope = "col";
      number.classList.toggle("current", step === this.step);
      number.classList.toggle("failing", step === failingStep);
      const isInLoop = loopStart !== null && step >= loopStart;
      const signs = [];
      if (step === failingStep) signs.push("✗ fails");
      if (step === loopStart) signs.push("↻ loop");
      else if (isInLoop && step === length - 1) signs.push("↩");
      const hasRoom = !this.isTimeline && signs.length === 1;
      const text = signs.map((sign) => (hasRoom ? sign : sign[0])).join(" ");
      marks.appendChild(element("td", isInLoop ? "loop" : "", text)).classList.toggle("failing", step === failingStep);
    }
    return [numbers, marks];
  }

  line(row, steps, columnCount) {
    const line = element("tr", row.changes ? (row.role ? "variable" : "subformula") : "heading");
    const name = line.appendChild(element("th", "name", row.name));
    if (!row.changes) {
      name.colSpan = columnCount;
      return line;
    }
    Object.assign(name, { scope: "row", title: row.name });
    name.style.paddingLeft = `${8 + Math.min(row.depth ?? 0, 12) * 14}px`;
    if (row.role && row.role !== "state") name.dataset.role = row.role;
    const values = valuesOf(row);
    if (this.isTimeline) line.append(element("td", "present", textOf(values[this.step])));
    const isBlamed = row === this.trace.subformulas[this.trace.failingSubformula];
    for (const step of steps) {
      const cell = line.appendChild(this.cell(row, values, step));
      cell.classList.toggle("current", step === this.step);
      cell.classList.toggle("blamed", isBlamed && step === this.trace.failingStep);
    }
    return line;
  }

  cell(row, values, step) {
    const value = values[step];
    const isNew = step > 0 && value !== values[step - 1] && value !== null;
    const cell = element("td", value === null ? "absent" : row.isBoolean ? (value ? "high" : "low") : "value");
    cell.classList.toggle("changed", isNew);
    cell.title = textOf(value);
    if (!this.isTimeline) {
      cell.textContent = textOf(value);
    } else if (!row.isBoolean && (isNew || step === this.first)) {
      let span = 1;
      while (step + span < this.first + this.count && values[step + span] === value) span++;
      cell.appendChild(element("span", "", textOf(value))).style.width = `${span * this.column - 5}px`;
    }
    return cell;
  }
}
