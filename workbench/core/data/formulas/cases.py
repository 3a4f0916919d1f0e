"""Work out a model's derived findings for new patients. A value that is given outright stands."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from workbench.core.data.column import distinct_cells, is_date, read_labels, read_numbers
from workbench.core.data.formulas.evaluate import Values, evaluate
from workbench.core.data.formulas.names import inputs_of
from workbench.core.data.variable import Variable


def worked_out(
    findings: Sequence[Variable], given: Mapping[str, pd.Series]
) -> Iterator[tuple[str, pd.Series]]:
    """Each derived finding that has an input among the columns given, with its gaps filled from those."""
    by_name, known = {finding.name: finding for finding in findings}, dict(given)

    def read(name: str) -> Values:
        return _values(known[name], by_name[name]) if name in known else Values("number", np.array([np.nan]))

    for name, inputs in inputs_of(findings).items():
        if not (present := [known[each] for each in inputs if each in known]):
            continue
        values = evaluate(by_name[name].formula, by_name, read, strict=False)
        cells = pd.Series(values.array(len(present[0])), present[0].index)
        if name in known:
            cells = (
                known[name]
                .astype(object)
                .where(~np.isnan(read(name).data) | cells.isna(), cells.astype(object))
            )
        if name in known or cells.notna().any():
            known[name] = cells
            yield name, cells


def _values(series: pd.Series, finding: Variable) -> Values:
    """The cells as the training table's were read. One that the finding cannot take is a gap."""
    if is_date(series):
        return Values.of_dates(series)
    codes, cells = distinct_cells(series)
    if finding.is_number:
        numbers, _ = read_numbers(cells, finding.gap_codes, finding.measure)
        return Values("number", np.append(numbers, np.nan)[codes])
    texts = read_labels(cells, finding.gap_codes)
    if finding.usable:
        texts = [_label(finding, text) for text in texts]
    places = [at if text else np.nan for at, text in enumerate(texts)]
    return Values("text", np.array([*places, np.nan])[codes], tuple(texts))


def _label(finding: Variable, text: str) -> str:
    """The finding's own label for the text. A pooled label stays itself, since an expression may name it."""
    state = finding.state_of(text)
    if state is not None and finding.labels[state] != finding.pool:
        return finding.labels[state]
    return text if finding.pool else ""
