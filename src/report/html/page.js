// Shows one property at a time, and lets the reader step through its counterexample.

const KEYS = { ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last", f: "failing", l: "loop" };
const LONGEST_TABLE = 40;

const SCOPES = {
  named: (row) => row.distance === 0,
  matter: (row) => row.distance !== null,
  changing: (row) => row.changes.length > 2,
  all: () => true,
};

class Viewer {
  constructor(section, trace) {
    const root = document.getElementById("viewer").content.firstElementChild.cloneNode(true);
    section.append(root);
    for (const name of ["slider", "filter", "scope", "look", "status", "legend"]) {
      this[name] = root.querySelector(`.${name}`);
    }
    this.trace = trace;
    this.step = trace.failingStep ?? 0;
    this.article = section.parentElement;
    this.grid = new Grid(root.querySelector(".grid"), trace, (step) => this.goTo(step));
    trace.variables.sort((a, b) => (a.distance ?? 1e9) - (b.distance ?? 1e9));
    this.slider.max = trace.length;
    this.slider.addEventListener("input", () => this.goTo(this.slider.value - 1));
    if (trace.length > LONGEST_TABLE) this.look.value = "timeline";
    if (!trace.variables.some(SCOPES.matter)) this.scope.value = "all";
    for (const control of [this.filter, this.scope, this.look]) {
      control.addEventListener("input", () => this.chooseRows());
    }
    for (const button of root.querySelectorAll("button")) {
      button.hidden = this.target(button.dataset.move) === null;
      button.addEventListener("click", () => this.move(button.dataset.move));
    }
    this.chooseRows();
  }

  // A filter looks among all variables, so that a name is found wherever it is.
  chooseRows() {
    const { variables, subformulas } = this.trace;
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isWanted = (row) => words.some((word) => row.name.toLowerCase().includes(word));
    const shown = variables.filter(words.length ? isWanted : SCOPES[this.scope.value]);
    const formulas = words.length ? subformulas.filter(isWanted) : subformulas;
    const rows = formulas.length ? [{ name: "Subformulas" }, ...formulas] : [];
    rows.push({ name: `Variables: ${shown.length} of ${variables.length}` });
    this.scope.disabled = words.length > 0;
    this.grid.show(rows.concat(shown), this.look.value === "timeline");
    const hasInputs = shown.some((row) => row.role === "input");
    this.legend.textContent =
      "Keys: ← → step, Home, End, F failing step, L loop start, / filter." +
      (hasInputs ? " An input is shown in the step that it leaves." : "");
  }

  target(move) {
    const { length, loopStart, failingStep } = this.trace;
    const next = this.step + 1 < length ? this.step + 1 : (loopStart ?? this.step);
    const previous = Math.max(this.step - 1, 0);
    return { first: 0, last: length - 1, previous, next, failing: failingStep, loop: loopStart }[move];
  }

  move(move) {
    this.goTo(this.target(move) ?? this.step);
  }

  goTo(step) {
    const { length, loopStart, failingStep, failingSubformula, subformulas, path } = this.trace;
    this.step = step;
    this.slider.value = step + 1;
    this.grid.goTo(step);
    const sentences = [`Step ${step + 1} of ${length}.`];
    if (loopStart !== null) sentences.push(`After step ${length} the run goes back to step ${loopStart + 1}, for ever.`);
    if (failingStep !== null) {
      const culprit = subformulas[failingSubformula];
      const cause = culprit ? `: ${culprit.name} is ${textOf(valuesOf(culprit)[failingStep])}` : "";
      sentences.push(`It fails at step ${failingStep + 1}${cause}.`);
    }
    this.status.textContent = sentences.join(" ");
    markPath(this.article, path ?? [], step);
  }
}

// The rounded rectangles of the picture are the states, in order.
function markPath(article, path, step) {
  const visited = new Set(path);
  article.querySelectorAll(".picture rect[rx]").forEach((box, state) => {
    box.classList.toggle("visited", visited.has(state));
    box.classList.toggle("current", state === path[step]);
    if (state === path[step]) centre(box);
  });
}

// Scrolls the picture alone, so that the table stays where it is.
function centre(box) {
  const picture = box.closest(".picture");
  const { x, y, width, height } = box.getBBox();
  picture.scrollTo(x + (width - picture.clientWidth) / 2, y + (height - picture.clientHeight) / 2);
}

const viewers = new Map();
let viewer;

// Shows what the address names, or else the first thing that is wrong.
function showChosen() {
  const links = [...document.querySelectorAll("nav a")];
  const link = links.find((each) => each.hash === location.hash) ?? links.find((each) => each.querySelector(".false")) ?? links[0];
  if (!link) return;
  const chosen = document.getElementById(link.hash.slice(1));
  for (const each of links) each.ariaCurrent = each === link ? "true" : null;
  for (const part of document.querySelectorAll("article, section")) part.hidden = !part.contains(chosen);
  const data = chosen.querySelector(":scope > script");
  if (data && !viewers.has(chosen)) viewers.set(chosen, new Viewer(chosen, JSON.parse(data.textContent)));
  viewer = viewers.get(chosen);
  if (viewer) viewer.goTo(viewer.step);
  else markPath(chosen.closest("article"), [], 0);
}

function onKey(event) {
  const isTyping = event.target.matches("input[type=search], select, .picture");
  if (!viewer || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  const move = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (move) viewer.move(move);
  else if (event.key === "/") viewer.filter.focus();
  else return;
  event.preventDefault();
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

document.querySelector("header").appendChild(element("button", "", "Light / dark")).addEventListener("click", switchTheme);
addEventListener("hashchange", showChosen);
addEventListener("keydown", onKey);
showChosen();
