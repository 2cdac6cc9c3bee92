// Steps through a model's runs. Playing by hand is a run too, which grows as its reader picks actions.
// Text from a model only ever becomes text nodes.
"use strict";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(text, action) {
  const made = element("button", "", text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** Scrolls only the box, so that the page stays where it is. */
function reveal(box, item, always) {
  const outer = box.getBoundingClientRect();
  const inner = item.getBoundingClientRect();
  if (always || inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 3;
  if (item instanceof SVGElement && (inner.left < outer.left || inner.right > outer.right)) {
    box.scrollLeft += inner.left - outer.left - outer.width / 2;
  }
}

/** A value with the parts that differ from the one before marked, or all of it where their shapes differ. */
function markChanges(value, before) {
  const parts = (text) => text.split(/([\s,()[\]{}]+)/);
  const [now, then] = [parts(value), parts(before)];
  if (now.length !== then.length) return [element("mark", "", value)];
  return now.map((part, i) => (part === then[i] ? part : element("mark", "", part)));
}

class Explorer {
  constructor(section) {
    this.section = section;
    this.data = JSON.parse(this.find("script").textContent);
    this.runs = [...this.data.runs];
    this.setUpPicture();
    const starts = (this.data.machine ?? []).flatMap((state, index) => (state.initial ? [index] : []));
    if (starts.length > 0) this.runs.push(this.runByHand(starts));
    if (this.runs.length === 0) return;

    this.tabs = this.runs.map((run) => button(run.name, () => this.open(run)));
    this.tabs.forEach((tab, i) => this.runs[i].outcome === "violated" && tab.classList.add("violated"));
    this.find(".tabs").append(...this.tabs);
    for (const name of ["first", "back", "next", "last"]) this.find("." + name).addEventListener("click", () => this.go(name));
    this.find(".explorer").hidden = false;
    this.open(this.runs.find((run) => run.outcome === "violated") ?? this.runs[0]);
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  setUpPicture() {
    const picture = this.find(".picture");
    if (!picture) return;
    picture.querySelectorAll("title").forEach((title) => title.remove());
    const excess = picture.scrollWidth / picture.clientWidth;
    if (excess <= 1) return;
    picture.classList.toggle("fitted", excess < 1.6);
    this.find("figcaption").append(button("Zoom in or out", () => picture.classList.toggle("fitted")));
  }

  describe(values, before) {
    const changes = this.data.variables.flatMap((name, i) => (values[i] === before?.[i] ? [] : [`${name} = ${values[i]}`]));
    return changes.join(", ") || "(no change)";
  }

  stepTo(index, label, place, before) {
    const state = this.data.machine[index];
    return { ...state, label, place, position: before ? before.position + 1 : 0,
             effects: state.effects ?? this.describe(state.values, before?.values) };
  }

  runByHand(starts) {
    return { name: "Play by hand", message: "Pick any action that is enabled.", starts, steps: [this.stepTo(starts[0], "start")] };
  }

  open(run) {
    this.run = run;
    this.tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", this.runs[i] === run));
    const message = this.find(".message");
    message.replaceChildren(run.message, " ");
    if (run.place) message.append(button("Show the property", () => this.showSource(run.place)));
    this.listSteps();
    this.show(run.starts ? run.steps.length - 1 : 0);
  }

  listSteps() {
    const { steps, loop } = this.run;
    const aside = (text) => element("li", "aside", text);
    const list = this.find(".steps");
    list.replaceChildren();
    this.rows = steps.map((step, index) => {
      const skipped = index > 0 ? step.position - steps[index - 1].position - 1 : 0;
      if (skipped > 0) list.append(aside(`… ${skipped} more steps`));
      const row = element("li", step.failed ? "failed" : "", element("span", "number", step.position), element("b", "", step.label), " ", step.effects);
      row.addEventListener("click", () => this.show(index));
      list.append(row);
      if (step.position === loop) list.append(aside(index + 1 < steps.length ? "the loop starts here" : "stays here for ever"));
      return row;
    });
    if (loop < steps.at(-1).position) list.append(aside(`back in state ${loop}, and round again for ever`));
  }

  /** Where a control leads. From the end of a loop, the next step is its first again. */
  target(control) {
    const { steps, loop } = this.run;
    const last = steps.length - 1;
    const again = steps.findIndex((step) => step.position === loop + 1);
    const next = this.index < last ? this.index + 1 : again < 0 ? last : again;
    return { first: 0, back: Math.max(0, this.index - 1), next, last }[control];
  }

  go(control) {
    this.show(this.target(control));
  }

  show(index) {
    const { steps } = this.run;
    const step = steps[index];
    this.index = index;
    this.find(".steps [aria-current]")?.removeAttribute("aria-current");
    this.rows[index].setAttribute("aria-current", "step");
    reveal(this.find(".steps"), this.rows[index]);
    this.find(".status").textContent = `Step ${step.position} of ${steps.at(-1).position}: ${step.label}`;
    for (const name of ["first", "back", "next", "last"]) this.find("." + name).setAttribute("aria-disabled", this.target(name) === index);
    const before = steps[index - 1]?.position === step.position - 1 ? steps[index - 1].values : undefined;
    this.showState(step.values ?? before ?? [], before);
    this.showSource((index === 0 && this.run.place) || step.place || [step.moves?.[0]?.[2]?.[0] ?? 0, 0, 0]);
    this.showInPicture(steps.slice(0, index + 1));
    this.showMoves(step);
  }

  showState(values, before) {
    this.find(".state").replaceChildren(...values.map((value, i) => {
      const changed = before !== undefined && before[i] !== value;
      const shown = changed ? [...markChanges(value, before[i]), element("del", "", before[i])] : [value];
      return element("tr", changed ? "changed" : "", element("th", "", this.data.variables[i]), element("td", "", ...shown));
    }));
  }

  showSource([file, first, last]) {
    const box = this.find(".source");
    const source = this.data.sources[file];
    if (!source) return;
    if (this.source !== source) {
      this.source = source;
      this.find(".path").textContent = source.path;
      box.replaceChildren();
      source.text.split("\n").forEach((line, i) => (box.appendChild(element("div", "", line)).dataset.line = i + 1));
    }
    box.querySelectorAll("[aria-current]").forEach((line) => line.removeAttribute("aria-current"));
    for (let line = first; line <= last; ++line) box.children[line - 1]?.setAttribute("aria-current", "location");
    if (first > 0) reveal(box, box.children[first - 1], true);
  }

  showInPicture(steps) {
    const picture = this.find(".picture");
    if (!picture) return;
    picture.querySelectorAll(".visited").forEach((part) => part.classList.remove("visited", "here"));
    steps.forEach((step, i) => {
      const node = document.getElementById(`${this.data.prefix}n${step.node}`);
      const edge = document.getElementById(`${this.data.prefix}e${steps[i - 1]?.node}_${step.node}`);
      const isLast = i + 1 === steps.length;
      for (const part of [node, edge]) part?.classList.add("visited", isLast ? "here" : "visited");
      if (node && isLast) reveal(picture, node);
    });
  }

  showMoves(step) {
    const box = this.find(".moves");
    const { starts } = this.run;
    box.hidden = !starts;
    if (!starts) return;
    const focused = box.contains(document.activeElement) ? document.activeElement.textContent : undefined;
    const moves = step.moves.map(([label, to, place]) => button(label, () => this.play(this.index + 1, this.stepTo(to, label, place, step))));
    for (const start of this.index === 0 && starts.length > 1 ? starts : []) {
      const first = this.stepTo(start, "start");
      moves.push(button(`start with ${first.effects}`, () => this.play(0, first)));
    }
    box.replaceChildren();
    for (const move of moves.length > 0 ? moves : ["No action is enabled here."]) box.append(move);
    // The button that had the focus is gone, and a keyboard must not lose its place.
    if (focused !== undefined) (moves.find((move) => move.textContent === focused) ?? moves[0] ?? this.find(".back")).focus();
  }

  play(index, step) {
    this.run.steps.splice(index, Infinity, step);
    this.listSteps();
    this.show(index);
  }
}

const explorers = [...document.querySelectorAll(".model:has(.explorer)")].map((section) => new Explorer(section)).filter((explorer) => explorer.run);

document.addEventListener("keydown", (event) => {
  const inSteps = event.target.closest(".steps") ? { ArrowUp: "back", ArrowDown: "next" } : {};
  const control = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", ...inSteps }[event.key];
  // A box that scrolls sideways keeps its own keys.
  if (!control || event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".picture")) return;
  const explorer = explorers.find(({ section }) => section.contains(event.target)) ??
                   explorers.find(({ section }) => section.getBoundingClientRect().bottom > 0);
  if (!explorer) return;
  event.preventDefault();
  explorer.go(control);
});

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const now = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.dataset.theme = now === "dark" ? "light" : "dark";
});
