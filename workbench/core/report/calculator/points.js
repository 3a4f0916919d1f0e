// A risk score's own account of a case: its points, and the 95% interval of its answer.

// An entry is the constant, one state of a curve, or a pair. Two classes share one column of uncertainty.
const SCORE = model.score && {
  ...model.score,
  points: rowsOf(unpack(model.score.points), CLASSES.length),
  own: rowsOf(unpack(model.score.own), model.score.columns),
  factors: rowsOf(unpack(model.score.factors), model.score.columns).map((flat) =>
    rowsOf(flat, model.score.rank),
  ),
};

/** How much a case counts in each state of a curve. An unknown finding counts by each state's probability. */
function curveShares({ column, knots }, entry, joints, answer) {
  const finding = model.findings[column];
  const weights = stateWeights(finding, entry);
  if (entry && !entry.likelihoods) {
    if (!knots.length || entry.number === undefined) return weights;
    const ramps = knots.slice(1).flatMap((knot, below) => [knots[below], knot]);
    const shares = rampShares(ramps, entry.number);
    return weights.map((_, state) => shares[state] ?? 0);
  }
  return resultsOf(finding, finding.size, joints, answer, joints.all).map(
    ({ chance }, state) => chance * weights[state],
  );
}

/** How the log odds of one outcome against the rest move with each class's points. */
function contrastOf(logs, outcome) {
  const rest = logSum(logs.filter((_, c) => c !== outcome));
  return logs.map((log, c) => (c === outcome ? 1 : -Math.exp(log - rest)));
}

function accountFor(known, joints, answer, prevalence, outcome) {
  const { curves, pairs, points, factors, own } = SCORE;
  const shares = new Map(
    curves.map((curve) => [curve.column, curveShares(curve, known[curve.column], joints, answer)]),
  );
  const products = pairs.map(
    ({ columns, values }) => dot(shares.get(columns[0]), values[0]) * dot(shares.get(columns[1]), values[1]),
  );
  const amounts = [1, ...[...shares.values()].flat(), ...products];
  const terms = [
    ...curves.map(({ column, start }) => ({
      columns: [column],
      start,
      stop: start + model.findings[column].size,
    })),
    ...pairs.map(({ columns }, pair) => ({
      columns,
      start: amounts.length - pairs.length + pair,
      stop: amounts.length - pairs.length + pair + 1,
    })),
  ];
  const earned = terms
    .filter(({ columns }) => columns.every((column) => known[column]))
    .map(({ columns, start, stop }) => ({
      columns,
      points: points.map((row) => dot(amounts.slice(start, stop), row.subarray(start))),
    }));
  const termsKnown = earned.length;
  const shareKnown = curves.length
    ? earned.filter(({ columns }) => columns.length === 1).length / curves.length
    : 1;

  const logs = answer(joints.all);
  const untested = answer(
    joints.all,
    CLASSES.map(() => 0),
  );
  const start = CLASSES.map((c) => points[c][0] + Math.log(prevalence[c]));
  let unknown = CLASSES.map((c) => untested[c] - start[c] - sum(earned.map((term) => term.points[c])));
  if (shareKnown === 1) {
    // An uncertain finding's mean points, and between knots a pair's product, are only close to the network's.
    const loose = earned.find(({ columns }) => known[columns[0]].likelihoods) ?? earned[curves.length];
    if (loose) loose.points = loose.points.map((each, c) => each + unknown[c]);
    unknown = CLASSES.map(() => 0);
  }
  const tests = ADDED_TESTS.filter((test) => known[test.column]).map((test) => test.column);
  if (tests.length) earned.push({ columns: tests, points: minus(logs, untested) });

  const variances = own.map(
    (sizes, column) =>
      sum(factors[column].map((factor) => dot(amounts, factor) ** 2)) +
      sum(amounts.map((amount, entry) => (amount * sizes[entry]) ** 2)),
  );
  const moved = CLASSES.map((c) => untested[c] - Math.log(prevalence[c]));
  const events = model.outcome.counts.map((count) => Math.max(count, 1));
  /** The summed variances of the unknown findings' points. */
  const openVariance = (contrast) =>
    sum(
      curves
        .filter(({ column }) => !known[column])
        .map(({ column, start }) => {
          const chances = shares.get(column);
          const values = chances.map((_, state) => sum(contrast.map((by, c) => by * points[c][start + state])));
          const mean = dot(chances, values);
          return sum(values.map((value, state) => chances[state] * (value - mean) ** 2));
        }),
    );
  const intervals = CLASSES.map((c) => {
    const contrast = contrastOf(logs, c);
    const variance =
      own.length === 1
        ? variances[0]
        : dot(
            contrast.map((each) => each ** 2 / 2),
            variances,
          );
    const ofPoints = variance + SCORE.leftOut ** 2;
    const resting = 1 / (1 + (Math.PI / 8) * openVariance(contrast));
    const counted = (1 + termsKnown) * (1 / events[c] + 1 / (sum(events) - events[c]));
    const doubt = (rules.unknownDoubt * (1 - resting)) ** 2 * (termsKnown / (termsKnown + 2) + dot(contrast, moved) ** 2);
    const reach = rules.z95 * Math.sqrt(resting * ofPoints + (1 - resting) * counted + doubt);
    const [low, high] = [-reach, reach].map((move) => 1 / (1 + Math.exp(-logOdds(logs, c) - move)));
    const chance = Math.exp(logs[c]);
    return [Math.max(low, 1 - (1 - chance) / rules.tail), Math.min(high, chance / rules.tail)];
  });

  const rival = likeliest(logs.map((log, c) => (c === outcome ? -Infinity : log)));
  const lead = (numbers) => numbers[outcome] - numbers[rival];
  const tally = {
    rival: model.outcome.labels[rival],
    start: lead(start),
    points: earned.map((term) => ({
      findings: term.columns.map((column) => model.findings[column].name),
      points: lead(term.points),
    })),
    unknown: lead(unknown),
  };
  return { intervals: byLabel(intervals), tally };
}

