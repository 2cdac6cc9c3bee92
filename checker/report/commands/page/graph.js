// Questions about a machine or its view: what a node says, what leads to it, and which nodes fit a search.

class Graph {
  /** @param {GraphData} data */
  constructor(data) {
    this.data = data;
    this.nodes = data.nodes;
    this.starts = this.nodes.flatMap((node, index) => (node.initial ? [index] : []));
    /** @type {{from: number, move: Move}[][]} */
    this.arrivals = this.nodes.map(() => []);
    this.nodes.forEach((node, from) => node.moves.forEach((move) => this.arrivals[move[1]].push({ from, move })));
  }

  /**
   * "name = value" for each variable of a node, or only for those in which it differs from another.
   * @param {number} index @param {number} [other]
   */
  fields(index, other) {
    const { values, error } = this.nodes[index];
    if (!values) return [error ?? ""];
    const others = other === undefined ? undefined : this.nodes[other].values;
    return values.flatMap((value, i) => (value === others?.[i] ? [] : [`${this.data.variables[i]} = ${value}`]));
  }

  /**
   * A shortest path from a start to a node that is wanted.
   * @param {(index: number) => boolean} isWanted @returns {{start: number, moves: Move[]} | undefined}
   */
  pathTo(isWanted) {
    /** @type {Map<number, {from: number, move: Move} | null>} */
    const reached = new Map(this.starts.map((start) => [start, null]));
    // A map's iterator also visits what is added on the way, so the map is the queue of a breadth-first search.
    for (const from of reached.keys()) {
      if (isWanted(from)) {
        const moves = [];
        let start = from;
        for (let edge; (edge = reached.get(start)); start = edge.from) moves.push(edge.move);
        return { start, moves: moves.reverse() };
      }
      for (const move of this.nodes[from].moves) {
        if (!reached.has(move[1])) reached.set(move[1], { from, move });
      }
    }
    return undefined;
  }

  /**
   * The nodes whose text has each part of a query such as "mode = Cooking, open". Those that have more of the parts as
   * whole fields come first, so that "n = 1" finds that state before "n = 10".
   * @param {string} query
   */
  search(query) {
    /** @param {string} text */
    const plain = (text) => text.replace(/\s/g, "").toLowerCase();
    const terms = plain(query).split(/,(?![^[({]*[\])}])/).filter((term) => term !== "");
    const found = this.nodes.flatMap((_, index) => {
      const fields = this.fields(index).map(plain);
      const fits = terms.every((term) => fields.some((field) => field.includes(term)));
      return fits ? [{ index, exact: terms.filter((term) => fields.includes(term)).length }] : [];
    });
    return found.sort((a, b) => b.exact - a.exact).map(({ index }) => index);
  }
}
