// A diagnosis in the workbench's sentences.

/** The lines of one reason: the value, then having been measured if that counts for much. */
function reasonLines({ title, value, weight, without, measured_weight, if_measured, alone }) {
  const phrase = `${title} = ${value}`;
  if (if_measured === null || Math.abs(measured_weight) < rules.notable)
    return [{ phrase, weight, without, alone }];
  return [
    { phrase, weight, without: if_measured, alone },
    { phrase: `${title} was measured`, weight: measured_weight, without },
  ];
}

/** The strongest finding on each side, and any stronger one that the others repeat. */
function why(diagnosis) {
  const [{ alone = 0, weight, measured_weight, entry } = {}] = descending(diagnosis.influences, (each) =>
    Math.abs(each.alone),
  );
  const repeated = Math.abs(alone) >= rules.strong && (weight + measured_weight) / alone < 0.5;
  return (
    strongest(diagnosis) +
    (repeated ? ` ${fill(wording.REPEATED, { finding: entry.phrase, odds: oddsFactor(alone) })}` : "")
  );
}

function strongest({ influences, outcome: label }) {
  if (!influences.length) return wording.NO_FINDINGS;
  const outcome = outcomePhrase(label);
  const [pro, con] = [1, -1].map((side) => influences.find((each) => side * each.weight >= rules.slight));
  if (pro && con) return fill(wording.BOTH_SIDES, { outcome, pro: pro.entry.phrase, con: con.entry.phrase });
  if (!pro && !con) return fill(wording.NEITHER_SIDE, { outcome });
  const [line, measured] = reasonLines(pro ?? con);
  return fill(wording.ONE_SIDE, {
    side: pro ? "for" : "against",
    outcome,
    finding: line.phrase,
    lacking: measured ? "with its result unknown" : "without it",
    without: percent(line.without),
  });
}

/** How a score's total becomes the answer. */
function addingUp(diagnosis, total) {
  const { prevalence, probabilities, outcome, tally } = diagnosis;
  if (CLASSES.length === 2) {
    return fill(wording.ADDING_UP, {
      start: percent(prevalence[outcome]),
      total,
      now: percent(probabilities[outcome]),
    });
  }
  const [start, now] = [
    oddsBefore(diagnosis),
    Math.log(probabilities[outcome] / probabilities[tally.rival]),
  ].map((odds) => {
    const times = oddsFactor(odds).slice(1);
    return Math.abs(odds) < 0.05 ? "even" : odds > 0 ? `${times} to 1` : `1 to ${times}`;
  });
  return `Points for ${outcome}, against ${tally.rival}. ${fill(wording.ADDING_UP_ODDS, { start, total, now })}`;
}

/** The lowest and highest probability that a test's result can give an outcome. */
function reach(test, outcome) {
  const after = test.results.map((result) => result.probabilities[outcome]);
  return [Math.min(...after), Math.max(...after)];
}

function whatNext({ next_tests: [best], outcome }) {
  if (!best) return wording.ALL_ENTERED;
  if (!best.information) return wording.NO_USEFUL_TEST;
  const [low, high] = reach(best, outcome).map(percent);
  const blanks = { test: best.title, outcome: outcomePhrase(outcome), low, high };
  return fill(low === high ? wording.TEST_LEAVES : wording.TEST_MOVES, blanks);
}

/** The sentences that go beside the probabilities, other than cautions. */
function remarks({ predicted, outcome, disagreement: spread, influences, local_prevalence }) {
  const positive = model.outcome.labels[model.positive];
  const decision = () => ({
    predicted: outcomePhrase(predicted),
    positive,
    side: predicted === positive ? "reaches" : "is below",
    threshold: percent(model.threshold),
  });
  const opinions = () => ({
    ...spread,
    outcome: outcomePhrase(outcome),
    range: percentRange(spread.low, spread.high),
  });
  return [
    model.threshold !== null && model.positive !== null && fill(wording.DECISION, decision()),
    spread && influences.length && fill(wording.DISAGREEMENT, opinions()),
    local_prevalence && wording.LOCAL_PREVALENCE,
  ].filter(Boolean);
}
