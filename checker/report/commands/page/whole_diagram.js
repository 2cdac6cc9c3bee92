// The diagram that Graphviz laid out: marks the run in it, and lets it be zoomed, dragged and clicked.

class WholeDiagram {
  /** @param {HTMLElement} box @param {string} prefix @param {Graph} graph @param {(node: number) => void} choose */
  constructor(box, prefix, graph, choose) {
    this.box = box;
    this.prefix = prefix;
    this.graph = graph;
    this.svg = /** @type {SVGSVGElement} */ (box.querySelector("svg"));
    this.natural = { width: this.svg.width.baseVal.value, height: this.svg.height.baseVal.value };
    /** It is 0 until the box is first in sight, and so has a size. */
    this.scale = 0;
    this.wantedScale = 0;
    this.animation = 0;
    /** A diagram with many edges has no room for their labels. */
    this.isCrowded = box.querySelector(".edge") !== null && box.querySelector(".edge text") === null;
    box.classList.toggle("crowded", this.isCrowded);
    box.querySelectorAll("title").forEach((title) => title.remove());
    this.raiseLabels();
    this.listen(choose);
  }

  /** Graphviz draws each label with its edge, so later edges would strike it through. */
  raiseLabels() {
    for (const edge of this.box.querySelectorAll(".edge:has(text)")) {
      const label = /** @type {Element} */ (edge.cloneNode());
      label.id += "_label";
      label.append(...edge.querySelectorAll("text"));
      edge.parentNode?.append(label);
    }
  }

  /** @param {(node: number) => void} choose */
  listen(choose) {
    const { box } = this;
    let dragged = 0;
    box.addEventListener("pointerdown", () => (dragged = 0));
    box.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse" || event.buttons !== 1) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      box.scrollBy(-event.movementX, -event.movementY);
    });
    box.addEventListener("click", ({ target }) => {
      const node = target instanceof Element ? target.closest(".node") : null;
      if (node && dragged < 5) choose(Number(node.id.slice(`${this.prefix}n`.length)));
    });
    box.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      cancelAnimationFrame(this.animation);
      this.wantedScale = this.limited(this.scale * Math.exp(-event.deltaY / 400));
      this.resize(this.wantedScale, this.anchorAt(event.clientX, event.clientY));
    }, { passive: false });
  }

  /** Whether most of it fits into the box of a laptop's window, at a size that can be read. */
  isSmall() {
    return !this.isCrowded && this.natural.width <= 1200 && this.natural.height <= 700;
  }

  scaleToFit() {
    const { clientWidth, clientHeight } = this.box;
    return Math.min(1.1, (clientWidth - 16) / this.natural.width, (clientHeight - 16) / this.natural.height);
  }

  /** @param {number} scale */
  limited(scale) {
    return Math.min(3, Math.max(this.scaleToFit(), scale));
  }

  /**
   * A point of the screen, and how far across and down the diagram it is.
   * @param {number} x @param {number} y
   */
  anchorAt(x, y) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    return { x, y, across: (x - left) / width, down: (y - top) / height };
  }

  /** The current node if that is in sight, or else the middle of the box. */
  anchor() {
    const outer = this.box.getBoundingClientRect();
    const inner = this.box.querySelector(".node.here")?.getBoundingClientRect();
    const isInSight = inner && inner.right > outer.left && inner.left < outer.right && inner.bottom > outer.top &&
                      inner.top < outer.bottom;
    const { left, top, width, height } = isInSight ? inner : outer;
    return this.anchorAt(left + width / 2, top + height / 2);
  }

  /** @param {number} scale @param {ReturnType<WholeDiagram["anchorAt"]>} [anchor] The point that stays where it is. */
  resize(scale, anchor) {
    this.scale = scale;
    this.svg.style.width = `${this.natural.width * scale}px`;
    this.svg.style.height = `${this.natural.height * scale}px`;
    if (!anchor) return;
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    this.box.scrollBy(left + anchor.across * width - anchor.x, top + anchor.down * height - anchor.y);
  }

  /**
   * A factor of 0 fits the whole diagram into the box.
   * @param {number} factor
   */
  zoom(factor) {
    const duration = matchMedia("(prefers-reduced-motion)").matches ? 1 : 160;
    const [from, to] = [this.scale, this.limited(this.wantedScale * factor)];
    const anchor = this.anchor();
    const began = performance.now();
    this.wantedScale = to;
    const frame = () => {
      const done = Math.min(1, (performance.now() - began) / duration);
      this.resize(from * (to / from) ** done, anchor);
      if (done < 1) this.animation = requestAnimationFrame(frame);
    };
    cancelAnimationFrame(this.animation);
    frame();
  }

  /** @param {string} id @param {string[]} classes */
  mark(id, ...classes) {
    for (const suffix of ["", "_label"]) document.getElementById(this.prefix + id + suffix)?.classList.add(...classes);
  }

  /** @param {Step[]} steps The run up to the current step. */
  show(steps) {
    const smallestReadable = 0.8;
    if (this.scale === 0) this.resize((this.wantedScale = Math.max(smallestReadable, this.scaleToFit())));
    this.box.querySelectorAll(".visited, .near").forEach((shape) => shape.classList.remove("visited", "here", "near"));
    steps.forEach(({ node, position }, i) => {
      const classes = i + 1 === steps.length ? ["visited", "here"] : ["visited"];
      this.mark(`n${node}`, ...classes);
      if (steps[i - 1]?.position === position - 1) this.mark(`e${steps[i - 1].node}_${node}`, ...classes);
    });
    const { node } = steps[steps.length - 1];
    if (node === null) return;
    for (const [, to] of this.graph.nodes[node].moves)
      [`n${to}`, `e${node}_${to}`].forEach((id) => this.mark(id, "near"));
    for (const { from } of this.graph.arrivals[node])
      [`n${from}`, `e${from}_${node}`].forEach((id) => this.mark(id, "near"));
    const here = this.box.querySelector(".node.here");
    // Its neighbours should be in sight too, so it keeps away from the edges of the box.
    if (here) reveal(this.box, here, { margin: 0.2 });
  }
}
