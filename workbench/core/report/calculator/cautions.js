// The reasons to trust an answer less. `known` are the entries that the model can use.

const descending = (items, key) => [...items].sort((first, second) => key(second) - key(first) || 0);

function refuseImpossible(known, joints) {
  if (isPossible(joints.all)) return;
  const culprits = known.filter((entry) => isPossible(joints.given(entry.finding, null))).map((entry) => entry.phrase);
  const advice = culprits.length ? `Check ${listed(culprits, 6)}.` : "More than one of them would have to change.";
  throw new WorkbenchError(`In this network these findings are impossible, so there is no answer. ${advice}`);
}

function outOfRange({ finding, phrase }) {
  const span = `${finding.span.map(numberText).join(" to ")} ${finding.unit}`.trim();
  return { kind: "out_of_range", message: fill(wording.OUT_OF_RANGE, { finding: phrase, range: span }) };
}

/** Jensen's conflict measure, for all the findings and for each against the others. */
function unusual(known, joints) {
  if (known.length < 2) return null;
  const logEvidence = (joint) => logSum(VOTING.map((m) => logSum(joint[m]) + Math.log(SHARES[m])));
  const together = logEvidence(joints.all);
  // To the members, an added test's results are equally likely.
  const chances = (finding) => (finding.results ? [0.5, 0.5] : unpack(finding.marginal));
  const alone = known.map((entry) => Math.log(dot(stateWeights(entry.finding, entry), chances(entry.finding))));
  const misfit = known.map((entry, place) => alone[place] - together + logEvidence(joints.given(entry.finding, null)));
  const worst = largest(misfit);
  if (sum(alone) - together < Math.log(rules.rarer) && worst < Math.log(rules.rarer * known.length)) return null;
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
    for (; states.has(cpt.split[position]); position = cpt.first[position] + states.get(cpt.split[position])) {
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
  const states = new Map([...entries].map(([node, { finding, state }]) => [node, member.views[finding.column].group[state]]));
  let thinnest = { count: rules.fewAlike, names: "" };
  const consider = (count, nodes, byOutcome) => {
    const alike = nodes.map((node) => entries.get(node));
    const names = alike.map((entry) => entry.finding.name).join("\0"); // they settle a tie
    const thinner = count < thinnest.count || (count === thinnest.count && names < thinnest.names);
    if (thinner && alike.length) thinnest = { count, alike, names, byOutcome };
  };
  member.parts[multinet ? leading : 0].cpts.forEach((cpt, node) => {
    const finding = entries.get(node)?.finding;
    if (rare.includes(finding)) consider(member.nodes[node].counts[states.get(node)], [node], false);
    if (swaying.includes(finding) || node === member.nodes.length) consider(...patientsBehind(cpt, states, member.sizes), multinet);
  });
  return thinnest.alike ? thinnest : null;
}

/** Why the answer rests on few training patients, or "". `influences` are for the leading outcome. */
function fewPatientsCause(known, influences, leading) {
  const outcome = outcomePhrase(model.outcome.labels[leading]);
  const few = (count) => (count ? `only ${count}` : "none");
  const findings = (some) => some.map((each) => each.entry.finding);
  const swaying = findings(influences.slice(0, rules.mostChecked).filter((each) => Math.abs(each.weight) >= rules.swaying));
  const rare = findings(influences.filter(({ weight, entry }) => weight && entry.finding.counts[entry.state] < rules.fewAlike));
  const thin = descending(model.rows ? VOTING : [], (m) => SHARES[m])
    .map((m) => [SHARES[m], thinnestGroup(model.members[m], known, rare, swaying, leading)])
    .filter(([, group]) => group);
  if (sum(thin.map(([share]) => share)) > 0.5) {
    const { count, alike, byOutcome } = thin[0][1];
    return `${few(count)} had values like ${listed([...alike.map((entry) => entry.phrase), ...(byOutcome ? [outcome] : [])], 4)}`;
  }
  if (model.outcome.counts[leading] < rules.fewWithOutcome) return `${few(model.outcome.counts[leading])} had ${outcome}`;
  if (!model.rows || model.rows >= rules.fewInAll) return "";
  return `the model was learned from ${model.rows} patient${model.rows === 1 ? "" : "s"}`;
}

function cautionsOf(entries, known, joints, influences, leading) {
  const certain = known.filter((entry) => !entry.likelihoods);
  const cause = fewPatientsCause(certain, influences.filter(({ entry }) => certain.includes(entry)), leading);
  return [
    ...entries.filter((entry) => entry.outOfRange).map(outOfRange),
    unusual(known, joints),
    cause && { kind: "few_patients", message: fill(wording.FEW_PATIENTS, { cause }) },
  ].filter(Boolean);
}
