"""Complete the first letters of a label, where they can mean nothing else."""

import re

from workbench.core.data.cells import spelling_key
from workbench.core.data.variable import Variable

# Whole answers in their own right, which are also how many unrelated labels begin: "no" is not "normal".
_NO = "n no non not none nil neg negative absent false nein nee nej nei nie ne nem nu não nao ei нет ні не"
_YES = "y yes pos positive present true j ja oui si sí sì sim da tak ano igen evet kyllä да так"
_ANSWERS = [frozenset(words.split()) for words in (_NO, _YES)]
_NUMERAL = re.compile(r"(.*\d[.,]?|(.* )?(i{1,3}|iv|vi{1,3})|.*[+-])")


def labels_begun(variable: Variable, text: str) -> list[str]:
    """The labels that begin with the text."""
    key = spelling_key(text)
    return [label for label in variable.labels if spelling_key(label).startswith(key)]


def complete_label(variable: Variable, text: str) -> str:
    """The label that the text is or plainly begins, "" for the start of "unknown", else the text itself."""
    if (state := variable.state_of(text.strip())) is not None:
        return variable.labels[state]
    key, begun = spelling_key(text), labels_begun(variable, text)
    if "unknown".startswith(key) and (len(key) > 1 or not begun):
        return text if begun else ""
    return begun[0] if len(begun) == 1 and _abbreviates(key, spelling_key(begun[0])) else text


def _abbreviates(key: str, label: str) -> bool:
    """Whether the start of a label stands for it, and is not a word or a grade of its own."""
    if label[len(key) :].startswith(" "):
        return True
    for answers in _ANSWERS:
        if key in answers:
            return label.split()[0] in answers and (len(key) == 1 or " " not in label)
    # "1" is not "10", "II" is not "III", and "+" is not "++".
    return not (_NUMERAL.fullmatch(key) and (key != "i" or _NUMERAL.fullmatch(label)))
