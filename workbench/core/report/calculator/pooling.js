// Combine and calibrate the members' log joints, and move the answer to a local prevalence.

const { rule, weights: memberWeights, calibrated, slope, knee } = model.pooling;
const SHARES = memberWeights.map((weight) => weight / sum(memberWeights));
const VOTING = range(SHARES.length).filter((member) => SHARES[member] > 0);
const PRIORS = rowsOf(unpack(model.priors), SHARES.length).map((logs) => [...logs]);

function logSum(logs) {
  const top = largest(logs);
  return top === -Infinity ? top : top + Math.log(sum(logs.map((log) => Math.exp(log - top))));
}

function normalised(logs) {
  const total = logSum(logs);
  return logs.map((log) => log - total);
}

const minus = (first, second) => first.map((number, place) => number - second[place]);

function soften(evidence) {
  const top = largest(evidence);
  return evidence.map((log) => knee * Math.asinh((log - top) / knee));
}

const average = (joint) =>
  CLASSES.map((c) =>
    rule === "mixture"
      ? logSum(VOTING.map((m) => joint[m][c] + Math.log(memberWeights[m])))
      : sum(VOTING.map((m) => joint[m][c] * memberWeights[m])),
  );

const isPossible = (joint) =>
  CLASSES.some((c) => joint[rule === "mixture" ? "some" : "every"]((logs) => logs[c] > -Infinity));

function pooled(joint) {
  if (!isPossible(joint)) return model.prevalence.map(Math.log);
  if (!calibrated) return average(joint);
  const evidence =
    rule === "mixture"
      ? soften(minus(average(joint), average(PRIORS)))
      : average(joint.map((logs, m) => soften(minus(logs, PRIORS[m]))));
  return CLASSES.map((c) => Math.log(model.prevalence[c]) + slope * evidence[c]);
}

/** The log probabilities that are shown, for patients among whom the outcomes have these shares. */
function logProbabilities(joint, prevalence, tested = joint.tested) {
  const shift = (c) => (model.prevalence[c] ? Math.log(prevalence[c] / model.prevalence[c]) : 0);
  return normalised(pooled(joint).map((log, c) => log + shift(c) + tested[c]));
}

/** Each outcome's share, where one has `share` and the others divide the rest as in training. */
function localShares(outcome, share) {
  const label = model.outcome.labels[outcome];
  if (!(share > 0 && share < 1))
    throw new WorkbenchError(`The prevalence of '${label}' must lie between 0 and 100%.`);
  const trained = model.prevalence[outcome];
  if (!(trained > 0 && trained < 1))
    throw new WorkbenchError(`The network fixes the prevalence of '${label}'.`);
  return model.prevalence.map((other, c) => (c === outcome ? share : ((1 - share) * other) / (1 - trained)));
}

/** Each member's share in P(state | class). In a mixture, one that fits the case better has more. */
function responsibilities(joint, c) {
  if (rule !== "mixture") return SHARES;
  return normalised(joint.map((logs, m) => logs[c] + Math.log(SHARES[m]))).map((log) => Math.exp(log) || 0);
}
