// The pane that shows one of a model's diagrams: the run's sequence, the current state's neighbourhood, or the whole.

/** @typedef {{box: HTMLElement, show: (steps: Step[]) => void}} Diagram */

class DiagramPane {
  /**
   * @param {HTMLElement} figure @param {string} prefix @param {Graph | undefined} graph
   * @param {(node: number) => void} chooseNode @param {(position: number) => void} choosePosition
   */
  constructor(figure, prefix, graph, chooseNode, choosePosition) {
    this.figure = figure;
    const picture = /** @type {HTMLElement | null} */ (figure.querySelector(".picture"));
    this.sequence = new SequenceDiagram(part(figure, ".sequence"), choosePosition);
    this.nearby = graph && new Neighbourhood(part(figure, ".nearby"), graph, chooseNode);
    this.whole = graph && picture ? new WholeDiagram(picture, prefix, graph, chooseNode) : undefined;
    /** @type {Diagram | undefined} The one that the reader has asked for. */
    this.preferred = undefined;
    /** @type {Map<Diagram, HTMLElement>} Those that the run has, with their buttons. The first is the default. */
    this.offered = new Map();
    /** @type {Step[]} */
    this.steps = [];
    for (const [name, factor] of Object.entries({ in: 1.5, out: 1 / 1.5, fit: 0 }))
      part(figure, `.zoom .${name}`).addEventListener("click", () => this.whole?.zoom(factor));
  }

  /** @param {Run} run */
  open(run) {
    this.sequence.open(run);
    /** @type {[Diagram | undefined, string][]} */
    const graphs = [[this.whole, "Whole"], [this.nearby, "Nearby"]];
    /** @type {typeof graphs} */
    const all = [[run.sequence && this.sequence, "Sequence"], ...(this.whole?.isSmall() ? graphs : graphs.reverse())];
    this.offered.clear();
    for (const [diagram, name] of all) {
      if (diagram) this.offered.set(diagram, button(name, () => this.prefer(diagram)));
    }
    part(this.figure, ".kinds").replaceChildren(...this.offered.values());
  }

  /** @param {Diagram} diagram */
  prefer(diagram) {
    this.preferred = diagram;
    this.show(this.steps);
  }

  /** @param {Step[]} steps The run up to the current step. */
  show(steps) {
    this.steps = steps;
    const shown = this.preferred && this.offered.has(this.preferred) ? this.preferred : [...this.offered.keys()].at(0);
    for (const diagram of [this.sequence, this.nearby, this.whole]) {
      if (diagram) diagram.box.hidden = diagram !== shown;
    }
    this.offered.forEach((choice, diagram) => choice.setAttribute("aria-pressed", `${diagram === shown}`));
    part(this.figure, ".zoom").hidden = !shown || shown !== this.whole;
    part(this.figure, "figcaption").hidden = shown === this.sequence;
    this.figure.classList.toggle("empty", !shown);
    shown?.show(steps);
  }
}
