// A grid of marks, filled in by keyboard or by pasting. mark_grid.py describes `data`.
// Typing stays in the browser until it is saved, and the server checks every mark again.
// Names and titles only ever become text nodes and attributes.

// By sheet, then by cell: { was, text }. It outlasts reruns and visits to other pages. A copy in
// the tab's own storage, which holds ids and no names, outlasts a reload.
const drafts = (window.markGridDrafts ??= new Map());
const storageKey = (sheet) => `unsaved marks ${sheet}`;
const cursors = (window.markGridCursors ??= new Map());
const habits = (window.markGridHabits ??= { direction: "across", order: "listed" });
window.onbeforeunload = (event) => {
  if ([...drafts.values()].some((edits) => edits.size)) event.preventDefault();
};

const NUMBER = /^(\d+\.?\d*|\.\d+)$/;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const isSaveKey = ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey);

// The same for "Lee, Ann" as for "ann lee".
function nameKey(name) {
  const plain = name.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).sort().join(" ");
}

// Could typing one more digit still give a possible mark?
function mayContinue(text, column) {
  const [whole, decimals] = text.split(".");
  if (decimals !== undefined) return decimals.length < 2 && decimals !== "5";
  return Number(whole) > 0 && Number(whole) * 10 <= column.highest;
}

