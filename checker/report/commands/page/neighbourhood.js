// The current node between those that lead to it and those that it leads to. It is laid out as text, in rows, so a
// label never covers another however large the graph is.

/**
 * The labels of the edges to or from each neighbour.
 * @param {[neighbour: number, label: string][]} edges
 */
function labelsByNeighbour(edges) {
  /** @type {Map<number, string[]>} */
  const labels = new Map();
  for (const [neighbour, label] of edges) labels.set(neighbour, [...(labels.get(neighbour) ?? []), label]);
  return labels;
}

/** @param {string[]} labels */
function edgeLabel(labels) {
  const most = 12;
  const more = labels.length > most ? ` and ${labels.length - most} more` : "";
  return labels.slice(0, most).join(", ") + more;
}

class Neighbourhood {
  /** @param {HTMLElement} box @param {Graph} graph @param {(node: number) => void} choose */
  constructor(box, graph, choose) {
    this.box = box;
    this.graph = graph;
    this.choose = choose;
  }

  /** @param {number} node */
  classesOf(node) {
    const { initial, error } = this.graph.nodes[node];
    return `box${initial ? " initial" : ""}${error ? " failed" : ""}`;
  }

  /**
   * One side. A neighbour shows only how it differs from the current node.
   * @param {string} side @param {string} title @param {Map<number, string[]>} edges @param {number} current
   * @param {number | null} [taken] The neighbour from which the run came.
   */
  side(side, title, edges, current, taken) {
    const list = element("ul", "");
    for (const [node, labels] of edges) {
      if (node === current) continue;
      const box = button(this.graph.fields(node, current).join("\n"), () => this.choose(node), this.classesOf(node));
      const row = element("li", node === taken ? "taken" : "", element("span", "label", edgeLabel(labels)), box);
      list[node === taken ? "prepend" : "append"](row);
    }
    return element("div", side, element("h3", "", list.children.length > 0 ? title : `${title} no other`), list);
  }

  /** @param {Step[]} steps The run up to the current step. */
  show(steps) {
    const { node, position } = steps[steps.length - 1];
    if (node === null) return fillKeepingFocus(this.box, [element("p", "quiet", "This state is not in the diagram.")]);
    const out = labelsByNeighbour(this.graph.nodes[node].moves.map(([label, to]) => [to, label]));
    const into = labelsByNeighbour(this.graph.arrivals[node].map(({ from, move }) => [from, move[0]]));
    const loops = out.get(node);
    const text = element("div", "", element("div", "values", this.graph.fields(node).join("\n")));
    if (loops) text.append(element("div", "label", `↻ ${edgeLabel(loops)}`));
    const middle = element("div", "middle", element("h3", "", "Now"),
                           element("div", `${this.classesOf(node)} here`, text));
    const previous = steps.at(-2);
    const taken = previous?.position === position - 1 ? previous.node : null;
    fillKeepingFocus(this.box, [middle, this.side("out", "Leads to", out, node),
                                this.side("in", "Reached from", into, node, taken)]);
    this.box.scrollTo(0, 0);
  }
}
