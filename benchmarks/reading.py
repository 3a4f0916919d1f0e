"""Time the reader on each format, small and large, and large CSV against a bare `pandas.read_csv`.

    python benchmarks/reading.py [--rows 1000000] [--only csv]

"Stall" is the longest that another thread, such as the window's, had to wait for the interpreter.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat
import xlsxwriter

from workbench import Study
from workbench.core.data.notices.review import review
from workbench.core.data.reading.reader import open_table
from workbench.core.data.schema import Schema


def registry(rows):
    """40 columns: an id, 12 measurements with gaps, 12 counts, 14 columns of labels and an outcome."""
    rng = np.random.default_rng(0)
    columns = {"id": pd.Series(np.arange(rows)).astype("str").radd("P")}
    for n in range(12):
        values = rng.normal(100, 20, rows).round(n % 3 + 1)
        columns[f"measure{n}"] = np.where(rng.random(rows) < 0.05, np.nan, values)
    for n in range(12):
        columns[f"count{n}"] = rng.poisson(3 + 10 * n, rows)
    for n in range(15):
        labels = ["no", "yes", "mild", "severe", "unclear"][: 2 + n % 4]
        columns[f"label{n}"] = pd.Categorical.from_codes(rng.integers(len(labels), size=rows), labels)
    return pd.DataFrame(columns).rename(columns={"label14": "outcome"})


def unrounded(rows):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 40))).add_prefix("x")


def write_csv(frame, path, delimiter=",", header=True):
    options = pyarrow.csv.WriteOptions(include_header=header, delimiter=delimiter, quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, options)


def write_european(frame, path):
    write_csv(frame, path, ";")
    path.write_bytes(path.read_bytes().replace(b".", b","))


def write_accented(frame, path):
    write_csv(frame, path)
    path.write_bytes(path.read_bytes().replace(b"severe", "sévère".encode()))


def write_gzip(frame, path):
    write_csv(frame, path)
    path.write_bytes(gzip.compress(path.read_bytes(), 1))


def write_arff(frame, path):
    write_csv(frame, path, header=False)
    kinds = [
        "{" + ",".join(dtype.categories) + "}"
        if dtype == "category"
        else "string"
        if dtype == "str"
        else "real"
        for dtype in frame.dtypes
    ]
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True))
    path.write_text(f"@relation registry\n{header}@data\n{path.read_text()}")


def write_xlsx(frame, path):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([frame.columns, *frame.astype(object).fillna("").to_numpy()]):
            sheet.write_row(number, 0, row)


# name: (file, table, writer, the share of --rows that counts as large, options for pandas)
CASES = {
    "csv": ("t.csv", registry, write_csv, 1, {}),
    "csv, unrounded": ("t.csv", unrounded, write_csv, 1, {}),
    "csv, decimal commas": ("t.csv", registry, write_european, 1, {"sep": ";", "decimal": ","}),
    "csv, accents": ("t.csv", registry, write_accented, 1, {}),
    "csv, gzip": ("t.csv.gz", registry, write_gzip, 1, {}),
    "arff": ("t.arff", registry, write_arff, 0.1, None),
    "xlsx": ("t.xlsx", registry, write_xlsx, 0.05, None),
    "spss": ("t.sav", registry, pyreadstat.write_sav, 0.1, None),
    "stata": ("t.dta", registry, pyreadstat.write_dta, 0.1, None),
    "sas transport": ("t.xpt", registry, pyreadstat.write_xport, 0.1, None),
}


def whole_commands(folder):
    """The wall and processor time of two commands, each from a fresh start."""
    wide, long, model = (Path(folder, name) for name in ("wide.csv", "long.csv", "m.bnmodel"))
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 19_999)).round(3)).add_prefix("g")
    write_csv(genes.assign(outcome=["no", "yes"] * 100), wide)
    table = registry(200_000).iloc[:, -30:]
    table["outcome"] = np.where(table["count1"] + table["count2"] > 36, "yes", "no")
    write_csv(table, long)
    Study.open(table[:2000], target="outcome").learn().save(model)
    for words in (["inspect", wide], ["predict", model, long, "-o", Path(folder, "out.xlsx")]):
        start, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-m", "workbench", *words], capture_output=True, check=True)
        processor = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{words[0]:32}{time.perf_counter() - start:9.2f}{processor:9.2f}")


def timed(work, *arguments, **options):
    """The result, seconds, processor seconds and longest stall of work done on another thread."""
    results = []
    worker = threading.Thread(target=lambda: results.append(work(*arguments, **options)))
    start, processor, stall = time.perf_counter(), time.process_time(), 0.0
    worker.start()
    last = start
    while worker.is_alive():
        worker.join(0.005)
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    return results[0], time.perf_counter() - start, time.process_time() - processor, stall


def report(name, rows, timing, note=""):
    _, seconds, processor, stall = timing
    print(f"{name:22}{rows:>10,}{seconds:9.2f}{processor:9.2f}{1000 * stall:10.0f}  {note}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", choices=CASES, action="append")
    parser.add_argument("--commands", action="store_true", help="time a wide inspect and a long predict")
    arguments = parser.parse_args()
    print(f"{'40 columns':22}{'rows':>10}{'seconds':>9}{'CPU':>9}{'stall ms':>10}")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.commands:
            return whole_commands(folder)
        for name in arguments.only or CASES:
            file, table, write, share, for_pandas = CASES[name]
            path = Path(folder, file)
            for rows in (1000, int(share * arguments.rows)):
                write(table(rows), path)
                if rows == 1000:
                    open_table(path)  # imports
                timing, note = timed(open_table, path), ""
                assert timing[0].frame.shape == (rows, 40)
                if for_pandas is not None and rows > 1000:
                    _, seconds, processor, _ = timed(pd.read_csv, path, **for_pandas)
                    note = (
                        f"{timing[1] / seconds:.2f} of pandas' time, {timing[2] / processor:.2f} of its CPU"
                    )
                report(name, rows, timing, note)
                if name == "csv":
                    review(timing[0], Schema(target="outcome"))  # compiles
                    report("  its notices", rows, timed(review, timing[0], Schema(target="outcome")))


if __name__ == "__main__":
    main()
