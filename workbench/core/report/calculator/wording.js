// The exported data, and figures in words as the workbench writes them.

const { model, rules, wording } = JSON.parse(document.getElementById("data").textContent);

/** A message for the user, as opposed to a fault in the page. */
class WorkbenchError extends Error {}

const fill = (template, blanks) => template.replace(/\{(\w+)\}/g, (_, name) => blanks[name] ?? "");
const numberText = (number) => String(Number(number.toPrecision(12)));
const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const signed = (points) => (points > 0 ? `+${points}` : points < 0 ? `−${-points}` : "0");

function listed(items, most = 5) {
  const texts = items.slice(0, most);
  if (items.length > most) texts.push(`${grouped(items.length - most)} more`);
  return [texts.slice(0, -1).join(", "), ...texts.slice(-1)].filter(Boolean).join(" and ");
}

/** As `toFixed`, but a tie goes to the even digit, as it does in Python. */
function fixed(number, digits) {
  const twice = 2 * number * 10 ** digits;
  return (twice % 4 === 1 && Number.isInteger(number * 2 ** 8) ? number - 1e-9 : number).toFixed(digits);
}

/** Never "0%" or "100%", a certainty that no model has. */
function percent(probability) {
  if (probability < 0.001) return "<0.1%";
  if (probability > 0.999) return ">99.9%";
  const digits = probability >= 0.01 && probability <= 0.99 ? 0 : 1;
  return `${fixed(100 * probability, digits)}%`.replace(".0%", "%");
}

const percentRange = (low, high) => [...new Set([percent(low), percent(high)])].join(" to ");

function oddsFactor(weight) {
  if (Math.abs(weight) < 0.005) return "no effect";
  const factor = Math.exp(Math.abs(weight));
  const digits = factor < 1.1 ? 2 : factor < 9.95 ? 1 : 0;
  return (weight > 0 ? "×" : "÷") + (factor >= 1000 ? "1,000+" : fixed(factor, digits));
}

const trainingRange = ({ span, unit }) => `${span.map(numberText).join(" to ")} ${unit}`.trim();
const outcomePhrase = (label) => model.outcome.phrases[model.outcome.labels.indexOf(label)];
