// Diagnose one case: the answer, the reasons for it, and what to ask next.

const byLabel = (numbers) => Object.fromEntries(model.outcome.labels.map((label, c) => [label, numbers[c]]));
const likeliest = (numbers) => numbers.indexOf(largest(numbers));
const NOTHING_KNOWN = logJoints([]);
const logOdds = (logs, outcome) => logs[outcome] - logSum(logs.filter((_, c) => c !== outcome));

/** Each finding's weight of evidence, strongest first. Having been measured is weighed apart. */
function influencesOf(entries, joints, answer, outcome) {
  const now = answer(joints.all);
  const change = (before, after) => {
    const weight = logOdds(after, outcome) - logOdds(before, outcome);
    return Math.abs(weight) >= 1e-9 ? Math.max(-rules.decisive, Math.min(rules.decisive, weight)) : 0;
  };
  const influences = entries.map((entry) => {
    const { real, size, usable, name, title } = entry.finding;
    const absent = usable ? answer(joints.given(entry.finding, null)) : now;
    const measured = usable && real < size ? answer(joints.within(entry.finding, 0, real)) : null;
    const influence = {
      finding: name,
      title,
      value: entry.shown,
      weight: change(measured ?? absent, now),
      without: Math.exp(absent[outcome]),
      measured_weight: measured && change(absent, measured),
      if_measured: measured && Math.exp(measured[outcome]),
      alone: usable
        ? change(answer(NOTHING_KNOWN.all), answer(NOTHING_KNOWN.given(entry.finding, entry)))
        : 0,
    };
    return Object.defineProperty(influence, "entry", { value: entry });
  });
  return descending(influences, (influence) => Math.abs(influence.weight));
}

/** For a finding's first `count` states, each one's chance among them and the answer that would follow it. */
function resultsOf(finding, count, joints, answer, before = joints.within(finding, 0, count)) {
  const weights = answer(before).map((log, c) =>
    responsibilities(before, c).map((share) => share * Math.exp(log)),
  );
  return range(count).map((state) => {
    const joint = joints.within(finding, state, state + 1);
    const change = (m, c) => joint[m][c] + joint.tested[c] - before[m][c] - before.tested[c];
    const part = (m, c) =>
      weights[c][m] > 0 && joint[m][c] > -Infinity ? weights[c][m] * Math.exp(change(m, c)) : 0;
    return {
      chance: sum(CLASSES.map((c) => sum(VOTING.map((m) => part(m, c))))),
      after: answer(joint).map(Math.exp),
    };
  });
}

/** A test's possible results, and the mutual information of its result and the outcome. */
function testOf(finding, joints, answer) {
  const states = resultsOf(finding, finding.real, joints, answer);
  const mass = (some) => sum(some.map((state) => state.chance));
  const mean = (some) =>
    CLASSES.map((c) => sum(some.map(({ chance, after }) => chance * after[c])) / mass(some));
  const total = mass(states);
  if (!total) return null;
  const usual = mean(states);
  const gain = ({ chance, after }) =>
    sum(after.map((p, c) => (chance * p > 0 ? chance * p * Math.log2(p / usual[c]) : 0)));
  const information = sum(states.map(gain)) / total;
  const results = finding.bands.flatMap(([start, label], band) => {
    const some = states.slice(start, finding.bands[band + 1]?.[0]);
    return mass(some) > 0 ? [{ label, chance: mass(some) / total, probabilities: byLabel(mean(some)) }] : [];
  });
  return {
    finding: finding.name,
    title: finding.title,
    information: information > 1e-12 ? information : 0,
    results,
  };
}

/** The spread of the members' answers, or null for a lone member. */
function disagreementOf(joint, answer, outcome, leading) {
  if (VOTING.length < 2) return null;
  const opinions = VOTING.map((m) => {
    const likelihood = minus(joint[m], PRIORS[m]);
    const logs = answer(
      PRIORS.map((priors) => priors.map((prior, c) => prior + likelihood[c])),
      joint.tested,
    );
    return { share: SHARES[m], probability: Math.exp(logs[outcome]), agrees: likeliest(logs) === leading };
  });
  const rising = descending(opinions, (opinion) => -opinion.probability);
  const quantile = (level, below = 0) =>
    rising.find((opinion) => (below += opinion.share) >= level).probability;
  const agreeing = Math.min(1, sum(opinions.map((opinion) => opinion.share * opinion.agrees)));
  return { members: VOTING.length, low: quantile(0.1), high: quantile(0.9), agreeing };
}

function predictedClass(probabilities) {
  const { positive, threshold } = model;
  if (positive === null || threshold === null) return likeliest(probabilities);
  return probabilities[positive] >= threshold
    ? positive
    : likeliest(probabilities.map((p, c) => (c === positive ? -1 : p)));
}

function classOf(label) {
  const fits = match(
    String(label),
    CLASSES.map((c) => [c]),
    ([c]) => [model.outcome.labels[c]],
  );
  if (fits.length === 1) return fits[0][0];
  const allowed = listed(
    model.outcome.labels.map((each) => `'${each}'`),
    70,
  );
  throw new WorkbenchError(`${model.outcome.title} cannot be '${label}'. Its values are ${allowed}.`);
}

/**
 * One case's diagnosis, with the keys of `workbench diagnose --json`. What is left out is unknown.
 *
 * `outcome` is the one to explain, by default the likeliest. `prevalence` is the positive outcome's local share.
 */
function diagnose(findings = {}, { outcome = null, prevalence = null } = {}) {
  const entries = readFindings(findings);
  if (prevalence !== null && model.positive === null) {
    throw new WorkbenchError("This model has no positive outcome for a prevalence to refer to.");
  }
  const shares = prevalence === null ? model.prevalence : localShares(model.positive, prevalence);
  const known = entries.filter((entry) => entry.finding.usable);
  const byColumn = [];
  for (const entry of known) byColumn[entry.finding.column] = entry;
  const joints = logJoints(byColumn);
  refuseImpossible(known, joints);
  const answer = (joint, tested) => logProbabilities(joint, shares, tested);
  const probabilities = answer(joints.all).map(Math.exp);
  const leading = likeliest(probabilities);
  const [fault] = descending(model.outcome.faults, (c) => probabilities[c]);
  const chosen = outcome === null ? (fault ?? leading) : classOf(outcome);
  const influences = influencesOf(entries, joints, answer, chosen);
  const forLeading = chosen === leading ? influences : influencesOf(entries, joints, answer, leading);
  const open = model.findings.filter((finding) => finding.usable && !finding.target && !byColumn[finding.column]);
  const tests = open.map((finding) => testOf(finding, joints, answer)).filter(Boolean);
  const diagnosis = {
    probabilities: byLabel(probabilities),
    prevalence: byLabel(shares),
    local_prevalence: prevalence !== null,
    predicted: model.outcome.labels[predictedClass(probabilities)],
    outcome: model.outcome.labels[chosen],
    findings: Object.fromEntries(entries.map((entry) => [entry.finding.name, entry.value])),
    influences,
    next_tests: descending(tests, (test) => test.information),
    cautions: cautionsOf(findings, entries, known, joints, forLeading, leading),
    disagreement: disagreementOf(joints.all, answer, chosen, leading),
    intervals: null,
    ...(model.score && accountFor(byColumn, joints, answer, shares, chosen)),
  };
  const named = (line) => [line.influence?.finding ?? line.title, line.points];
  return { ...diagnosis, points: model.score && Object.fromEntries(pointLines(diagnosis).map(named)) };
}
