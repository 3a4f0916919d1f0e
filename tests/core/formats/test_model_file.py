import json
import math
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from msgspec import structs

from tests.support.networks import KINDS, random_model, softened, weighted_evidence
from tests.support.tables import learned_of, linked_table
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.formats import model_file
from workbench.core.formats.model_file import model_identity, read_model, save_model
from workbench.core.learning.settings import LEARNERS
from workbench.core.model.inference import engine
from workbench.core.model.model import Estimate, ValidationSummary


def check_round_trip(model, folder):
    save_model(model, folder / "a.bnmodel")
    again = read_model(folder / "a.bnmodel")
    for name in ("findings", "outcome", "card", "pooling"):
        assert getattr(again, name) == getattr(model, name)
    for old, new in zip(model.members, again.members, strict=True):
        assert (new.variables, new.name) == (old.variables, old.name)
        for old_part, new_part in zip(old.parts, new.parts, strict=True):
            assert new_part.order == old_part.order
            for old_cpt, new_cpt in zip(old_part.cpts, new_part.cpts, strict=True):
                for field in fields(old_cpt):
                    np.testing.assert_array_equal(getattr(new_cpt, field.name), getattr(old_cpt, field.name))
    cases = weighted_evidence(model, 0, 20)
    assert (
        engine.posterior(again, cases).probabilities == engine.posterior(model, cases).probabilities
    ).all()
    save_model(again, folder / "b.bnmodel")
    assert (folder / "b.bnmodel").read_bytes() == (folder / "a.bnmodel").read_bytes()
    assert model_identity(again) == model_identity(model)


