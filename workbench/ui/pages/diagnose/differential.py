"""The page's answer for a network with several targets, and the rows of its charts."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from workbench.core.diagnosis.differential import Differential, Disease, differential
from workbench.core.diagnosis.next_tests import NextTest, Result
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.progress import Progress
from workbench.core.report.diagnosis import expert
from workbench.core.report.wording import percent, percent_range
from workbench.ui.pages.diagnose.charts import TestWords, best_tests
from workbench.ui.pages.diagnose.rows import OutcomeRow, ResultRow, Row


@dataclass(frozen=True, eq=False)
class Ranking:
    now: Differential
    pinned: Differential | None
    explained: Disease


def rank(
    network: BayesianNetwork,
    values: Mapping[str, str],
    pinned: Mapping[str, str] | None,
    wanted: str | None,
    between: Sequence[str],
    costs: Mapping[str, float],
    progress: Progress,
) -> Ranking:
    """The differential, with the `wanted` diagnosis to explain; or the leading one, if that one is known."""
    now = differential(network, values, between=between, costs=costs, progress=progress)
    try:
        before = None if pinned is None else differential(network, pinned, progress=progress)
    except WorkbenchError as error:
        raise WorkbenchError(f"The pinned case has no answer: unpin it. {error}") from error
    asked = (each for each in now.ranked if each.name == wanted and not each.entered)
    return Ranking(now, before, next(asked, now.ranked[0]))


def finding_order(network: BayesianNetwork, progress: Progress) -> list[str]:
    """What can be entered: the observable nodes, most telling first, and then the targets."""
    tests = differential(network, {}, progress=progress).next_tests
    return [*(test.finding for test in tests), *network.targets]


def disease_rows(ranking: Ranking) -> list[Row]:
    longest = tuple(sorted((each.title for each in ranking.now.ranked), key=len)[-3:])
    return [
        Row(label=f"{each.title}: {expert.disease_figure(each)}")
        if each.entered
        else OutcomeRow(
            key=each.name,
            label=each.title,
            marked=each.name == ranking.explained.name,
            state=0,
            probability=each.probability,
            before=each.before,
            pinned=ranking.pinned.probabilities[each.node][each.state] if ranking.pinned else None,
            labels=longest,
            tip=f"{each.title}: {percent(each.probability)}\n"
            f"The tick is the prevalence, {percent(each.before)}.\nClick for its reasons.",
        )
        for each in ranking.now.ranked
    ]


def test_rows(ranking: Ranking, opened: Container[str]) -> list[Row]:
    """The best tests. Their figures are for the diagnosis that is being explained."""
    now, disease = ranking.now, ranking.explained

    def result_row(finding: str, result: Result) -> ResultRow:
        label, after = expert.result_title(now, result, disease), result.probabilities[disease.name]
        return ResultRow(key=finding, label=label, tip=label, chance=result.chance, after=after)

    def words(test: NextTest) -> TestWords:
        moved = expert.most_moved(now, test)
        reach = percent_range(*test.reach(moved.name))
        tip = f"{test.title} bears most on {moved.title}, which it could put at {reach}."
        results = (result_row(test.finding, result) for result in test.results)
        return test.title, tip, percent_range(*test.reach(disease.name)), results

    return best_tests(now.useful_tests, words, opened)
