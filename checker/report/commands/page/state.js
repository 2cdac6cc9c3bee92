// The table of variables, with what the last step changed.

/**
 * A value with the parts that differ from the one before marked, or all of it where their shapes differ.
 * @param {string} value @param {string} before
 */
function markChanges(value, before) {
  const [now, then] = [value, before].map((text) => text.split(/([\s,()[\]{}]+)/));
  if (now.length !== then.length) return [element("mark", "", value)];
  return now.map((piece, i) => (piece === then[i] ? piece : element("mark", "", piece)));
}

/** @param {HTMLElement} box @param {string[]} variables @param {string[]} values @param {string[]} [before] */
function showState(box, variables, values, before) {
  const table = part(box, "table");
  const rows = values.map((value, i) => {
    const old = before?.[i] ?? value;
    const cell = element("td", "");
    fill(cell, old === value ? [value] : [...markChanges(value, old), " ", element("del", "", old)]);
    return element("tr", old === value ? "" : "changed", element("th", "", variables[i]), cell);
  });
  fill(table, rows);
  // Changes may lie further apart than the box is high. They then move to the top.
  const changed = rows.filter((row) => row.className === "changed");
  if (changed.length === 0) return;
  const last = changed[changed.length - 1];
  if (last.offsetTop + last.offsetHeight - changed[0].offsetTop > box.clientHeight)
    fill(table, [...changed, ...rows.filter((row) => row.className !== "changed")]);
  reveal(box, last);
  reveal(box, changed[0]);
}
