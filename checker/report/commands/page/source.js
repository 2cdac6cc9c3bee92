// The model's files. Any of them can be opened, and a call leads to its function.

class SourcePane {
  /** @param {HTMLElement} pane @param {ModelData} data */
  constructor(pane, { sources, functions }) {
    this.sources = sources;
    this.box = part(pane, ".source");
    this.chooser = /** @type {HTMLSelectElement} */ (part(pane, ".path"));
    this.chooser.append(...sources.map(({ path }) => new Option(path)));
    this.chooser.addEventListener("change", () => this.show([this.chooser.selectedIndex, 0, 0]));
    this.file = -1;
    /** @type {Map<string, Place[]>} A copy of a file has its own name before that of each function. */
    this.definitions = new Map();
    for (const { name, place } of functions) {
      const own = name.slice(name.lastIndexOf(".") + 1);
      const known = this.definitions.get(own) ?? [];
      if (!known.some(([file, line]) => file === place[0] && line === place[1]))
        this.definitions.set(own, [...known, place]);
    }
  }

  /**
   * A line, in which each call of a name that only one function has is a link.
   * @param {string} text @param {number} number
   */
  line(text, number) {
    const line = element("div", "");
    line.dataset.line = `${number}`;
    fill(line, text.split(/(?<![\p{L}\p{N}_])([\p{L}_][\p{L}\p{N}_]*)(?=\()/u).map((piece, i) => {
      const places = i % 2 === 1 ? this.definitions.get(piece) : undefined;
      if (places?.length !== 1 || (places[0][0] === this.file && places[0][1] === number)) return piece;
      return button(piece, () => {
        this.show(places[0]);
        this.box.focus({ preventScroll: true });
      }, "call");
    }));
    return line;
  }

  /**
   * A place with no lines only opens its file.
   * @param {Place} place
   */
  show([file, first, last]) {
    const source = this.sources[file];
    if (!source) return;
    if (this.file !== file) {
      this.file = this.chooser.selectedIndex = file;
      fill(this.box, source.text.split("\n").map((text, i) => this.line(text, i + 1)));
      this.box.scrollTop = 0;
    }
    const lines = /** @type {HTMLElement[]} */ (first > 0 ? [...this.box.children].slice(first - 1, last) : []);
    markCurrent(this.box, lines);
    if (lines.length > 0) this.box.scrollTop = lines[0].offsetTop - 24;
  }
}