class Grid {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    const body = this.find("tbody");
    body.addEventListener("keydown", (event) => this.pressed(event));
    body.addEventListener("input", (event) => this.typed(event));
    body.addEventListener("paste", (event) => this.pasted(event));
    body.addEventListener("focusin", ({ target }) => cursors.set(this.data.sheet, target.cell.key));
    body.addEventListener("click", (event) => event.target.select?.());
    body.addEventListener("pointerdown", () => (this.justLeft = null));
    body.addEventListener("focusout", (event) => this.tidy(event.target.cell));
    this.find(".save").onclick = () => this.save();
    this.find(".save").onkeydown = (event) => this.pressedAfterLast(event);
    this.find(".discard").onclick = () => {
      if (!confirm(`Discard ${count(this.edits.size, "unsaved change")}?`)) return;
      this.edits.clear();
      this.refresh();
    };
    for (const name of Object.keys(habits)) {
      const choice = this.find(`.${name}`);
      choice.value = habits[name];
      choice.onchange = () => {
        habits[name] = choice.value;
        cursors.delete(this.data.sheet);
        this.build();
        this.refresh();
        this.start();
      };
    }
  }

  show(data, send) {
    const layout = JSON.stringify([data.sheet, data.students, data.columns]);
    const isNew = layout !== this.layout;
    Object.assign(this, { data, send, layout, absence: new RegExp(`^(a|${data.absence})$`, "i") });
    if (!drafts.has(data.sheet)) {
      drafts.set(data.sheet, new Map(JSON.parse(sessionStorage.getItem(storageKey(data.sheet)))));
    }
    this.edits = drafts.get(data.sheet);
    if (isNew) this.build();
    this.refresh();
    if (isNew) this.start();
  }

  // Drawing

  build() {
    const { students, columns } = this.data;
    const heads = columns.map(({ label, concepts, range }) =>
      element(
        "th",
        { scope: "col", title: `${label}\n${concepts}` },
        element("b", {}, label),
        element("span", {}, concepts),
        element("i", {}, range),
      ),
    );
    const [first, last] = ["Student", "Total"].map((text) => element("th", { scope: "col" }, text));
    this.find("thead").replaceChildren(element("tr", {}, first, ...heads, last));
    const sorted = students.toSorted((a, b) => a.places[habits.order] - b.places[habits.order]);
    this.rows = sorted.map((student, row) => ({
      student,
      total: element("td", { className: "total" }),
      cells: columns.map((column, at) => {
        const input = element("input", { inputMode: "decimal", autocomplete: "off", maxLength: 8 });
        input.ariaLabel = `${student.name}, ${column.label}`;
        return (input.cell = { key: `${student.id} ${column.id}`, row, at, column, input });
      }),
    }));
    this.cells = this.rows.flatMap((row) => row.cells);
    const lines = this.rows.map(({ student, cells, total }) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, student.name),
        ...cells.map((cell) => element("td", {}, cell.input)),
        total,
      ),
    );
    this.find("tbody").replaceChildren(...lines);
    this.justLeft = null;
  }

  // Shows what is saved now, under whatever has been typed and is not saved yet.
  refresh() {
    const keys = new Set(this.cells.map((cell) => cell.key));
    for (const key of this.edits.keys()) if (!keys.has(key)) this.edits.delete(key);
    for (const cell of this.cells) {
      if (this.edits.get(cell.key)?.text === this.saved(cell)) this.edits.delete(cell.key);
      const text = this.text(cell);
      if (this.normal(cell.input.value) !== text) cell.input.value = text;
      this.paint(cell);
    }
    this.rows.forEach((row) => this.add(row));
    this.report();
  }

  paint(cell) {
    const edit = this.edits.get(cell.key);
    const clash = edit && edit.was !== this.saved(cell);
    cell.input.className = clash ? "clash" : edit ? "changed" : "";
    cell.input.title = clash ? `Another window has saved ${this.saved(cell) || "no mark"}` : "";
    cell.input.ariaInvalid = String(this.impossible(cell));
  }

  add({ cells, total }) {
    const marked = cells.filter((cell) => NUMBER.test(this.text(cell)) && !this.impossible(cell));
    const sum = marked.reduce((sum, cell) => sum + Number(this.text(cell)), 0);
    total.textContent = marked.length ? Number(sum.toFixed(2)) : "";
  }

  report(note = "") {
    const wrong = this.cells.filter((cell) => this.impossible(cell));
    const status = this.find(".status");
    status.classList.toggle("problem", Boolean(note || wrong.length));
    if (wrong.length) {
      const [cell] = wrong;
      const more = wrong.length > 1 ? ` ${wrong.length - 1} more to correct.` : "";
      note += ` ${cell.input.ariaLabel}: “${this.text(cell)}” is not ${cell.column.range}.${more}`;
    }
    status.textContent = note || (this.edits.size ? count(this.edits.size, "unsaved change") : "");
    this.find(".save").disabled = this.find(".discard").disabled = !this.edits.size;
    this.store();
  }

  store() {
    const key = storageKey(this.data.sheet);
    if (this.edits.size) sessionStorage.setItem(key, JSON.stringify([...this.edits]));
    else sessionStorage.removeItem(key);
  }

  // The cells' values

  saved(cell) {
    return this.data.cells[cell.key] ?? "";
  }

  text(cell) {
    return this.edits.get(cell.key)?.text ?? this.saved(cell);
  }

  // As the server writes it, if it is a mark or an absence.
  normal(typed) {
    const text = typed.replace("½", ".5").normalize("NFKC").trim().replace(",", ".");
    if (NUMBER.test(text)) return String(Number(Number(text).toFixed(2)));
    return this.absence.test(text) ? this.data.absent : text;
  }

  impossible(cell) {
    const text = this.edits.get(cell.key)?.text;
    if (!text || text === this.data.absent) return false;
    const { lowest, highest } = cell.column;
    return !(NUMBER.test(text) && Number(text) >= lowest && Number(text) <= highest);
  }

  keep(cell, typed) {
    const [text, was] = [this.normal(typed), this.edits.get(cell.key)?.was ?? this.saved(cell)];
    if (text === this.saved(cell)) this.edits.delete(cell.key);
    else this.edits.set(cell.key, { was, text });
    this.paint(cell);
    this.add(this.rows[cell.row]);
  }

  put(cell, text) {
    this.keep(cell, text);
    this.tidy(cell);
  }

  tidy(cell) {
    if (cell) cell.input.value = this.text(cell);
  }

  // Moving

  start() {
    const last = this.cells.find((cell) => cell.key === cursors.get(this.data.sheet));
    this.focus(last ?? this.inOrder().find((cell) => !this.text(cell)) ?? this.cells[0]);
  }

  inOrder() {
    return habits.direction === "across" ? this.cells : this.cells.toSorted((a, b) => a.at - b.at);
  }

  focus(cell) {
    cell?.input.focus({ preventScroll: true });
    cell?.input.select();
    cell?.input.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // After the last cell comes the button, so that a stray key changes no mark.
  step(cell, by = 1) {
    const order = this.inOrder();
    const next = order.indexOf(cell) + by;
    if (next === order.length) this.find(".save").focus();
    this.focus(order[next] ?? (this.edits.size && by > 0 ? null : cell));
  }

  // The keyboard

  typed({ target: { cell, value }, inputType, isComposing }) {
    if (isComposing) return;
    const [left, inserted] = [this.justLeft, inputType.startsWith("insert")];
    this.justLeft = null;
    if (inserted && value.toLowerCase() === "a") return this.absent(cell);
    if (inserted && left && /^[.,]$/.test(value)) {
      this.tidy(cell);
      return this.reopen(left);
    }
    this.keep(cell, value);
    this.report();
    const text = value.replace(",", ".");
    if (inserted && NUMBER.test(text) && !mayContinue(text, cell.column)) {
      this.step(cell);
      this.justLeft = cell;
      this.alsoFilled = [];
    }
  }

  // A point straight after a whole mark belongs to that mark, although the cursor has moved on.
  reopen(cell) {
    this.focus(cell);
    cell.input.value = `${this.text(cell)}.`;
  }

  absent(cell) {
    const { cells } = this.rows[cell.row];
    const filled = cells.filter((other) => other === cell || !this.text(other));
    const wasEmpty = filled.filter((other) => other !== cell);
    for (const other of filled) this.put(other, this.data.absent);
    this.report();
    let last = cell;
    const isAbsent = (next) => next && this.text(next) === this.data.absent;
    while (habits.direction === "across" && isAbsent(cells[last.at + 1])) last = cells[last.at + 1];
    this.step(last);
    this.justLeft = cell;
    this.alsoFilled = wasEmpty;
  }

  pressed(event) {
    const { key, shiftKey, target } = event;
    const [cell, left] = [target.cell, this.justLeft];
    // Streamlit has one-letter shortcuts, and cannot see that this is a text box.
    event.stopPropagation();
    if (isSaveKey(event)) this.save();
    else if (key in ARROWS) {
      const [down, right] = ARROWS[key];
      this.focus(this.rows[cell.row + down]?.cells[cell.at + right] ?? cell);
    } else if (key === "Enter" || key === "Tab") {
      if (key === "Tab" && cell === this.inOrder().at(shiftKey ? 0 : -1) && !left) return;
      // Out of habit, people end a mark that has moved on already. That must skip no cell.
      if (shiftKey || !left) this.step(cell, shiftKey ? -1 : 1);
    } else if (key === " ") this.step(cell);
    else if (key === "Escape") {
      this.find(this.edits.size ? ".save" : ".direction").focus();
    } else if (key === "Backspace" && left) this.takeBack(left);
    else if (key === "Backspace" && !target.value) this.step(cell, -1);
    else return;
    this.justLeft = null;
    event.preventDefault();
  }

  // The last mark can still take a half, or be taken back, once the cursor is on the button.
  pressedAfterLast(event) {
    const left = this.justLeft;
    if (isSaveKey(event)) this.save();
    else if (left && /^[.,]$/.test(event.key)) this.reopen(left);
    else if (left && event.key === "Backspace") this.takeBack(left);
    else return;
    this.justLeft = null;
    event.preventDefault();
  }

  takeBack(cell) {
    for (const filled of [cell, ...this.alsoFilled]) this.put(filled, "");
    this.report();
    this.focus(cell);
  }

  // Pasting

  pasted(event) {
    event.preventDefault();
    this.justLeft = null;
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    const block = text.split(/\r?\n/).map((line) => line.split("\t").map((one) => one.trim()));
    const { cell } = event.target;
    const { placed, strangers } = this.byName(block) ?? this.byPosition(block, cell.row);
    const first = strangers && placed.some(([, marks]) => !this.fits(marks, cell.at)) ? 0 : cell.at;
    if (!placed.every(([row, marks]) => row && this.fits(marks, first))) {
      return this.report("Nothing was pasted: the block runs past the edge of the grid.");
    }
    for (const [row, marks] of placed) {
      marks.forEach((mark, at) => mark && this.put(row.cells[first + at], mark));
    }
    const leftOut = strangers?.join("; ");
    this.report(leftOut && `Not pasted, as no one student fits: ${leftOut}.`);
  }

  fits(marks, first) {
    return first + marks.findLastIndex(Boolean) < this.data.columns.length;
  }

  byPosition(block, first) {
    const isHeader = block[0].every((text) => this.data.columns.some((c) => c.label === text));
    const lines = block.slice(isHeader && !block[0].some((text) => NUMBER.test(text)) ? 1 : 0);
    return { placed: lines.map((marks, at) => [this.rows[first + at], marks]) };
  }

  // If the lines begin with a name, in one cell or two, they go to that student in any order.
  byName(block) {
    // In a class that is known by row numbers, a column of marks would pass for names.
    const named = this.rows.filter((row) => !/^\d{1,3}$/.test(row.student.name));
    const holders = Map.groupBy(named, (row) => nameKey(row.student.name));
    const [one, two] = [1, 2].map((width) => {
      const names = block.map((line) => line.slice(0, width).join(" ").trim());
      const keys = names.map(nameKey);
      const once = (key) => keys.indexOf(key) === keys.lastIndexOf(key);
      const only = (found) => found?.length === 1 && found[0];
      const rows = keys.map((key) => once(key) && only(holders.get(key)));
      const hasMarks = (line) => line.slice(width).some((text) => NUMBER.test(this.normal(text)));
      return {
        placed: block.flatMap((line, at) => (rows[at] ? [[rows[at], line.slice(width)]] : [])),
        strangers: names.filter((_, at) => !rows[at] && hasMarks(block[at])),
      };
    });
    const best = two.placed.length > one.placed.length ? two : one;
    return best.placed.length ? best : null;
  }

  save() {
    const wrong = this.cells.find((cell) => this.impossible(cell));
    if (wrong) {
      this.report("Not saved.");
      return this.focus(wrong);
    }
    const ids = (key) => key.split(" ").map(Number);
    const edits = [...this.edits].map(([key, edit]) => ({ cell: ids(key), ...edit }));
    if (edits.length) this.send("saved", edits);
  }
}

export default function ({ data, parentElement: root, setTriggerValue }) {
  (root.grid ??= new Grid(root)).show(data, setTriggerValue);
}
