// The reasons to trust an answer less. `known` are the entries that the model can use.

const descending = (items, key) => [...items].sort((first, second) => key(second) - key(first) || 0);

function refuseImpossible(known, joints) {
  if (isPossible(joints.all)) return;
  const culprits = known
    .filter((entry) => isPossible(joints.given(entry.finding, null)))
    .map((entry) => entry.phrase);
  const advice = culprits.length
    ? `Check ${listed(culprits, 6)}.`
    : "More than one of them would have to change.";
  throw new WorkbenchError(`In this network these findings are impossible, so there is no answer. ${advice}`);
}

function outOfRange({ finding, phrase }) {
  return {
    kind: "out_of_range",
    message: fill(wording.OUT_OF_RANGE, { finding: phrase, range: trainingRange(finding) }),
  };
}

/** Jensen's conflict measure, for all the findings and for each against the others. */
function unusual(known, joints) {
  if (known.length < 2) return null;
  const logEvidence = (joint) => logSum(VOTING.map((m) => logSum(joint[m]) + Math.log(SHARES[m])));
  const together = logEvidence(joints.all);
  // To the members, an added test's results are equally likely.
  const chances = (finding) => (finding.results ? [0.5, 0.5] : unpackLogs(finding.marginal));
  const alone = known.map((entry) =>
    Math.log(dot(stateWeights(entry.finding, entry), chances(entry.finding))),
  );
  const misfit = known.map(
    (entry, place) => alone[place] - together + logEvidence(joints.given(entry.finding, null)),
  );
  const worst = largest(misfit);
  if (sum(alone) - together < Math.log(rules.rarer) && worst < Math.log(rules.rarer * known.length))
    return null;
  const suspects = descending(range(known.length), (place) => misfit[place]).slice(0, 3);
  const phrases = suspects.filter((place) => misfit[place] >= worst / 2).map((place) => known[place].phrase);
  const advice = phrases.length ? ` Check ${listed(phrases)}.` : "";
  return { kind: "unusual", message: fill(wording.UNUSUAL, { advice }) };
}

/** The training patients who share the known parents' states, and the parents that were looked at. */
function patientsBehind(cpt, states, sizes) {
  if (cpt.split) {
    const tested = [];
    let position = 0;
    for (
      ;
      states.has(cpt.split[position]);
      position = cpt.first[position] + states.get(cpt.split[position])
    ) {
      tested.push(cpt.split[position]);
    }
    return [cpt.patients[position], tested];
  }
  if (!cpt.patients) return [0, []];
  let rows = [0];
  for (const parent of cpt.parents) {
    const open = states.has(parent) ? [states.get(parent)] : range(sizes[parent]);
    rows = rows.flatMap((row) => open.map((state) => row * sizes[parent] + state));
  }
  return [sum(rows.map((row) => cpt.patients[row])), cpt.parents.filter((parent) => states.has(parent))];
}

