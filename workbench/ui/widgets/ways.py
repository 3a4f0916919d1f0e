"""The two ways on from a table, which the samples' cards and the Data page both offer."""

from typing import NamedTuple


class Way(NamedTuple):
    text: str
    tip: str
    learner: str
    page: str


DIAGNOSE = Way("Diagnose", "Diagnose with the best readable model, the risk score", "score", "diagnose")
TUNE = Way("Tune a network", "Open CCBN, with δ, AND/OR, beam width and look-ahead", "ccbn", "model")
