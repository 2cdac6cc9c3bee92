// Starts an explorer for each model, and handles what belongs to the whole page: the keys, the width and the colours.

const explorers = [...document.querySelectorAll(".explorer")]
  .flatMap((root) => Explorer.of(/** @type {HTMLElement} */ (root)) ?? []);

/** The explorer that has the focus, unless it has been scrolled away, or else the one that fills most of the window. */
function explorerInSight() {
  const inSight = explorers.filter((explorer) => explorer.heightInSight() > 0);
  const focused = inSight.find((explorer) => explorer.root.contains(document.activeElement));
  if (focused && focused.heightInSight() > innerHeight / 3) return focused;
  if (explorers.length === 1) return explorers[0];
  return inSight.sort((a, b) => b.heightInSight() - a.heightInSight()).at(0);
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof Element) || target.closest("input, select")) return;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  /** @type {Record<string, Control | undefined>} */
  const keys = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
  if (target.closest(".steps")) Object.assign(keys, { ArrowUp: "back", ArrowDown: "next" });
  const control = keys[event.key];
  const explorer = explorerInSight();
  if (!control || !explorer) return;
  event.preventDefault();
  explorer.go(control);
});

// A phone changes the window's height as it scrolls, so only a new width counts.
let windowWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== windowWidth) explorers.forEach((explorer) => explorer.show(explorer.index));
  windowWidth = innerWidth;
});

const theme = part(document.body, "#theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const now = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = now === "dark" ? "light" : "dark";
});
