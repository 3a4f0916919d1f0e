// Show the diagnosis of what the form holds.

const MOST_OUTCOMES = 6;
const MOST_TESTS = 5;
let explained = null; // the outcome that the user chose to have explained
let announcing;

function bar(left, width, kind) {
  const filled = element("span", { className: kind });
  Object.assign(filled.style, { marginLeft: `${100 * left}%`, width: `${100 * width}%` });
  return element("td", { className: "bar" }, element("div", {}, filled));
}

function rowOfCells(first, ...cells) {
  const heading = element("th", { scope: "row" }, ...(first.tagName ? [first] : wrappable(first)));
  return element("tr", {}, heading, ...cells.map((cell) => (cell.tagName ? cell : element("td", {}, cell))));
}

function showTable(id, rows) {
  byId(id).hidden = !rows.length;
  byId(id).tBodies[0].replaceChildren(...rows);
}

const showTexts = (id, texts) => byId(id).replaceChildren(...texts.map((text) => element("p", {}, text)));

function showOutcomes({ probabilities, prevalence, outcome }) {
  const { labels } = model.outcome;
  const ranked = labels.length > 2 ? descending(labels, (label) => probabilities[label]) : labels;
  const shown = new Set([...ranked.slice(0, byId("all").checked ? undefined : MOST_OUTCOMES), outcome]);
  const rows = [...shown].map((label) => {
    const choose = element(
      "button",
      { type: "button", className: "link", id: `outcome-${labels.indexOf(label)}` },
      label,
    );
    choose.setAttribute("aria-pressed", label === outcome);
    choose.onclick = () => {
      explained = labels.length > 2 && label === ranked[0] ? null : label;
      update();
      byId(choose.id)?.focus();
    };
    const share = bar(0, probabilities[label], label === outcome ? "chosen" : "other");
    return rowOfCells(choose, share, percent(probabilities[label]), percent(prevalence[label]));
  });
  showTable("outcomes", rows);
}

/** A bar for a weight of evidence. A slight effect looks slight, and a decisive one hides no other. */
function weightBar(weight, weights) {
  const scale = Math.min(7, largest([1, ...weights.map(Math.abs)]));
  const half = Math.min(1, Math.abs(weight) / scale) / 2;
  return weight > 0 ? bar(0.5, half, "towards") : bar(0.5 - half, half, "against");
}

function showWeights(diagnosis) {
  const lines = diagnosis.influences.flatMap(reasonLines);
  const weights = lines.map((line) => line.weight);
  const rows = lines.map(({ phrase, weight, without, alone }) =>
    rowOfCells(
      phrase,
      weightBar(weight, weights),
      oddsFactor(weight),
      percent(without),
      alone === undefined ? "" : oddsFactor(alone),
    ),
  );
  byId("key").textContent = wording.ODDS_KEY;
  showTable("reasons", rows);
}

function showPoints(diagnosis) {
  const lines = pointLines(diagnosis);
  const weights = lines.map((line) => line.nats);
  const total = signed(sum(lines.map((line) => line.points)));
  const rows = lines.map(({ title, influence, nats, points }) => {
    if (influence && !influence.entry.finding.usable)
      return rowOfCells(influence.entry.phrase, weightBar(0, weights), wording.NOT_USED, "", "");
    const more = influence
      ? [percent(influence.without), signed(Math.round(influence.alone * rules.pointsPerNat))]
      : ["", ""];
    return rowOfCells(influence?.entry.phrase ?? title, weightBar(nats, weights), signed(points), ...more);
  });
  rows.push(Object.assign(rowOfCells("Total", "", total, "", ""), { className: "total" }));
  byId("weight").textContent = "Points";
  const aboutBase = lines.at(-1).unknown && diagnosis.influences.length ? ` ${wording.BASE}` : "";
  byId("key").textContent = addingUp(diagnosis, total) + aboutBase;
  showTable("reasons", diagnosis.influences.length ? rows : []);
}

