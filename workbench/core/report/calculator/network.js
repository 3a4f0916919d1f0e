// Run the compiled plans. The probability of the evidence is linear in each finding's weights, so its
// derivatives, from one pass back, give the answer with any one finding taken away or set to any state.

const range = (length) => Array.from({ length }, (_, index) => index);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((top, number) => Math.max(top, number), -Infinity);
const CLASSES = range(model.outcome.labels.length);
const LEAF = -1;

model.findings = model.findings.map((own, column) => ({ ...model.usual, title: own.name, ...own, column }));

/** The numbers that `packing.pack` wrote. */
function unpack(text) {
  const [low, high, width] = text.split(" ", 3).map(Number);
  const bytes = atob(text.split(" ")[3]);
  return Float64Array.from({ length: bytes.length / width }, (_, place) => {
    let code = 0;
    for (let byte = 0; byte < width; byte++) code = 256 * code + bytes.charCodeAt(place * width + byte);
    return code ? low + ((code - 1) / (256 ** width - 2)) * (high - low) : -Infinity;
  });
}

const unpackLogs = (text) => unpack(text).map(Math.exp);

/** Packed numbers as so many rows of equal length. */
const rowsOf = (flat, count, width = flat.length / count) =>
  range(count).map((row) => flat.subarray(row * width, (row + 1) * width));

/** A CPT's probabilities, row after row. */
function probabilitiesOf(cpt, node, sizes) {
  let cells = unpackLogs(cpt.probabilities);
  if (cpt.tilts) {
    const tilts = rowsOf(unpackLogs(cpt.tilts), sizes[cpt.parents[0]]);
    cells = Float64Array.from(
      tilts.flatMap((tilt) => Array.from(cells, (cell, place) => cell * tilt[place % tilt.length])),
    );
  }
  for (const row of rowsOf(cells, cells.length / sizes[node])) {
    const total = sum(row);
    row.forEach((cell, state) => (row[state] = cell / total));
  }
  return cells;
}

/** The row of a table, or the leaf of a tree, that the parents' states lead to. */
function rowOf(cpt, states, sizes) {
  if (!cpt.split) return cpt.parents.reduce((row, parent) => row * sizes[parent] + states[parent], 0);
  let position = 0;
  while (cpt.split[position] !== LEAF) position = cpt.first[position] + states[cpt.split[position]];
  return cpt.first[position];
}

const cellCount = (axes, sizes) => axes.reduce((cells, axis) => cells * sizes[axis], 1);

/** A node's CPT for one outcome, as a table over the findings in its family. */
function cptTable(cpt, node, outcome, sizes) {
  const axes = [...cpt.parents, node].filter((axis) => axis < sizes.length - 1);
  const probabilities = (cpt.cells ??= probabilitiesOf(cpt, node, sizes));
  const states = sizes.map((_, each) => (each < sizes.length - 1 ? 0 : outcome));
  const values = new Float64Array(cellCount(axes, sizes));
  for (let cell = 0; cell < values.length; cell++) {
    values[cell] = probabilities[rowOf(cpt, states, sizes) * sizes[node] + states[node]];
    for (let at = axes.length - 1; at >= 0 && ++states[axes[at]] === sizes[axes[at]]; at--)
      states[axes[at]] = 0;
  }
  return { axes, values };
}

/** For each cell of a table over `axes`, the place of the matching cell in one over `own`. */
function places(own, axes, sizes) {
  const found = new Int32Array(cellCount(axes, sizes));
  let filled = 1;
  for (const axis of [...axes].reverse()) {
    const stride = own.includes(axis) ? cellCount(own.slice(own.indexOf(axis) + 1), sizes) : 0;
    for (let cell = filled; cell < filled * sizes[axis]; cell++) found[cell] = found[cell - filled] + stride;
    filled *= sizes[axis];
  }
  return found;
}

