// A measurement as people write it: `7.8`, `>1000`, `7.8 mmol/L` or `120/80`.

const whole = (pattern, flags = "u") => new RegExp(`^(?:${pattern})$`, flags);
const NUMBER = whole(rules.number);
const THOUSANDS = whole(rules.thousands);
const MEASUREMENT = whole(rules.measurement, "iu");
const PAIR = whole(rules.pair);
const DASHED_PAIR = whole(rules.dashedPair);
const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

function parseNumber(text) {
  const digits = text.trim().replaceAll("−", "-");
  const number = NUMBER.test(digits) ? Number(digits.replace(",", ".")) : NaN;
  return Number.isFinite(number) ? number : null;
}

/** A finite number with any bound and unit, else null. */
function parseMeasurement(text) {
  const [, before, currency, digits = "", after, unit = ""] = MEASUREMENT.exec(text.trim()) ?? [];
  const limit = parseNumber(digits);
  if (limit === null || (before && after)) return null;
  const bound = before ? rules.bounds[before.toLowerCase()] : after && "≥";
  return { limit, bound, unit: currency + unit, unclear: THOUSANDS.test(digits) };
}

/** The two measurements in a text such as `120/80 mmHg`, each with the unit. */
function parsePair(text) {
  const dashed = DASHED_PAIR.exec(text.trim());
  const found = dashed && Number(dashed[1]) > Number(dashed[2]) ? dashed : PAIR.exec(text.trim());
  const [, first, second, unit = ""] = found ?? [];
  return first && [first, second].map((side) => `${side} ${unit}`.trim());
}

function unitKey(unit) {
  const plain = [...unit.toLowerCase().replaceAll(" per ", "/")]
    .map((sign) => rules.unitSigns[sign] ?? sign)
    .join("");
  const key = plain.replace(/\s+/g, "").replace(/\.+$/, "").replace(new RegExp(rules.unitPower), "10^$1");
  return (lookUp(rules.sameUnits, key) ?? key).replace(new RegExp(rules.unitCount), "");
}

function converted({ title, ownUnit, conversions }, { limit, unit }) {
  if (!unit) return limit;
  if (!ownUnit)
    throw new WorkbenchError(
      `${title} takes a number alone: no unit is recorded for it to convert '${unit}' to.`,
    );
  const [factor, offset] = conversions.find(([, , units]) => units.split(" ").includes(unitKey(unit))) ?? [];
  if (!factor)
    throw new WorkbenchError(
      `${title} takes a number in ${ownUnit}, and '${unit}' cannot be converted to that.`,
    );
  return factor === 1 && !offset ? limit : Math.round((limit * factor + offset) * 1e9) / 1e9;
}

/** The number just past a strict bound: 1000.1 for `>1000`. */
function justPast(limit, side) {
  const [digits, power = 0] = numberText(limit).split("e");
  const decimals = (digits.split(".")[1] ?? "").length - power + 1;
  return Number(
    (Number(numberText(limit)) + side * 10 ** -decimals).toFixed(Math.min(Math.max(decimals, 0), 100)),
  );
}

/** The share of each state that lies in a range of numbers. An interval with no end counts whole. */
function overlap({ span, cuts, size }, low, high) {
  const edges = [
    span?.[0] ?? -Infinity,
    ...cuts.map((cut) => Number(numberText(cut))),
    span?.[1] ?? Infinity,
  ];
  const clipped = edges.map((edge) => Math.min(Math.max(edge, low), high));
  const shares = range(size).map((state) => {
    const inside = clipped[state + 1] - clipped[state],
      width = edges[state + 1] - edges[state];
    return inside > 0 ? (Number.isFinite(width) ? inside / width : 1) : 0;
  });
  if (!shares.some(Boolean)) shares[high <= edges[0] ? 0 : cuts.length] = 1;
  return shares;
}

/** What was typed for a number: its state, and either the number or, past a bound, each state's likelihood. */
function readMeasurement(finding, text) {
  const { title, unit, ownUnit, cuts, span } = finding;
  if (whole(rules.undetected, "iu").test(text)) return readMeasurement(finding, "0");
  const bare = unit && text.endsWith(unit) && parseMeasurement(text.slice(0, -unit.length));
  const typed = bare && !bare.unit ? bare : parseMeasurement(text);
  const isSlip =
    /^\p{L}$/u.test(typed?.unit) &&
    !finding.conversions.some(([, , units]) => units.split(" ").includes(unitKey(typed.unit)));
  if (!typed || isSlip)
    throw new WorkbenchError(`${title} takes a number${unit && ` in ${unit}`}, and '${text}' is not one.`);
  const { bound } = typed;
  const written = (number) => bound + numberText(number);
  if (typed.unclear) {
    const ways = `${written(Math.round(1000 * typed.limit))} or ${written(typed.limit)}`;
    throw new WorkbenchError(`${title}: '${text}' can be read two ways. Type ${ways}.`);
  }
  if (!bound && finding.gapNumbers.includes(typed.limit)) return null;
  const limit = converted(finding, typed);
  const side = bound && ("<≤".includes(bound) ? -1 : 1);
  const number = bound === "<" || bound === ">" ? justPast(limit, side) : limit;
  const state = cuts.filter((cut) => cut <= number).length;
  const read = { state, bound, value: written(limit) };
  if (limit !== typed.limit) {
    read.value = written(Number(limit.toPrecision(4)));
    read.converted = true;
    read.shown = `${read.value} ${ownUnit} (${written(typed.limit)} ${typed.unit})`;
  }
  const shares =
    bound && (side < 0 ? overlap(finding, -Infinity, number) : overlap(finding, number, Infinity));
  if (bound && shares.some((share, each) => share > 0 !== (each === state)))
    return { ...read, likelihoods: shares };
  const [floor, ceiling] = finding.limits ?? [-Infinity, Infinity];
  if (!bound && (limit < floor || limit > ceiling)) {
    const instead = limit < span[0] ? `<${numberText(span[0])}` : `>${numberText(span[1])}`;
    throw new WorkbenchError(
      fill(wording.TOO_FAR, { finding: `${title} = ${read.value}`, range: trainingRange(finding), instead }),
    );
  }
  return { ...read, number, outOfRange: span !== null && (limit < span[0] || limit > span[1]) };
}
