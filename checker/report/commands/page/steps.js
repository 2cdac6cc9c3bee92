// The list of a run's steps, with its gaps, its loop and its end.

/**
 * What a run does after this position, if it does not simply go on.
 * @param {Run} run @param {number} position
 */
function remarkAfter({ steps, loop }, position) {
  const isLast = position === steps[steps.length - 1].position;
  if (position === loop) return isLast ? "the run stops here" : "the loop starts here";
  return isLast && loop !== undefined ? `back in state ${loop}, and round again for ever` : undefined;
}

class StepList {
  /** @param {HTMLElement} box @param {(index: number) => void} choose */
  constructor(box, choose) {
    this.box = box;
    this.choose = choose;
    /** @type {HTMLElement[]} */
    this.rows = [];
  }

  /** @param {Run} run */
  open(run) {
    this.box.replaceChildren();
    this.rows = run.steps.map((step, index) => {
      const skipped = index > 0 ? step.position - run.steps[index - 1].position - 1 : 0;
      if (skipped > 0) this.box.append(element("li", "aside", `… ${skipped} more`));
      const row = element("li", step.values ? "" : "failed", element("span", "number", `${step.position}`),
                          element("b", "", step.label), " ", step.effects);
      row.addEventListener("click", () => this.choose(index));
      this.box.append(row);
      const remark = remarkAfter(run, step.position);
      if (remark) this.box.append(element("li", "aside", remark));
      return row;
    });
  }

  /** @param {number} index */
  show(index) {
    const row = this.rows[index];
    markCurrent(this.box, [row]);
    if (row.nextElementSibling) reveal(this.box, row.nextElementSibling);
    reveal(this.box, row);
  }
}
