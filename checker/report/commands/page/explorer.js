// Holds a model's current run and step, and has each pane show them.

/** @typedef {"first" | "back" | "next" | "last"} Control */
/** @type {Control[]} */
const controls = ["first", "back", "next", "last"];

class Explorer {
  /**
   * Returns nothing for a model that has no run to show.
   * @param {HTMLElement} root
   */
  static of(root) {
    const data = /** @type {ModelData} */ (JSON.parse(root.nextElementSibling?.textContent ?? ""));
    const [diagram, machine] = [data.diagram, data.machine].map((graph) => graph && new Graph(graph));
    const playable = machine ?? diagram;
    const play = playable && playable.starts.length > 0 ? new Play(playable) : undefined;
    return play || data.runs.length > 0 ? new Explorer(root, data, diagram, play) : undefined;
  }

  /** @param {HTMLElement} root @param {ModelData} data @param {Graph} [diagram] @param {Play} [play] */
  constructor(root, data, diagram, play) {
    root.classList.add("live");
    this.root = root;
    this.play = play;
    const runs = play ? [...data.runs, play.run] : data.runs;
    this.run = runs.find((run) => run.outcome === "violated") ?? runs[0];
    this.index = 0;

    const figure = part(root, "figure");
    this.steps = new StepList(part(root, ".steps"), (index) => this.show(index));
    this.source = new SourcePane(root, data);
    this.diagrams = new DiagramPane(figure, data.prefix, diagram, (node) => diagram && this.playFrom(diagram, node),
                                    (position) => this.show(Math.max(0, this.indexAt(position))));
    const searched = [...new Set([diagram, play?.graph])].flatMap((graph) => (graph && play ? [graph] : []));
    new StateSearch(figure, searched, (graph, node) => this.playFrom(graph, node));

    this.tabs = new Map(runs.map((run) => [run, button(run.name, () => this.open(run))]));
    this.tabs.forEach((tab, run) => tab.classList.toggle("violated", run.outcome === "violated"));
    fill(part(root, ".tabs"), [...this.tabs.values()]);
    for (const control of controls) part(root, `.${control}`).addEventListener("click", () => this.go(control));
    this.open(this.run);
  }

  /** @param {number} position */
  indexAt(position) {
    return this.run.steps.findIndex((step) => step.position === position);
  }

  /** @param {Run} run */
  open(run) {
    this.run = run;
    this.tabs.forEach((tab, its) => tab.setAttribute("aria-pressed", `${its === run}`));
    const { place } = run;
    const message = part(this.root, ".message");
    message.replaceChildren(run.message, " ");
    if (place) message.append(button("Show the property", () => this.source.show(place), "call"));
    this.steps.open(run);
    this.diagrams.open(run);
    this.show(run === this.play?.run ? run.steps.length - 1 : 0);
  }

  /** @param {Graph} graph The diagram, or the graph that is played. @param {number} node */
  playFrom(graph, node) {
    const { play } = this;
    if (!play) return;
    const from = this.run === play.run ? this.index : undefined;
    play.reach((index) => (graph === play.graph ? index : play.graph.nodes[index].node) === node, from);
    this.resume(play);
  }

  /** @param {Play} play */
  resume(play) {
    this.open(play.run);
    this.comeIntoSight();
  }

  /**
   * Where a control leads. From the end of a loop, the next step is its first again.
   * @param {Control} control
   */
  target(control) {
    const { steps, loop } = this.run;
    const last = steps.length - 1;
    const again = loop === undefined ? -1 : this.indexAt(loop + 1);
    const next = this.index < last ? this.index + 1 : again < 0 ? last : again;
    return { first: 0, back: Math.max(0, this.index - 1), next, last }[control];
  }

  /** @param {Control} control */
  go(control) {
    this.show(this.target(control));
    this.comeIntoSight();
  }

  /** On a phone the panes are taller than the window, and the controls stay at its top instead. */
  comeIntoSight() {
    if (this.root.offsetHeight <= innerHeight) this.root.scrollIntoView({ block: "nearest" });
  }

  heightInSight() {
    const { top, bottom } = this.root.getBoundingClientRect();
    return Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
  }

  /** @param {number} index */
  show(index) {
    const { root, run, play } = this;
    const { steps } = run;
    const step = steps[index];
    this.index = index;
    part(root, ".status").textContent = `Step ${step.position} of ${steps[steps.length - 1].position}: ${step.label}`;
    for (const control of controls)
      part(root, `.${control}`).setAttribute("aria-disabled", `${this.target(control) === index}`);
    // The panes share their room, so each must have its size before any scrolls.
    part(root, ".pane:has(.moves)").hidden = run !== play?.run;
    if (run === play?.run) fillKeepingFocus(part(root, ".moves"), play.choices(index, () => this.resume(play)));
    this.diagrams.show(steps.slice(0, index + 1));
    const before = steps[index - 1]?.position === step.position - 1 ? steps[index - 1].values : undefined;
    part(root, ".pane:has(.state) h3").textContent = step.values ? "State" : "State before the error";
    showState(part(root, ".state"), run.variables, step.values ?? before ?? [], before);
    this.steps.show(index);
    this.source.show((index === 0 && step.values && run.place) || step.place || [this.firstFile(), 0, 0]);
  }

  /** A start may have no source of its own, and the file of the first action says more than a list of imports. */
  firstFile() {
    return (this.run.steps[1]?.place ?? this.play?.graph.nodes[0].moves[0]?.[2])?.[0] ?? 0;
  }
}
