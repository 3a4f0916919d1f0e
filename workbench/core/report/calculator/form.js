// The form: a field for each finding that can move the answer, the most useful first.

const byId = (id) => document.getElementById(id);
const MOST_BUTTONS = 3;
const ROOM_FOR_BUTTONS = 12; // letters

/** An element. Text only ever enters the page here or by `textContent`, so a name cannot become markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A name that may wrap after an underscore, as column names have no spaces. */
const wrappable = (text) =>
  text
    .split(/([^_]*_)/)
    .filter(Boolean)
    .flatMap((piece) => [piece, element("wbr")]);

function textBox(finding, id) {
  // A phone's number pad has no minus sign.
  const inputMode = finding.span?.[0] >= 0 ? "decimal" : "text";
  const input = element("input", {
    id,
    inputMode,
    placeholder: "unknown",
    maxLength: 200,
    enterKeyHint: "next",
  });
  const unit = element("span", { id: `${id}-unit`, className: "unit" }, finding.unit);
  return { control: input, shown: [input, unit], value: () => input.value };
}

function buttons(finding, id) {
  const radios = ["", ...finding.labels].map((value) =>
    element("input", { type: "radio", name: id, value, defaultChecked: !value }),
  );
  radios[0].setAttribute("aria-label", "unknown");
  const labels = radios.map((radio) => element("label", {}, radio, element("span", {}, radio.value || "?")));
  const group = element("div", { id, className: "buttons" }, ...labels);
  group.setAttribute("role", "radiogroup");
  return { control: group, shown: [group], value: () => radios.find((radio) => radio.checked).value };
}

function list(finding, id) {
  const options = ["", ...finding.labels].map((value) => element("option", { value }, value || "? unknown"));
  const select = element("select", { id }, ...options);
  return { control: select, shown: [select], value: () => select.value };
}

function fieldOf(finding) {
  const id = `finding-${finding.column}`;
  const few = finding.labels.length <= MOST_BUTTONS && finding.labels.join("").length <= ROOM_FOR_BUTTONS;
  const { control, shown, value } = (finding.cuts || !finding.usable ? textBox : few ? buttons : list)(
    finding,
    id,
  );
  const title = element("label", { id: `${id}-title`, htmlFor: id }, ...wrappable(finding.title));
  if (finding.definition) title.append(element("small", { className: "hint" }, finding.definition));
  if (finding.population) title.title = `In training: ${finding.population}`;
  const note = element("p", { id: `${id}-note`, className: "note" });
  control.setAttribute("aria-labelledby", `${title.id} ${id}-unit`);
  control.setAttribute("aria-describedby", note.id);
  const row = element(
    "div",
    { className: "field" },
    title,
    element("div", { className: "editor" }, ...shown),
    note,
  );
  return { finding, row, control, note, value };
}

const FIELDS = model.asked.map((column) => fieldOf(model.findings[column]));

function mark({ row, control, note }, status, message = "") {
  row.dataset.status = status;
  control.setAttribute("aria-invalid", status === "error");
  note.textContent = message;
}

/** The form's values by name, and what is wrong with them. Each field is marked as it is read. */
function readForm() {
  const problems = [];
  for (const field of FIELDS) {
    try {
      const entry = readValue(field.finding, field.value());
      if (entry?.outOfRange) mark(field, "warning", outOfRange(entry).message);
      else mark(field, entry ? "set" : "", entry?.converted ? `Read as ${entry.shown}.` : "");
    } catch (error) {
      if (!(error instanceof WorkbenchError)) throw error;
      mark(field, "error", error.message);
      problems.push(error.message);
    }
  }
  return { values: Object.fromEntries(FIELDS.map((field) => [field.finding.name, field.value()])), problems };
}

/** Show what each derived finding was worked out to be. */
function markDerived({ influences }) {
  for (const { entry } of influences.filter((influence) => influence.entry.derived)) {
    const field = FIELDS.find(({ finding }) => finding === entry.finding);
    if (field) mark(field, "", `Worked out as ${entry.shown}.`);
  }
}

function showMatching() {
  const key = spellingKey(byId("find").value);
  for (const { finding, row } of FIELDS)
    row.hidden = !spellingKey(`${finding.title} ${finding.name}`).includes(key);
  byId("no-match").hidden = !key || FIELDS.some((field) => !field.row.hidden);
}

function goTo({ row, control }) {
  if (row.hidden) {
    byId("find").value = "";
    showMatching();
  }
  (control.querySelector("input:checked") ?? control).focus();
}

function buildForm() {
  byId("fields").append(...FIELDS.map((field) => field.row));
  byId("find").hidden = FIELDS.length <= 12;
  byId("find").addEventListener("input", showMatching);
  byId("unused").hidden = !model.unused.length;
  byId("unused").append(
    element("summary", {}, `Not used by this model (${grouped(model.unused.length)})`),
    element("p", {}, model.unused.map((column) => model.findings[column].title).join(", ")),
  );
  byId("form").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    const shown = FIELDS.filter((field) => !field.row.hidden);
    const next = shown[shown.findIndex((field) => field.row.contains(event.target)) + 1];
    if (next) goTo(next);
  });
}
