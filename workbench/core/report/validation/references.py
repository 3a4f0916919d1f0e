"""The sources of the methods that a report names."""

from collections.abc import Sequence

from workbench.core.report.document.blocks import Block, Heading, Paragraph, Picture, TextTable

# How the text cites each source, and its entry in the list. Learners go by their keys.
_SOURCES = {
    "selected": (
        "Benjamini and Yekutieli, 2005",
        "Benjamini Y, Yekutieli D. False discovery rate-adjusted multiple confidence intervals for selected "
        "parameters. J Am Stat Assoc 2005;100:71–81.",
    ),
    "tripod": (
        "Collins and others, 2024",
        "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting "
        "clinical prediction models that use regression or machine learning methods. BMJ 2024;385:e078378.",
    ),
    "cuts": (
        "Fayyad and Irani, 1993",
        "Fayyad UM, Irani KB. Multi-interval discretization of continuous-valued attributes for "
        "classification learning. Proc 13th Int Joint Conf on Artificial Intelligence 1993:1022–1027.",
    ),
    "tan": (
        "Friedman and others, 1997",
        "Friedman N, Geiger D, Goldszmidt M. Bayesian network classifiers. Machine Learning 1997;29:131–163.",
    ),
    "arcs": (
        "Friedman and others, 1999",
        "Friedman N, Goldszmidt M, Wyner A. Data analysis with Bayesian networks: a bootstrap approach. "
        "Proc 15th Conf on Uncertainty in Artificial Intelligence 1999:196–205.",
    ),
    "score": (
        "Lou and others, 2012",
        "Lou Y, Caruana R, Gehrke J. Intelligible models for classification and regression. Proc 18th ACM "
        "SIGKDD Int Conf on Knowledge Discovery and Data Mining 2012:150–158.",
    ),
    "t_test": (
        "Nadeau and Bengio, 2003",
        "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning 2003;52:239–281.",
    ),
    "update": (
        "Steyerberg and others, 2004",
        "Steyerberg EW, Borsboom GJJM, van Houwelingen HC, Eijkemans MJC, Habbema JDF. Validation and "
        "updating of predictive logistic regression models: a study on sample size and shrinkage. "
        "Stat Med 2004;23:2567–2586.",
    ),
    "fbc": (
        "Su and Zhang, 2006",
        "Su J, Zhang H. Full Bayesian network classifiers. Proc 23rd Int Conf on Machine Learning "
        "2006:897–904.",
    ),
    "net_benefit": (
        "Vickers and Elkin, 2006",
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
        "Med Decis Making 2006;26:565–574.",
    ),
    "aode": (
        "Webb and others, 2005",
        "Webb GI, Boughton JR, Wang Z. Not so naive Bayes: aggregating one-dependence estimators. "
        "Machine Learning 2005;58:5–24.",
    ),
    "ccbn": (
        "Yang, 2010",
        "Yang Y-P. A consistency contribution based Bayesian network model for medical diagnosis. "
        "J Biomed Sci Eng 2010;3:488–495.",
    ),
}


def cite(key: str) -> str:
    """A space and the source in brackets, or nothing for a learner that has none."""
    return f" ({_SOURCES[key][0]})" if key in _SOURCES else ""


def reference_blocks(blocks: Sequence[Block]) -> list[Block]:
    """The sources that these blocks cite."""
    text = " ".join(map(_text, blocks))
    return [Heading("References"), *(Paragraph(entry) for cited, entry in _SOURCES.values() if cited in text)]


def _text(block: Block) -> str:
    if isinstance(block, TextTable):
        return " ".join([block.note, *(cell for row in block.rows for cell in row)])
    return block.caption if isinstance(block, Picture) else block.text