/** A part with its tables laid out. The outcomes that share it differ only in their CPTs. */
function prepare(part, outcomes, sizes) {
  const cpts = new Map(outcomes.map((c) => [c, part.cpts.map((cpt, node) => cptTable(cpt, node, c, sizes))]));
  const axes = [
    ...cpts.get(outcomes[0]).map((cpt) => cpt.axes),
    ...range(sizes.length - 1).map((node) => [node]),
  ];
  const steps = part.steps.map(([first, second, summed]) => {
    const kept = [...new Set([...axes[first], ...axes[second]])].filter((axis) => axis !== summed);
    const all = summed < 0 ? kept : [...kept, summed];
    const [left, right] = [first, second].map((table) => places(axes[table], all, sizes));
    return { first, second, left, right, run: sizes[summed] ?? 1, result: axes.push(kept) - 1, scale: 1 };
  });
  const room = (own) => new Float64Array(cellCount(own, sizes));
  return { cpts, steps, values: axes.map(room), slopes: axes.map(room) };
}

/** P(outcome, evidence) and its derivative by each weight, all to be multiplied by exp(logScale). */
function runPlan({ cpts, steps, values, slopes }, outcome, weights) {
  const inputs = [...cpts.get(outcome).map((cpt) => cpt.values), ...weights];
  inputs.forEach((input, table) => (values[table] = input));
  let logScale = 0;
  for (const step of steps) {
    const { left, right, run } = step;
    const a = values[step.first],
      b = values[step.second],
      out = values[step.result];
    let top = 0;
    for (let cell = 0, at = 0; cell < out.length; cell++) {
      let total = 0;
      for (const end = at + run; at < end; at++) total += a[left[at]] * b[right[at]];
      out[cell] = total;
      if (total > top) top = total;
    }
    step.scale = top || 1; // or hundreds of findings would underflow
    for (let cell = 0; cell < out.length; cell++) out[cell] /= step.scale;
    logScale += Math.log(step.scale);
  }
  slopes[slopes.length - 1][0] = 1;
  for (let place = steps.length - 1; place >= 0; place--) {
    const { first, second, left, right, run, result, scale } = steps[place];
    const a = values[first],
      b = values[second],
      above = slopes[result];
    const byA = slopes[first].fill(0),
      byB = slopes[second].fill(0);
    for (let cell = 0, at = 0; cell < above.length; cell++) {
      const slope = above[cell] / scale;
      for (const end = at + run; at < end; at++) {
        byA[left[at]] += slope * b[right[at]];
        byB[right[at]] += slope * a[left[at]];
      }
    }
  }
  const byWeight = slopes.slice(inputs.length - weights.length, inputs.length).map((slope) => slope.slice());
  return { value: values[values.length - 1][0], byWeight, logScale };
}

/** How a member sees a finding: its own state for each of the model's, and that one's share of it. */
function view(finding, { starts, ramps, curved, points, counts } = { starts: [0] }, node = null) {
  const group = range(finding.size).map((state) => starts.filter((start) => start <= state).length - 1);
  const rows = group.map((_, state) => (finding.counts[state] ?? 0) + 0.5);
  const totals = starts.map(() => 0);
  group.forEach((own, state) => (totals[own] += rows[state]));
  const share = group.map((own, state) => rows[state] / totals[own]);
  const soft = { ramps, curved, points: points && unpack(points) };
  return { node, size: starts.length, group, share, counts, ...soft };
}

// A finding that a member lacks is one state there, and independent of everything.
const LACKING = model.findings.map((finding) => view(finding));
for (const member of model.members) {
  for (const node of member.nodes) {
    node.starts ??= range(model.findings[node.column].size);
    node.counts ??= model.findings[node.column].counts;
  }
  member.sizes = [...member.nodes.map((node) => node.starts.length), CLASSES.length];
  member.views = [...LACKING];
  member.nodes.forEach(
    (about, node) => (member.views[about.column] = view(model.findings[about.column], about, node)),
  );
  const multinet = member.parts.length > 1;
  member.plans = member.parts.map((part, outcome) =>
    prepare(part, multinet ? [outcome] : CLASSES, member.sizes),
  );
}

