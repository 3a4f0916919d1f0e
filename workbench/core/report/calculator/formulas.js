// Work out derived findings. A value is a number, a label or a truth, and NaN is a gap. A date counts days.

const DAY = 86400000; // milliseconds
const NUMERIC = {
  "+": (a, b = 0) => a + b,
  "-": (a, b) => (b === undefined ? -a : a - b),
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => (a % b) + (Math.sign(a % b) === -Math.sign(b) ? b : 0),
  "**": Math.pow,
  round: (x, digits = 0) => (Math.sign(x) * Math.floor(Math.abs(x) * 10 ** digits + 0.5)) / 10 ** digits,
  year: (days) => new Date(days * DAY).getUTCFullYear(),
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function daysSince1970(text) {
  if (!whole(rules.date).test(text)) return NaN;
  const time = Date.parse(`${text.replace(" ", "T")}${text.length > 10 ? "" : "T00:00"}Z`);
  return new Date(time).getUTCDate() === Number(text.slice(8, 10)) ? time / DAY : NaN; // not the 31st of February
}

function quantity(value) {
  if (typeof value !== "string") return Number(value);
  const word = spellingKey(value)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return (
    parseNumber(value) ?? (rules.yes.includes(word) ? 1 : rules.no.includes(word) ? 0 : daysSince1970(value))
  );
}

const truth = (value) => [false, true][quantity(value)] ?? NaN;
const negated = (value) => (Number.isNaN(value) ? NaN : !value);

/** Whether a value equals any of some others. It is a gap only if no comparison can be made. */
function among(ours, others) {
  const equal = (theirs) => {
    if (typeof ours === "string" && typeof theirs === "string")
      return spellingKey(ours) === spellingKey(theirs);
    if (typeof ours === "string" && Number.isFinite(theirs) && Number.isNaN(quantity(ours))) return false;
    return Number.isNaN(quantity(ours) + quantity(theirs)) ? NaN : quantity(ours) === quantity(theirs);
  };
  const found = others.map(equal);
  return found.includes(true) || (found.includes(false) ? false : NaN);
}

/** The value of a parsed expression. `values` holds those of the findings, by column. */
function evaluate([op, ...args], values) {
  if (op === "constant") return args[0];
  if (op === "column") return values[args[0]] ?? NaN;
  const given = args.map((arg) => evaluate(arg, values));
  if (op === "missing") return Number.isNaN(given[0]);
  if (op === "not") return negated(truth(given[0]));
  if (op === "if") return Number.isNaN(truth(given[0])) ? NaN : given[truth(given[0]) ? 1 : 2];
  if (op === "in" || op === "==") return among(given[0], given.slice(1));
  if (op === "!=") return negated(among(given[0], given.slice(1)));
  if (op === "and" || op === "or") {
    const truths = given.map(truth),
      decisive = op === "or";
    return truths.includes(decisive) ? decisive : truths.includes(NaN) ? NaN : !decisive;
  }
  const numbers = given.map(quantity);
  const result = (NUMERIC[op] ?? Math[op])(...numbers);
  return numbers.includes(NaN) || !Number.isFinite(Number(result)) ? NaN : result;
}

/** The entries with the derived findings that follow from them. One that was given outright stands. */
function withDerived(entries) {
  const known = new Map(entries.map((entry) => [entry.finding.column, entry]));
  const values = [],
    spent = new Set(),
    derived = new Set();
  for (const { finding, likelihoods, number, value } of entries) {
    if (!likelihoods) values[finding.column] = finding.cuts ? number : value;
  }
  for (const { column, inputs, tree } of model.derived) {
    const finding = model.findings[column];
    if (values[column] !== undefined || inputs.every((input) => values[input] === undefined)) continue;
    let value = evaluate(tree, values);
    if (Number.isNaN(value)) continue;
    if (finding.cuts) value = quantity(value);
    else if (typeof value === "boolean" && stateOf(finding, "1") === null) value = value ? "yes" : "no";
    values[column] = value;
    if (known.has(column)) continue;
    const text = typeof value === "string" ? value : numberText(Number(value));
    const pooled = finding.usable && !finding.cuts && stateOf(finding, text) === null;
    const entry = readValue(finding, finding.cuts ? value : pooled ? finding.pool : text);
    if (!entry) continue;
    const origin = inputs
      .filter((input) => known.has(input))
      .map((input) => `${model.findings[input].title} ${known.get(input).value}`);
    const short = finding.cuts ? numberText(Number(value.toPrecision(4))) : entry.value;
    const result = `${short} ${finding.unit}`.trim();
    const shown = `${result} (from ${origin.join(", ")})`;
    known.set(column, { ...entry, ...entryOf(finding, entry.state, short, { shown }), derived: true });
    derived.add(column);
    inputs.forEach((input) => spent.add(input));
  }
  // An input that no network holds has done its work, and is named in its finding's origin.
  const stays = (column) =>
    derived.has(column) ||
    !spent.has(column) ||
    model.members.some((member) => member.views[column].node !== null);
  return model.findings.flatMap(({ column }) =>
    known.has(column) && stays(column) ? [known.get(column)] : [],
  );
}
