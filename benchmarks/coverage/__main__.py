"""Run the simulation, print its tables, and exit with 1 if a figure misses a bar."""

import click

from benchmarks.coverage.grid import KINDS
from benchmarks.coverage.table import family, table
from benchmarks.coverage.trials import simulate


@click.command()
@click.argument("kinds", nargs=-1, type=click.Choice(list(KINDS)))
@click.option("--trials", default=100, show_default=True, type=click.IntRange(20), help="Test sets in a round.")
@click.option("--seed", default=0, show_default=True)
def main(kinds: tuple[str, ...], trials: int, seed: int) -> None:
    """Measure the intervals and tests on some kinds of case, or on all."""
    by_kind = {}
    for kind in kinds or KINDS:
        click.echo(f"Simulating {kind}", err=True)
        by_kind[kind] = [figure for case in KINDS[kind] for figure in simulate(case, trials, seed)]
    figures = [figure for found in by_kind.values() for figure in found]
    by_metric = {name: [f for f in figures if family(f) == name] for name in sorted(set(map(family, figures)))}
    click.echo("\n".join([*table("Kind", by_kind), "", *table("Metric", by_metric), ""]))
    misses = [f"Missed: {figure}: {bar} {value:.3f}" for figure in figures for bar, value in figure.beyond().items()]
    cases = len({figure.case for figure in figures})
    click.echo("\n".join([*misses, f"{len(figures):,} figures in {cases} cases, {len(misses)} beyond a bar."]))
    raise SystemExit(bool(misses))


main()
