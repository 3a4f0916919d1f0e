// From what was typed to entries. A typo is an error, never a gap or another value.

function spellingKey(text) {
  const narrow = text.replace(/[\uff01-\uffee]+/g, (run) => run.normalize("NFKC")).normalize("NFC");
  const plain = narrow.replace(/[’‘]/g, "'").replace(/[\u200b\ufeff]/g, "");
  return plain
    .toLowerCase()
    .trim()
    .replace(/\s+/g, " ")
    .replace(/(\p{L})[.,;]$/u, "$1");
}

/** The one item that fits exactly or, where that is clear, by spelling or by value. */
function match(text, items, spellings) {
  const key = (each) => parseNumber(each) ?? spellingKey(each);
  const exact = items.find((item) => spellings(item)[0] === text);
  const close = items.filter((item) => spellings(item).some((each) => key(each) === key(text)));
  return exact ? [exact] : close;
}

function findingNamed(name) {
  const open = model.findings.filter((finding) => !finding.auxiliary);
  const fits = match(name, open, (finding) => [finding.name, finding.title]);
  if (fits.length === 1) return fits[0];
  if (model.findings.some((finding) => finding.name === name))
    throw new WorkbenchError(`${name} is a hidden node, which takes no finding.`);
  const names = listed(
    open.map((finding) => finding.name),
    80,
  );
  throw new WorkbenchError(`The model has no finding '${name}'. Its findings are ${names}.`);
}

function entryOf(finding, state, value, more = {}) {
  const shown = more.shown ?? (finding.cuts ? `${value} ${finding.unit}`.trim() : value);
  return { finding, state, value, shown, phrase: `${finding.title} = ${shown}`, ...more };
}

/** A value as an entry, or null if it means "unknown". */
function readValue(finding, value) {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  const options = optionsOf(finding, value);
  if (options) return uncertainEntry(finding, options);
  const text = String(value).trim();
  if (!text || finding.gapWords.includes(spellingKey(text))) return null;
  return finding.cuts ? readNumber(finding, text) : readLabel(finding, text);
}

/** The values, each with its likelihood, in a list, an object, or a text such as `a or b` and `a:4 or b:1`. */
function optionsOf(finding, value) {
  if (typeof value === "object")
    return Array.isArray(value) ? value.map((each) => [String(each), 1]) : Object.entries(value);
  const parts = String(value)
    .split(new RegExp(rules.or))
    .map((part) => part.trim());
  if (parts.length < 2 || !finding.usable || stateOf(finding, value.trim()) !== null) return null;
  return parts.map((part) => {
    const [, text, weight] = (stateOf(finding, part) === null && /^(.*):(.*?)%?$/.exec(part)) || [
      part,
      part,
      "1",
    ];
    return [text.trim(), parseNumber(weight)];
  });
}

function uncertainEntry(finding, options) {
  const { title } = finding;
  const states = options.map(([text, weight]) => {
    if (!(Number.isFinite(weight) && weight >= 0))
      throw new WorkbenchError(`${title}: the likelihood of '${text}' must be a number from 0 up.`);
    const entry = readValue(finding, text);
    if (!entry || entry.likelihoods || entry.bound)
      throw new WorkbenchError(`${title}: '${text}' cannot be one of several values.`);
    return entry.state;
  });
  const possible = options.filter(([, weight]) => weight);
  if (!possible.length) throw new WorkbenchError(`${title} needs at least one value that is possible.`);
  if (options.length === 1) return readValue(finding, options[0][0]);
  const even = possible.every(([, weight]) => weight === possible[0][1]);
  const text = possible.map(([each, weight]) => (even ? each : `${each}:${numberText(weight)}`)).join(" or ");
  const likelihoods = range(finding.size).map((state) => {
    const weights = options.filter((_, place) => states[place] === state).map(([, weight]) => weight);
    return sum(weights) / (weights.length || 1);
  });
  const only = likelihoods.filter(Boolean).length === 1;
  return only
    ? entryOf(finding, likelihoods.findIndex(Boolean), text)
    : entryOf(finding, null, text, { likelihoods });
}