function showTests(diagnosis) {
  const { outcome } = diagnosis;
  const tests = diagnosis.next_tests.filter((test) => test.information).slice(0, MOST_TESTS);
  const rows = tests.flatMap((test, place) => {
    const field = FIELDS.find((each) => each.finding.name === test.finding);
    const ask = element(
      "button",
      { type: "button", className: "link", onclick: () => field && goTo(field) },
      test.title,
    );
    const results = (place ? [] : test.results).map(({ label, chance, probabilities }) =>
      Object.assign(rowOfCells(`${label} (${percent(chance)} likely)`, percent(probabilities[outcome])), {
        className: "result",
      }),
    );
    return [rowOfCells(ask, percentRange(...reach(test, outcome))), ...results];
  });
  byId("next").textContent = whatNext(diagnosis);
  showTable("tests", rows);
}

function showAnswer(heading, figure, context, cautions) {
  byId("outcome").textContent = heading;
  byId("probability").textContent = figure;
  byId("context").textContent = context;
  showTexts("cautions", cautions);
  byId("jump").textContent = cautions.length ? "Read the caution" : "See why";
  byId("jump").classList.toggle("warned", cautions.length > 0);
  // A screen reader hears the answer once typing pauses, and not at each key.
  clearTimeout(announcing);
  byId("spoken").textContent = "";
  announcing = setTimeout(
    () => (byId("spoken").textContent = [`${heading}: ${figure}.`, context, ...cautions].join(" ")),
    700,
  );
}

function localPrevalence() {
  const text = byId("prevalence").value.replace(/%\s*$/, "").trim();
  return text ? (parseNumber(text) ?? NaN) / 100 : null;
}

function update() {
  const { values, problems } = readForm();
  let diagnosis = null;
  try {
    // Of two outcomes the positive one is explained throughout, so that the reasons do not flip.
    const usual = CLASSES.length === 2 ? model.outcome.labels[model.positive] : null;
    if (!problems.length)
      diagnosis = diagnose(values, { outcome: explained ?? usual, prevalence: localPrevalence() });
  } catch (error) {
    problems.push(error.message); // whatever went wrong, the last answer must not stay in sight
  }
  document.body.classList.toggle("unanswered", !diagnosis);
  if (!diagnosis) return showAnswer(model.outcome.title, "–", "No answer until this is corrected.", problems);
  const { outcome, probabilities, prevalence, cautions } = diagnosis;
  const interval = diagnosis.intervals && `95% interval ${percentRange(...diagnosis.intervals[outcome])}`;
  const context = [interval, `${percent(prevalence[outcome])} before any findings`]
    .filter(Boolean)
    .join("\n");
  showAnswer(
    outcomePhrase(outcome),
    percent(probabilities[outcome]),
    context,
    cautions.map((each) => each.message),
  );
  markDerived(diagnosis);
  showTexts("remarks", remarks(diagnosis));
  showOutcomes(diagnosis);
  byId("why").textContent = why(diagnosis);
  (model.score ? showPoints : showWeights)(diagnosis);
  showTests(diagnosis);
}

/** Clear the patient. The prevalence belongs to the clinic, and stays. */
function newPatient() {
  byId("form").reset();
  explained = null;
  showMatching();
  update();
}

buildForm();
byId("all").parentElement.hidden = CLASSES.length <= MOST_OUTCOMES;
byId("clinic").hidden = model.positive === null;
if (model.positive !== null) {
  byId("prevalence-title").textContent =
    `Per cent of patients here with ${outcomePhrase(model.outcome.labels[model.positive])}`;
  byId("prevalence").placeholder = percent(model.prevalence[model.positive]);
}
for (const id of ["fields", "prevalence", "all"]) byId(id).addEventListener("input", update);
byId("new").onclick = () => {
  newPatient();
  scrollTo(0, 0);
  if (FIELDS.length) goTo(FIELDS[0]);
};
byId("print").onclick = () => print();
addEventListener(
  "beforeprint",
  () => (byId("time").textContent = new Date().toLocaleString([], { dateStyle: "long", timeStyle: "short" })),
);
// Back and Forward would otherwise bring the last patient back.
addEventListener("pagehide", newPatient);
newPatient();
document.body.classList.remove("waiting");
window.workbench = { diagnose };