/** The log odds against the rival before any findings, which the total counts from. */
const oddsBefore = ({ prevalence, outcome, tally }) =>
  Math.log(prevalence[outcome] / prevalence[tally.rival]);

/** The entered findings' whole points, largest first, then the base. They add up to the rounded total. */
function pointLines(diagnosis) {
  const { tally, influences } = diagnosis;
  const entered = new Map(influences.map((influence) => [influence.finding, influence]));
  const single = (name) => tally.points.find(({ findings }) => findings.length === 1 && findings[0] === name);
  const terms = [
    ...influences.map(({ finding }) => single(finding) ?? { findings: [finding], points: 0 }),
    ...tally.points.filter(({ findings }) => findings.length > 1),
  ];
  const lines = descending(terms, (term) => Math.abs(term.points)).map(({ findings, points }) => ({
    title: findings.map((name) => entered.get(name).title).join(" with "),
    influence: findings.length === 1 ? entered.get(findings[0]) : null,
    nats: points,
  }));
  const unknown = SCORE.curves.filter(({ column }) => !single(model.findings[column].name)).length;
  const title = unknown ? `Base, with ${counted(unknown, "finding")} unknown` : "Base";
  lines.push({ title, unknown, nats: tally.start + tally.unknown - oddsBefore(diagnosis) });
  const exact = lines.map((line) => line.nats * rules.pointsPerNat);
  const floors = exact.map(Math.floor);
  const byRemainder = descending(range(lines.length), (place) => exact[place] - floors[place]);
  const raised = byRemainder.slice(0, Math.round(sum(exact)) - sum(floors));
  return lines.map((line, place) => ({ ...line, points: floors[place] + raised.includes(place) }));
}