function readNumber(finding, text) {
  if (rules.unknownNumber.includes(spellingKey(text))) return null;
  const named = parseNumber(text) === null ? stateOf(finding, text) : null;
  if (named !== null) return entryOf(finding, named, finding.labels[named]);
  const read = readMeasurement(finding, text);
  return read && entryOf(finding, read.state, read.value, read);
}

/** The state that a label, or a label that was merged into it, stands for. */
function stateOf(finding, text) {
  const spellings = [...finding.labels.map((label, state) => [label, state]), ...finding.aliases];
  const states = new Set(match(text, spellings, ([spelling]) => [spelling]).map(([, state]) => state));
  return states.size === 1 ? [...states][0] : null;
}

function readLabel(finding, text) {
  const state = stateOf(finding, text);
  if (state !== null) return entryOf(finding, state, finding.labels[state]);
  if (rules.unknownLabel.includes(spellingKey(text))) return null;
  if (finding.unit === rules.dateUnit && model.derived.length && Number.isNaN(daysSince1970(text))) {
    throw new WorkbenchError(`${finding.title} takes a date such as 2024-03-25, not '${text}'.`);
  }
  if (!finding.usable) return entryOf(finding, 0, text);
  const allowed = listed(
    finding.labels.map((label) => `'${label}'`),
    70,
  );
  throw new WorkbenchError(`${finding.title} cannot be '${text}'. Its values are ${allowed}.`);
}

const nameKey = (name) => name.toLowerCase().replace(/[\s_]|[-.](?=[\p{L}_])/gu, "");

/** A name and value as those of findings: `bp` with `120/80`, or `symptoms` with `cough; fever`, gives several. */
function splitFinding([name, value]) {
  const text = Array.isArray(value) ? value.join(";") || "none" : String(value ?? "");
  const pair = parsePair(text);
  const named = (each) => nameKey(each) === nameKey(name);
  const bySide =
    pair && model.wholes.find(({ parts }) => parts.some((part) => !part.choice && named(part.name)));
  const isOwn = model.findings.some((finding) => finding.name === name);
  const { parts } = bySide || (!isOwn && model.wholes.find((each) => named(each.name))) || {};
  if (!parts) return [[name, value]];
  if (spellingKey(text) !== "none" && ["", ...rules.unknownNumber].includes(spellingKey(text))) return [];
  if (!parts[0].choice) {
    if (!pair) throw new WorkbenchError(`${name} cannot be '${text}'. It takes two numbers, as in 120/80.`);
    return parts.map((part) => [part.name, pair[part.place]]);
  }
  const keys = parts.map((part) => spellingKey(part.choice));
  const marks = [...rules.separators].filter((mark) => !keys.some((key) => key.includes(mark)));
  const pieces = marks.reduce((some, mark) => some.flatMap((piece) => piece.split(mark)), [text]);
  const strange = pieces.find((piece) => !["", ...keys, ...rules.noChoice].includes(spellingKey(piece)));
  const choices = listed(
    parts.map((part) => `'${part.choice}'`),
    70,
  );
  if (strange) throw new WorkbenchError(`${name} cannot be '${strange.trim()}'. Its choices are ${choices}.`);
  return parts.map((part, place) => [
    part.name,
    rules.ticks[Number(pieces.map(spellingKey).includes(keys[place]))],
  ]);
}

/** The known findings, in the model's order. */
function readFindings(values) {
  const entries = new Map();
  for (const [name, value] of Object.entries(values).flatMap(splitFinding)) {
    const finding = findingNamed(name);
    if (entries.has(finding)) throw new WorkbenchError(`The finding ${finding.name} is given twice.`);
    entries.set(finding, readValue(finding, value));
  }
  const given = model.findings.map((finding) => entries.get(finding)).filter(Boolean);
  return model.derived.length ? withDerived(given) : given;
}
