// From what was typed to entries. A typo is an error, never a gap or another value.

const NUMBER = new RegExp(`^(?:${rules.number})$`);
const THOUSANDS = new RegExp(`^(?:${rules.thousands})$`);

function spellingKey(text) {
  const narrow = text.replace(/[\uff01-\uffee]+/g, (run) => run.normalize("NFKC")).normalize("NFC");
  const plain = narrow.replace(/[’‘]/g, "'").replace(/[\u200b\ufeff]/g, "");
  return plain.toLowerCase().trim().replace(/\s+/g, " ").replace(/(\p{L})[.,;]$/u, "$1");
}

function parseNumber(text) {
  const digits = text.trim().replaceAll("−", "-");
  const number = NUMBER.test(digits) ? Number(digits.replace(",", ".")) : NaN;
  return Number.isFinite(number) ? number : null;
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
  const names = listed(open.map((finding) => finding.name), 80);
  throw new WorkbenchError(`The model has no finding '${name}'. Its findings are ${names}.`);
}

function entryOf(finding, state, value, more = {}) {
  const shown = finding.cuts ? `${value} ${finding.unit}`.trim() : value;
  return { finding, state, value, shown, phrase: `${finding.title} = ${shown}`, ...more };
}

/** A value as an entry, or null if it means "unknown". */
function readValue(finding, value) {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  if (typeof value === "object") throw new WorkbenchError(`${finding.title} takes one value.`);
  const text = String(value).trim();
  if (!text || finding.gapWords.includes(spellingKey(text))) return null;
  return finding.cuts ? readNumber(finding, text) : readLabel(finding, text);
}

function readNumber(finding, text) {
  if (rules.unknownNumber.includes(spellingKey(text))) return null;
  const { title, unit } = finding;
  const digits = (unit && text.endsWith(unit) ? text.slice(0, -unit.length) : text).trim();
  const number = parseNumber(digits);
  if (number === null) {
    throw new WorkbenchError(`${title} takes a number${unit && ` in ${unit}`}, and '${text}' is not one.`);
  }
  if (THOUSANDS.test(digits)) {
    const ways = `${digits.replace(",", "")} or ${numberText(number)}`;
    throw new WorkbenchError(`${title}: '${digits}' can be read two ways. Type ${ways}.`);
  }
  if (finding.gapNumbers.includes(number)) return null;
  const state = finding.cuts.filter((cut) => cut <= number).length;
  const outOfRange = finding.span !== null && (number < finding.span[0] || number > finding.span[1]);
  return entryOf(finding, state, numberText(number), { number, outOfRange });
}

function readLabel(finding, text) {
  const fits = match(text, finding.spellings, ([spelling]) => [spelling]);
  const states = [...new Set(fits.map(([, state]) => state))];
  if (states.length === 1) return entryOf(finding, states[0], finding.labels[states[0]]);
  if (rules.unknownLabel.includes(spellingKey(text))) return null;
  if (!finding.usable) return entryOf(finding, 0, text);
  const allowed = listed(finding.labels.map((label) => `'${label}'`), 70);
  throw new WorkbenchError(`${finding.title} cannot be '${text}'. Its values are ${allowed}.`);
}

/** The known findings, in the model's order. */
function readFindings(values) {
  const entries = new Map();
  for (const [name, value] of Object.entries(values)) {
    const finding = findingNamed(name);
    if (entries.has(finding)) throw new WorkbenchError(`The finding ${finding.name} is given twice.`);
    entries.set(finding, readValue(finding, value));
  }
  return model.findings.map((finding) => entries.get(finding)).filter(Boolean);
}