@pytest.mark.parametrize("kind", KINDS)
def test_every_shape_of_model_comes_back_exactly(tmp_path, kind):
    check_round_trip(random_model(4, kind, states=(2, 4), zeros=0.1), tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_soft_cuts_come_back_exactly_and_are_part_of_the_identity(tmp_path, kind):
    model = random_model(4, kind, states=(2, 4))
    check_round_trip(softened(model, 0), tmp_path)
    assert len({model_identity(each) for each in (model, softened(model, 0), softened(model, 1))}) == 3


def test_an_auxiliary_node_comes_back_as_one(tmp_path):
    model = random_model(4)
    findings = (model.findings[0], replace(model.findings[1], auxiliary=True), *model.findings[2:])
    member = replace(model.members[0], variables=(*findings, model.outcome))
    check_round_trip(replace(model, findings=findings, members=(member,)), tmp_path)


def test_a_field_added_later_counts_in_the_identity_only_where_it_is_set(monkeypatch):
    @dataclass(frozen=True)
    class Later(Variable):
        note: str = ""

    def identity(**note):
        return model_identity(replace(model, outcome=Later(**vars(replace(model.outcome)), **note)))

    model = random_model(4)
    before = model_identity(model)
    monkeypatch.setattr(model_file, "Variable", Later)
    monkeypatch.setitem(model_file._FIRST_FIELDS, Later, model_file._FIRST_FIELDS[Variable])
    assert identity() == before != identity(note="set")


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_s_calibrated_model_comes_back_exactly(tmp_path, learner):
    table = linked_table(1, columns=4)
    dose = np.random.default_rng(0).normal(table["y"].cat.codes, 0.7)
    table.insert(0, "dose", np.where(dose > 2, np.nan, dose))
    check_round_trip(learned_of(table, learner, calibrate=True).model, tmp_path)


def test_members_do_not_repeat_their_variables(tmp_path):
    save_model(random_model(0, "committee", members=30), tmp_path / "m.bnmodel")
    assert (tmp_path / "m.bnmodel").read_text().count('"name":"f1"') == 1


def test_validation_is_kept_without_its_undefined_figures_and_leaves_the_identity(tmp_path):
    model = random_model(0)
    metrics = {"error": Estimate(np.float64(0.2), 0.1, 0.3), "auc": Estimate(math.nan, math.nan, math.nan)}
    summary = ValidationSummary(method="10-fold cross-validation", rows=90, metrics=metrics)
    save_model(replace(model, card=structs.replace(model.card, validation=summary)), tmp_path / "m.bnmodel")
    again = read_model(tmp_path / "m.bnmodel")
    assert again.card.validation.metrics == {"error": Estimate(0.2, 0.1, 0.3)}
    assert model_identity(again) == model_identity(model) != model_identity(random_model(1))


def cpts(content, member):
    return content["members"][member]["parts"][0]["cpts"]


def with_parents(content):
    return next(cpt for cpt in cpts(content, 0) if cpt["parents"])


def with_splits(content):
    return max(cpts(content, 1), key=lambda cpt: len(cpt["split"]))


def loop_back(content):
    table = next(cpt for cpt in cpts(content, 0) if not cpt["parents"])
    size = len(table["probabilities"])
    table.update(
        parents=[cpts(content, 0).index(table)], probabilities=table["probabilities"] * size, patients=None
    )


def soft(content):
    return next(cuts for member in content["members"] for cuts in member["soft_cuts"] if "points" in cuts)


def put(items, place, value):
    items[place] = value


DAMAGE = {
    "do not sum to 1": lambda c: put(with_parents(c)["probabilities"], 0, 0.999),
    "not between 0 and 1": lambda c: put(with_parents(c)["probabilities"], 0, -0.1),
    "do not fit its states": lambda c: with_parents(c)["probabilities"].pop(),
    "does not fit its parents": lambda c: with_parents(c)["parents"].pop(),
    "unknown parent": lambda c: put(with_parents(c)["parents"], 0, 99),
    "do not fit its table": lambda c: with_parents(c)["patients"].pop(),
    "make a cycle": loop_back,
    "leads astray": lambda c: put(with_splits(c)["first"], 0, 0),
    "a branch in the tree": lambda c: put(with_splits(c)["first"], 0, 10**6),
    "is incomplete": lambda c: with_splits(c)["first"].pop(),
    "Expected `int`": lambda c: put(with_splits(c)["split"], 0, 2**40),
    "one table for each node": lambda c: cpts(c, 0).pop(),
    "one part for each outcome": lambda c: c["members"][2]["parts"].pop(),
    "influence order": lambda c: c["members"][2]["parts"][0]["order"].append(77),
    "unknown finding": lambda c: put(c["members"][0]["findings"], 0, 99),
    "are not the model's": lambda c: put(c["variants"][0]["cuts"], 0, -7.5),
    "do not rise": lambda c: next(f for f in c["findings"] if len(f["cuts"] or ()) > 1)["cuts"].reverse(),
    "two columns are named": lambda c: c["outcome"].update(name="f1"),
    "leads to no state": lambda c: c["findings"][1].update(aliases={"a": "b"}),
    "one weight for each member": lambda c: c["pooling"]["weights"].pop(),
    "weight is out of range": lambda c: put(c["pooling"]["weights"], 0, -1),
    "weights do not sum": lambda c: put(c["pooling"]["weights"], 0, 0.999),
    "soft cuts for an unknown finding": lambda c: soft(c).update(node=99),
    "two sets of soft cuts": lambda c: c["members"][0]["soft_cuts"].append(c["members"][0]["soft_cuts"][0]),
    "takes no number": lambda c: c["members"][0].update(
        soft_cuts=[{"node": c["members"][0]["findings"].index(1), "ramps": []}]
    ),
    "soft cuts of .* do not fit": lambda c: soft(c)["ramps"].pop(),
    "out of order": lambda c: put(soft(c)["ramps"], 0, [2, 1]),
    "points do not fit the outcomes": lambda c: soft(c)["points"].pop(),
    "points of .* do not fit": lambda c: soft(c)["points"].extend([0, 0, 0]),
    "points of .* out of range": lambda c: put(soft(c)["points"], 0, 1e9),
    "marked as an auxiliary": lambda c: c["outcome"].update(auxiliary=True),
    "no network": lambda c: c["members"].clear(),
    "has no value 'maybe'": lambda c: c["card"].update(positive="maybe"),
    "threshold is not a probability": lambda c: c["card"].update(threshold=7),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_that_would_mislead_a_kernel_is_refused(tmp_path, message):
    path = tmp_path / "m.bnmodel"
    save_model(softened(random_model(5, "committee", states=(3, 4)), 0), path)
    document = json.loads(path.read_text())
    DAMAGE[message](document["content"])
    path.write_text(json.dumps(document))
    with pytest.raises(WorkbenchError, match=f"m.bnmodel is damaged: .*{message}"):
        read_model(path)