/** In one member, the smallest group behind a rare value, or behind a table row that the answer leans on. */
function thinnestGroup(member, known, rare, swaying, leading) {
  const multinet = member.parts.length > 1;
  const entries = new Map(known.map((entry) => [member.views[entry.finding.column].node, entry]));
  entries.delete(null);
  const states = new Map(
    [...entries].map(([node, { finding, state }]) => [node, member.views[finding.column].group[state]]),
  );
  const outcome = member.nodes.length;
  states.set(outcome, leading);
  let thinnest = { count: rules.fewAlike, names: "" };
  const consider = (count, nodes) => {
    const alike = nodes.filter((node) => node !== outcome).map((node) => entries.get(node));
    // Names settle a tie.
    const names = nodes.map((node) => entries.get(node)?.finding.name ?? model.outcome.name).join("\0");
    const thinner = count < thinnest.count || (count === thinnest.count && names < thinnest.names);
    if (thinner) thinnest = { count, alike, names, byOutcome: nodes.includes(outcome) };
  };
  const sways = (node) => swaying.includes(entries.get(node)?.finding);
  member.parts[multinet ? leading : 0].cpts.forEach((cpt, node) => {
    if (!states.has(node)) return;
    const finding = entries.get(node)?.finding;
    const { counts, points } = member.nodes[node] ?? {};
    if (rare.includes(finding) && counts.length) {
      // A number on a curve leans on its neighbours, if it has any.
      const state = states.get(node),
        real = counts.slice(0, counts.length - (finding.size - finding.real));
      consider(points ? Math.min(sum(real.slice(0, state + 1)), sum(real.slice(state))) : counts[state], [
        node,
      ]);
    }
    const parents = cpt.parents.filter((parent) => entries.has(parent));
    const through = (multinet || cpt.parents.includes(outcome)) && parents.some(sways);
    if (!parents.length || !(sways(node) || node === outcome || through)) return;
    const [count, tested] = patientsBehind(cpt, states, member.sizes);
    if (tested.length) consider(count, multinet ? [...tested, outcome] : tested);
  });
  return thinnest.alike ? thinnest : null;
}

/** Why the answer rests on few training patients, or "". `influences` are for the leading outcome. */
function fewPatientsCause(known, influences, leading) {
  const had = (count, values) => `${count ? `only ${count}` : "none"} had ${values}`;
  const outcome = (c) => outcomePhrase(model.outcome.labels[c]);
  const findings = (some) => some.map((each) => each.entry.finding);
  const sway = ({ weight, alone }) => Math.max(Math.abs(weight), Math.abs(alone));
  const swaying = findings(
    descending(influences, sway)
      .slice(0, rules.mostChecked)
      .filter((each) => sway(each) >= rules.swaying),
  );
  const rare = findings(
    influences.filter((each) => sway(each) && each.entry.finding.counts[each.entry.state] < rules.fewAlike),
  );
  const thin = descending(model.rows ? VOTING : [], (m) => SHARES[m])
    .map((m) => [SHARES[m], thinnestGroup(model.members[m], known, rare, swaying, leading)])
    .filter(([, group]) => group);
  if (sum(thin.map(([share]) => share)) > 0.5) {
    const { count, alike, byOutcome } = thin[0][1];
    const values = [...alike.map((entry) => entry.phrase), ...(byOutcome ? [outcome(leading)] : [])];
    return had(count, `${alike.length ? "values like " : ""}${listed(values, 4)}`);
  }
  const { counts } = model.outcome;
  const scarce = [leading, model.positive].find((c) => counts[c] < rules.fewWithOutcome);
  if (scarce !== undefined) return had(counts[scarce], outcome(scarce));
  if (!model.rows || model.rows >= rules.fewInAll) return "";
  return `the model was learned from ${counted(model.rows, "patient")}`;
}

/** A caution for each number that counts as unknown, since for this patient 999 may be a measurement. */
function gapCodesAmong(values) {
  return Object.entries(values)
    .flatMap(splitFinding)
    .map(([name, value]) => entryOf(findingNamed(name), null, String(value).trim()))
    .filter(({ finding, value }) => finding.gapNumbers.includes(parseNumber(value)))
    .map(({ phrase }) => ({ kind: "gap_code", message: fill(wording.GAP_CODE, { finding: phrase }) }));
}

function cautionsOf(values, entries, known, joints, influences, leading) {
  const certain = known.filter((entry) => !entry.likelihoods);
  const cause = fewPatientsCause(
    certain,
    influences.filter(({ entry }) => certain.includes(entry)),
    leading,
  );
  return [
    ...model.doubts,
    ...entries.filter((entry) => entry.outOfRange).map(outOfRange),
    ...gapCodesAmong(values),
    unusual(known, joints),
    cause && { kind: "few_patients", message: fill(wording.FEW_PATIENTS, { cause }) },
  ].filter(Boolean);
}
