// Makes, finds and scrolls to elements. Text from a model only ever becomes text nodes.
"use strict";

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {Node | string} content @param {() => void} action */
function button(content, action, className = "") {
  const made = element("button", className, content);
  made.setAttribute("type", "button");
  made.addEventListener("click", action);
  return made;
}

/**
 * Finds a part that the page always has.
 * @param {Element} parent @param {string} selector
 */
function part(parent, selector) {
  const found = parent.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Unlike `replaceChildren`, this takes a list of any length.
 * @param {Element} box @param {(Node | string)[]} items
 */
function fill(box, items) {
  box.replaceChildren();
  for (const item of items) box.append(item);
}

/**
 * Marks these items of the box as current, and no others.
 * @param {Element} box @param {Element[]} items
 */
function markCurrent(box, items) {
  box.querySelectorAll("[aria-current]").forEach((item) => item.removeAttribute("aria-current"));
  for (const item of items) item.setAttribute("aria-current", "true");
}

/**
 * Brings an item into its box, and scrolls nothing else.
 * @param {Element} box @param {Element} item
 * @param {{covered?: number, margin?: number}} options The height that a header hides, and the share of the box on each
 *     side that does not count as in sight.
 */
function reveal(box, item, { covered = 0, margin = 0 } = {}) {
  const outer = box.getBoundingClientRect();
  const inner = item.getBoundingClientRect();
  /** @param {number} start @param {number} size @param {number} room */
  const shift = (start, size, room) =>
    start >= margin * room && start + size <= (1 - margin) * room ? 0 : start - Math.max(0, room - size) / 2;
  box.scrollTop += shift(inner.top - outer.top - box.clientTop - covered, inner.height, box.clientHeight - covered);
  box.scrollLeft += shift(inner.left - outer.left - box.clientLeft, inner.width, box.clientWidth);
}

/**
 * Replaces the buttons of a box. The one that had the focus is then gone, and a keyboard must not lose its place.
 * @param {HTMLElement} box @param {(Node | string)[]} items
 */
function fillKeepingFocus(box, items) {
  const focused = box.contains(document.activeElement) ? document.activeElement?.textContent : undefined;
  fill(box, items);
  if (focused === undefined) return;
  const buttons = [...box.querySelectorAll("button")];
  const heir = buttons.find((one) => one.textContent === focused) ?? buttons[0] ?? box;
  heir.focus({ preventScroll: true });
  reveal(box, heir);
}
