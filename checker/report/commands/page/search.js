// Finds states by their values, and lists them to be picked.

class StateSearch {
  /** @param {HTMLElement} figure @param {Graph[]} graphs @param {(graph: Graph, node: number) => void} choose */
  constructor(figure, graphs, choose) {
    this.graphs = graphs;
    this.choose = choose;
    this.input = /** @type {HTMLInputElement} */ (part(figure, "input"));
    this.list = part(figure, ".found");
    this.input.hidden = graphs.length === 0;
    this.input.addEventListener("input", () => this.update());
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.list.querySelector("button")?.click();
    });
    figure.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  close() {
    if (this.list.contains(document.activeElement)) this.input.focus({ preventScroll: true });
    this.input.value = "";
    this.list.hidden = true;
    this.list.replaceChildren();
  }

  update() {
    const most = 50;
    const query = this.input.value;
    if (query === "") return this.close();
    const found = this.graphs.flatMap((graph) => graph.search(query).map((node) => ({ graph, node })));
    const buttons = found.slice(0, most).map(({ graph, node }) => button(graph.fields(node).join(", "), () => {
      this.close();
      this.choose(graph, node);
    }));
    const count = `${found.length} found${found.length > most ? `; the first ${most}:` : ""}`;
    const note = found.length === 0 ? "No state has that." : count;
    this.list.replaceChildren(element("p", "quiet", note), ...buttons);
    this.list.hidden = false;
  }
}
