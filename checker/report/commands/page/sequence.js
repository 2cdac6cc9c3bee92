// A run as a sequence diagram. It is a grid with a row for each step and each arrow, and two columns for each lane, so
// that an arrow can run from the middle of one lane to the middle of another.

/** @param {HTMLElement} item @param {number} first @param {number} end Columns, counted from 0. */
function inColumns(item, first, end) {
  item.style.gridColumn = `${first + 1} / ${end + 1}`;
  return item;
}

/** @param {Message} message @param {string} className */
function messageArrow({ text, from, to }, className) {
  if (from === to) return inColumns(element("div", `${className} own`, `↻ ${text}`), 2 * from, 2 * from + 2);
  const arrow = element("div", `${className} ${from < to ? "rightwards" : "leftwards"}`, element("span", "", text));
  return inColumns(arrow, 2 * Math.min(from, to) + 1, 2 * Math.max(from, to) + 1);
}

class SequenceDiagram {
  /** @param {HTMLElement} box @param {(position: number) => void} choose */
  constructor(box, choose) {
    this.box = box;
    this.choose = choose;
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
  }

  /** @param {Run} run */
  open(run) {
    const { lanes, steps } = run.sequence ?? { lanes: [], steps: [] };
    const names = lanes.map((name, lane) => inColumns(element("b", "lane", name), 2 * lane, 2 * lane + 2));
    const sheet = element("div", "sheet", element("div", "lanes", ...names));
    sheet.style.setProperty("--lanes", `${lanes.length}`);
    this.rows.clear();
    steps.forEach((step, index) => {
      const event = index === 0 ? element("div", "aside", step.label) : this.event(step);
      const row = element("div", "row");
      fill(row, [...step.received.map((message) => messageArrow(message, "arrow")), event,
                 ...step.unreceived.map((message) => messageArrow(message, "arrow unreceived"))]);
      const remark = remarkAfter(run, step.position);
      if (remark) row.append(element("div", "aside", remark));
      [...row.children].forEach((item, i) => item instanceof HTMLElement && (item.style.gridRow = `${i + 1}`));
      row.addEventListener("click", () => this.choose(step.position));
      this.rows.set(step.position, sheet.appendChild(row));
    });
    this.box.replaceChildren(sheet);
  }

  /** @param {SequenceStep} step */
  event({ position, lane, label, failed }) {
    const box = element("div", failed ? "event failed" : "event", element("span", "quiet", `${position}`), " ", label);
    return inColumns(box, 2 * lane, 2 * lane + 2);
  }

  /** @param {Step[]} steps The run up to the current step. */
  show(steps) {
    // The first row stands for all the steps that are left out.
    const row = this.rows.get(steps[steps.length - 1].position) ?? part(this.box, ".row");
    const covered = part(this.box, ".lanes").offsetHeight;
    markCurrent(this.box, [row]);
    reveal(this.box, row, { covered });
    reveal(this.box, row.querySelector(".event") ?? row, { covered });
  }
}
