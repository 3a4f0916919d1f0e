"""SPSS, Stata and SAS files, with their labels and declared gap codes."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from workbench.core.data.notice import Notice
from workbench.core.data.reading import limits
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import NAME_ENCODING, Declared, RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named
from workbench.core.progress import Progress

_READERS: dict[str | None, tuple[str, Any]] = {
    "spss": ("an SPSS", pyreadstat.read_sav),
    "stata": ("a Stata", pyreadstat.read_dta),
    "sas": ("a SAS", pyreadstat.read_sas7bdat),
    "xport": ("a SAS transport", pyreadstat.read_xport),
}


class _ProgressStream(io.BytesIO):
    """A stream that reports progress and can stop, which pyreadstat's one long call cannot."""

    def __init__(self, content: bytes, progress: Progress) -> None:
        super().__init__(content)
        self.size, self.progress, self.reported = len(content), progress, 0
        self.stopped: Exception | None = None

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > self.reported + 65536 and not self.stopped:
            self.reported = self.tell()
            try:
                self.progress(min(1.0, self.reported / self.size))
            except Exception as error:  # it cannot pass through the C library
                self.stopped = error
        return b"" if self.stopped else super().read(size)


def read(content: bytes, options: ReadOptions, progress: Progress) -> RawTable:
    title, read_file = _READERS[options.format]
    # Stata's and SAS's own gap codes (.a to .z) arrive as gaps. SPSS's are ordinary values.
    asked: dict[str, Any] = {"user_missing": True} if options.format == "spss" else {}
    asked |= {"output_format": "dict", "encoding": options.encoding}
    stream = _ProgressStream(content, progress.part(0, 0.8))
    try:
        _, about = read_file(io.BytesIO(content), metadataonly=True, **asked)
        limits.check_size(about.number_rows or 0, about.number_columns)
        cells, about = read_file(stream, **asked)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        if stream.stopped:
            raise stream.stopped from None
        remedies = [NAME_ENCODING] if "encod" in str(error) or "decod" in str(error) else []
        raise WorkbenchError(f"it is damaged, or not {title} file ({error}).", *remedies) from error
    if stream.stopped:
        raise stream.stopped
    table = RawTable(list(cells), [], options, stored_numbers=True)
    for position, name in enumerate(table.names):
        values = pa.array(cells.pop(name), from_pandas=True)
        limits.check_size(len(values), len(table.names))
        labels = {_code(code): text for code, text in about.variable_value_labels.get(name, {}).items()}
        table.columns.append(_texts(values))
        table.declared[position] = Declared(
            "date" if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type) else None,
            labels if options.value_labels else {},
            (about.column_names_to_labels.get(name) or "").strip(),
            _gap_codes(values, about.missing_ranges.get(name, [])),
            nominal=about.variable_measure.get(name) == "nominal" and pa.types.is_floating(values.type),
        )
        progress(0.8 + 0.2 * (position + 1) / len(table.names))
    if not table.columns or not len(table.columns[0]):
        raise WorkbenchError("it has no rows.")
    if with_gaps := [table.names[at] for at, declared in table.declared.items() if declared.gap_codes]:
        message = f"The file declares gap codes for {named(with_gaps)}. They were read as gaps."
        table.notices.append(Notice("declared_gaps", message))
    return table


def _code(value: object) -> str:
    return value.strip() if isinstance(value, str) else _texts(pa.array([value]))[0].as_py()


def _texts(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type):
        values = pc.cast(values, pa.timestamp("s"), safe=False)
    elif pa.types.is_time(values.type):
        values = pc.cast(values, pa.time32("s"), safe=False)
    # Single precision is written with its own digits: 5.1, and not 5.099999904632568.
    single = pc.cast(values, pa.float32()) if pa.types.is_floating(values.type) else values
    texts = pc.cast(
        single if single is values or single.cast(values.type).equals(values) else values, pa.string()
    )
    if pa.types.is_floating(values.type):  # Arrow would write a long whole number with an exponent
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 1e18))
        digits = pc.cast(pc.cast(pc.if_else(whole, values, 0.0), pa.int64()), pa.string())
        texts = pc.if_else(whole, digits, texts)
    return texts.fill_null("")


def _gap_codes(values: pa.Array, ranges: list[dict[str, Any]]) -> tuple[str, ...]:
    """Single codes, and the values that occur within a declared range."""
    codes = [gap["lo"] for gap in ranges if gap["lo"] == gap["hi"]]
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        for gap in ranges:
            codes += np.unique(numbers[(numbers >= gap["lo"]) & (numbers <= gap["hi"])]).tolist()
    return tuple(dict.fromkeys(filter(None, map(_code, codes))))
