"""A place in a text, which knows its line: the BIF and Hugin readers move one along with patterns."""

import re

from workbench.core.formats.networks.node import FileFault
from workbench.core.phrases import quoted

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"\S{1,60}")


class Scanner:
    def __init__(self, text: str, comments: re.Pattern[str]) -> None:
        """`comments` matches comments, and in its first group what only looks like one, such as a string."""
        self.text = comments.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
        self.place = 0
        self._counted, self._line = 0, 1

    @property
    def line(self) -> int:
        """The line of whatever comes next."""
        self._skip_space()
        self._line += self.text.count("\n", self._counted, self.place)
        self._counted = self.place
        return self._line

    @property
    def at_end(self) -> bool:
        self._skip_space()
        return self.place == len(self.text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._skip_space()
        if found := pattern.match(self.text, self.place):
            self.place = found.end()
        return found

    def expect(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise self.unexpected(what)

    def unexpected(self, what: str) -> FileFault:
        line, word = self.line, _WORD.match(self.text, self.place)
        found = f"found {quoted(word[0])}" if word else "the file ends"
        return FileFault(line, f"expected {what}, but {found}")

    def _skip_space(self) -> None:
        space = _SPACE.match(self.text, self.place)
        assert space
        self.place = space.end()