/** The share of a number that counts in each state, along the ramps of soft cuts. */
function rampShares(ramps, number, curved = false) {
  const above = range(ramps.length / 2).map((cut) => {
    const [low, high] = ramps.slice(2 * cut, 2 * cut + 2);
    const along = number >= high ? 1 : number > low ? (number - low) / (high - low) : 0;
    return curved ? along ** 3 / (along ** 3 + (1 - along) ** 3) : along;
  });
  return [1, ...above].map((share, state) => Math.max(share - (above[state] ?? 0), 0));
}

/** The weight that an entry gives each of a member's states. */
function weigh({ size, group, share, ramps, curved, points }, entry, outcome) {
  const weights = new Float64Array(size);
  if (!entry) return weights.fill(1);
  if (entry.likelihoods) {
    entry.likelihoods.forEach((likelihood, state) => (weights[group[state]] += likelihood * share[state]));
    return weights;
  }
  if (!ramps || entry.number === undefined) {
    weights[group[entry.state]] = share[entry.state];
    return weights;
  }
  const shares = rampShares(ramps, entry.number, curved);
  const own = shares.map((_, state) => (points ? points[state * CLASSES.length + outcome] : 0));
  const mean = sum(shares.map((part, state) => part * own[state]));
  shares.forEach(
    (part, state) => (weights[state] = part && part * Math.exp(mean - own[state]) * share[entry.state]),
  );
  return weights;
}

/** An entry's weight for each of the model's own states. */
const stateWeights = (finding, entry) =>
  entry?.likelihoods ?? range(finding.size).map((state) => (!entry || state === entry.state ? 1 : 0));

const dot = (first, second) => first.reduce((total, number, place) => total + number * second[place], 0);
const ADDED_TESTS = model.findings.filter((finding) => finding.results);

/**
 * Log joints for one case, each as [member][class]. `known` holds the entries by column.
 *
 * `all` is log P(class, evidence). `given(finding, entry)` is the same with another entry, or none, for one
 * finding, and `within(finding, from, to)` with "its state is at least `from`, and below `to`".
 * No member holds a test that was added to the model, so a joint has their log likelihoods apart, as `tested`.
 */
function logJoints(known) {
  const runs = model.members.map((member) =>
    CLASSES.map((outcome) => {
      const weights = member.views.map((seen, column) => weigh(seen, known[column], outcome));
      const plan = member.plans[member.plans.length > 1 ? outcome : 0];
      const { value, byWeight, logScale } = runPlan(
        plan,
        outcome,
        member.nodes.map((node) => weights[node.column]),
      );
      const slopes = member.views.map(({ node }, column) =>
        node === null ? [value / weights[column][0]] : byWeight[node],
      );
      const lacking = member.views.map(({ node }, column) =>
        node === null ? Math.log(weights[column][0]) : 0,
      );
      return { value, slopes, logScale: logScale + sum(lacking) };
    }),
  );
  const joint = (value, finding, weights) => {
    const logs = runs.map((byClass, m) =>
      byClass.map((run, c) => Math.log(value(run, model.members[m], c)) + run.logScale),
    );
    const weightsOf = (test) => (test === finding ? weights() : stateWeights(test, known[test.column]));
    logs.tested = CLASSES.map((c) =>
      sum(ADDED_TESTS.map((test) => Math.log(dot(weightsOf(test), test.results[c])))),
    );
    return logs;
  };
  const given = (finding, entry) => {
    const value = ({ slopes }, { views }, c) =>
      dot(weigh(views[finding.column], entry, c), slopes[finding.column]);
    return joint(value, finding, () => stateWeights(finding, entry));
  };
  const within = (finding, from, to) => {
    const value = ({ slopes }, { views }) => {
      const { group, share } = views[finding.column];
      let total = 0;
      for (let state = from; state < to; state++)
        total += share[state] * slopes[finding.column][group[state]];
      return total;
    };
    return joint(value, finding, () =>
      range(finding.size).map((state) => (state >= from && state < to ? 1 : 0)),
    );
  };
  return { all: joint((run) => run.value), given, within };
}
