// Playing by hand: a run that grows as its reader picks actions or states.

class Play {
  /** @param {Graph} graph The machine or, where that is too large, its view. */
  constructor(graph) {
    this.graph = graph;
    /** @type {number[]} The node of the graph after each step. */
    this.path = [];
    const { isView, variables } = graph.data;
    /** @type {Run} */
    this.run = {
      name: isView ? "Walk the view" : "Play by hand",
      message: isView ? "Each step is one that some state of the group can take, so the machine may have no such run."
                      : "Pick any action that is enabled, or any state in the diagram.",
      variables,
      steps: [],
    };
    this.startAt(graph.starts[0]);
  }

  /** @param {number} start */
  startAt(start) {
    this.take(-1, ["start", start, null]);
  }

  /**
   * Replaces all that follows a step.
   * @param {number} after @param {Move} move
   */
  take(after, [label, to, place]) {
    const target = this.graph.nodes[to];
    const effects = this.graph.fields(to, this.path[after]).join(", ") || "(no change)";
    const { node, values } = target;
    const step = { position: after + 1, label, effects, place: target.place ?? place, node, values };
    this.run.steps.splice(after + 1, Infinity, step);
    this.path.splice(after + 1, Infinity, to);
  }

  /**
   * Goes to a node that is wanted: on from a step if one move is enough, and else by a shortest run.
   * @param {(index: number) => boolean} isWanted @param {number} [from]
   */
  reach(isWanted, from) {
    if (from !== undefined) {
      if (isWanted(this.path[from])) {
        this.run.steps.length = this.path.length = from + 1;
        return;
      }
      const move = this.graph.nodes[this.path[from]].moves.find(([, to]) => isWanted(to));
      if (move) return this.take(from, move);
    }
    const found = this.graph.pathTo(isWanted);
    if (!found) return;
    this.startAt(found.start);
    found.moves.forEach((next, index) => this.take(index, next));
  }

  /**
   * A button for each thing that can follow a step.
   * @param {number} index @param {() => void} changed
   */
  choices(index, changed) {
    const { graph } = this;
    const from = this.path[index];
    const { moves, error } = graph.nodes[from];
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const [label] of moves) counts.set(label, (counts.get(label) ?? 0) + 1);
    /** @param {string} text @param {() => void} action */
    const choice = (text, action) => button(text, () => (action(), changed()));
    const buttons = moves.map((move) => {
      const effects = counts.get(move[0]) === 1 ? "" : `: ${graph.fields(move[1], from).join(", ") || "(no change)"}`;
      return choice(move[0] + effects, () => this.take(index, move));
    });
    for (const start of index === 0 && graph.starts.length > 1 ? graph.starts : [])
      buttons.push(choice(`start with ${graph.fields(start).join(", ")}`, () => this.startAt(start)));
    if (buttons.length > 0) return buttons;
    if (error) return ["The run has ended at an error."];
    if (graph.data.isPartial) return ["No step from here is known: a limit ended the search."];
    return [`No action is enabled here${graph.data.hasAssumptions ? " within the model's assumptions" : ""}.`];
  }
}
