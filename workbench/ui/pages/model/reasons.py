"""Why a finding was kept or dropped, in sentences."""

from workbench.core.learning.trace import MultinetTrace, SearchTrace
from workbench.core.report.graph.network import hidden_remark
from workbench.core.report.graph.tables import bits
from workbench.ui.pages.model.delta import plain
from workbench.ui.pages.model.shown import Shown
from workbench.ui.widgets.text import counted


def standing(shown: Shown, name: str) -> str:
    """Where a node is, seen from the outcome."""
    graph = shown.graph
    if name == graph.outcome:
        return f"The outcome. Its Markov blanket holds {counted(len(graph.blanket), 'finding')}."
    if shown.model.score and graph.variables[name].auxiliary:
        return hidden_remark(shown.model)
    own = next((link for link in graph.links if set(link.pair) == {name, graph.outcome}), None)
    if own is not None and own.share is not None:
        return f"Linked to the outcome in {own.share:.0%} of the members."
    if own is not None:
        return f"A {'parent' if own.parent == name else 'child'} of the outcome."
    if name in graph.blanket:
        return "It shares a child with the outcome."
    if name in graph.linked:
        return (
            "Outside the Markov blanket: it counts only while findings nearer the outcome are unknown, "
            "or are numbers near a soft cut."
        )
    return "Not linked to the outcome, so it does not change the answer."


def verdict(shown: Shown, name: str, part: int = 0) -> tuple[str, str]:
    """A heading and the reason; both empty where there is nothing to say."""
    variable, trace = shown.graph.variables[name], shown.fit.learned.trace
    if name == shown.graph.outcome:
        return "", ""
    if not variable.usable and shown.model.score:
        return "Left out", "Given the findings in the score, it did not help to predict held-out patients."
    if not variable.usable and variable.is_number:
        return "Not used", "No cut point of it tells the outcomes apart. Keep it to cut it at its median."
    if not variable.usable:
        return "Not used", "It has only one value."
    if name not in shown.places:
        return "", ""
    if shown.search is not None and shown.skeleton is not None:
        return _elimination(shown, shown.search, name)
    if isinstance(trace, MultinetTrace) and shown.member is not None:
        place, order = shown.places[name], shown.member.parts[part].order
        passing = trace.information[part, place] > trace.threshold[part, place]
        passing[place] = False
        total = bits(trace.information[part, place][passing].sum())
        reason = f"M is above φ with {counted(int(passing.sum()), 'other finding')}, for {total} bits in all."
        reason = reason if passing.any() else "M is above φ with no other finding."
        return f"Number {order.index(place) + 1} of {len(order):,} by influence", reason
    return "", ""


def _elimination(shown: Shown, trace: SearchTrace, name: str) -> tuple[str, str]:
    place, outcome, settings = shown.places[name], len(shown.places) - 1, shown.settings
    uncertainty, contribution = trace.uncertainty[outcome, :-1], trace.contribution[outcome, place]
    rank = int((uncertainty > uncertainty[place]).sum()) + 1
    lines = [f"SU {bits(uncertainty[place])} with the outcome, number {rank:,} of {outcome:,}."]
    candidate, paired = trace.candidates[outcome, place], trace.skeleton[outcome, place]
    if trace.delta == 0:
        lines.append("At δ = 0 no finding is dropped.")
    elif settings is not None and name in settings.kept:
        lines.append("You keep it, whatever δ says.")
    else:
        settled = round(contribution * shown.model.card.rows)
        rows = counted(settled, "row") if settled else "no row"
        sign = "≥" if candidate else "<"
        lines.append(
            f"CC {bits(contribution)} {sign} δ {plain(trace.delta)}: it settles {rows} that the rest do not."
        )
    if paired and not candidate:
        if any(place in pair for pair in trace.rescued):
            lines.append("It joined the skeleton as one of an interacting pair.")
        elif settings is not None and {name, shown.graph.outcome} in map(set, settings.required_arcs):
            lines.append("Your required arc joins the pair all the same.")
        else:
            lines.append("OR joins the pair all the same, as the outcome is among its own candidates.")
    elif candidate and not paired:
        lines.append("AND leaves the pair out, as the outcome is not among its own candidates.")
    return "Kept as a candidate" if candidate else "Dropped as a candidate", " ".join(lines)
