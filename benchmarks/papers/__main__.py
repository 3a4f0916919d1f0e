"""Run what the cache lacks, and rewrite the tables of docs/papers.md.

python -m benchmarks.papers [ccbn] [fbc] [--rivals-only] [--cache FOLDER]
"""

from pathlib import Path

import click

from benchmarks.papers import nbtree, published, tables
from benchmarks.papers.runs import Results, is_rival
from benchmarks.sampled import DATA
from workbench.core.files import write_bytes

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "papers.md"
CACHE = ROOT / ".papers_cache"
HYPERTENSION = DATA / "hypertension.csv"


@click.command()
@click.argument("papers", nargs=-1, type=click.Choice(["ccbn", "fbc"]))
@click.option("--rivals-only", is_flag=True, help="Run scikit-learn and Weka, and leave the page as it is.")
@click.option("--cache", type=click.Path(path_type=Path), default=CACHE, show_default=True)
def main(papers: tuple[str, ...], rivals_only: bool, cache: Path) -> None:
    if not DATA.is_dir():
        raise click.ClickException("The public tables are not at ../shared/data.")
    paths = [path for folder in ("paper", "medical", "uci") for path in (DATA / folder).iterdir()]
    public = {path.stem: path for path in sorted(paths, key=lambda path: path.stat().st_size)}
    results = Results(cache)

    if "ccbn" in papers or not papers:
        wanted = {public[stem]: list({*published.COLUMNS, *tables.BY_DELTA}) for stem in published.ERROR}
        run(results, wanted | {HYPERTENSION: list(published.COLUMNS)}, rivals_only)
        if not rivals_only:
            rewrite(
                error=tables.ccbn_table(results, public, "error"),
                auc=tables.ccbn_table(results, public, "auc"),
                delta=tables.figure_1(results, public),
                hypertension=tables.table_5(results, HYPERTENSION),
                risks=tables.hypertension_risks(HYPERTENSION),
            )
    if "fbc" in papers or not papers:
        names = ["fbc", *published.FBC]
        if not nbtree.is_installed():
            click.echo("NBTree is not run: it needs Debian's weka and a JDK.", err=True)
            names.remove("nbtree")
        run(results, dict.fromkeys(public.values(), names), rivals_only)
        if not rivals_only:
            rewrite(counts=tables.fbc_counts(results, public))
            click.echo("Error / AUC. A win for FBC is marked w, a loss L, and a rival not run –.")
            click.echo(tables.fbc_tables(results, public))


def run(results: Results, wanted: dict[Path, list[str]], rivals_only: bool) -> None:
    for table, names in wanted.items():
        for name in filter(is_rival, names):
            results.compute(table, [name])
    for table, names in {} if rivals_only else wanted.items():
        results.compute(table, sorted(name for name in names if not is_rival(name)))


def rewrite(**sections: str) -> None:
    page = PAGE.read_text(encoding="utf-8")
    for name, text in sections.items():
        before, mark, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{mark}{text}\n{rest[rest.index('<!-- end -->') :]}"
    write_bytes(PAGE, page.encode())


if __name__ == "__main__":
    main()
