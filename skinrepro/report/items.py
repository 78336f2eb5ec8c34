"""What the report needs to know about one table or figure, and whether a run has what that takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from skinrepro.methods import Family, methods_of
from skinrepro.report.sources import Source
from skinrepro.runs.results import Results
from skinrepro.runs.tables import TABLES

SCORED_BY: dict[Family, str] = {
    "vesal": "04_two_stage",
    "navarro": "05_lf_slic",
    "baseline": "05_lf_slic",
    "kit": "08_shipped_model",
}
ALL_FAMILIES = tuple(SCORED_BY)


@dataclass(frozen=True)
class Item:
    """One table or figure.

    Attributes:
        kind: A table and a chart are computed from result files. A picture shows images, so a notebook draws it.
        title: Its heading.
        make: Takes the `Results` and returns a DataFrame or a Figure. A picture's takes the samples and the `Run`.
        note: How to read it.
        needs: A table of results that even a complete run may lack, such as one made from a user's pairs.
        otherwise: What to say in the item's place if that table is absent.
        reads: The tables of results that it cannot do without, apart from the methods' scores.
        families: Whose scores it shows. One scored family is enough to make it.
        drawn_by: The notebook that draws a picture.
        measured_on: Says what data it shows, if `sources.source_of` cannot tell.
        row_links: For each row of a table, the key of the item that holds its evidence.
    """

    kind: Literal["table", "chart", "picture"]
    title: str
    make: Callable
    note: str
    needs: str = ""
    otherwise: str = ""
    reads: tuple[str, ...] = ()
    families: tuple[Family, ...] = ()
    drawn_by: str = ""
    measured_on: Callable[[Results], Source] | None = None
    row_links: tuple[str, ...] = ()

    def why_missing(self, results: Results) -> str:
        """What to run so that this table or chart can be made. Empty if it can be made now."""
        if self.needs and self.needs not in results:
            return f"{self.otherwise} It comes from {TABLES[self.needs]}.ipynb."
        notebooks = self._writers_of_absent_tables(results)
        unscored = self._unscored(results)
        shows_any_method = self.families == ALL_FAMILIES and "segmentation" in results  # a user's own, too
        if len(unscored) == len(self.families) and not shows_any_method:
            notebooks += [SCORED_BY[family] for family in unscored]
        return f"No results yet. Run {_listed(notebooks)}." if notebooks else ""

    def what_is_left_out(self, results: Results) -> str:
        """What to run so that a table or chart of some methods shows them all. Empty if it does."""
        notebooks = [SCORED_BY[family] for family in self._unscored(results)]
        return f"Some methods are not scored yet. Run {_listed(notebooks)}." if notebooks else ""

    def notebooks_to_run(self, results: Results) -> list[str]:
        """The notebooks that would complete this table or chart, apart from one that needs the user's own input."""
        return self._writers_of_absent_tables(results) + [SCORED_BY[family] for family in self._unscored(results)]

    def _writers_of_absent_tables(self, results: Results) -> list[str]:
        return [TABLES[table] for table in self.reads if table not in results]

    def _unscored(self, results: Results) -> list[Family]:
        if not self.families:
            return []
        return [family for family in self.families if not scored_methods(results, family)]


def scored_methods(results: Results, *families: Family) -> list[str]:
    """The registered methods of these families that have scores in the run, in the registry's order."""
    if "segmentation" not in results:
        return []
    scored = set(results.scores()["method"])
    return [method.name for method in methods_of(*families) if method.name in scored]


def _listed(notebooks: list[str]) -> str:
    return " and ".join(f"{notebook}.ipynb" for notebook in sorted(set(notebooks)))
