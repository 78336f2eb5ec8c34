"""The papers' claims, each with a verdict that is computed from the results."""

import pandas as pd

from skinrepro.report import change_items, navarro_claims, navarro_items, vesal_claims, vesal_items
from skinrepro.report.cells import BLANK
from skinrepro.report.verdicts import UNTESTED, Claim, Finding
from skinrepro.runs.results import Results

CLAIMS = (*vesal_claims.CLAIMS, *navarro_claims.CLAIMS)
_EVIDENCE = vesal_items.ITEMS | navarro_items.ITEMS | change_items.NAVARRO_ITEMS
_COLUMNS = ["claim", "published", "ours (95% interval)", "how the protocols differ", "verdict"]


def finding_on(claim: Claim, results: Results) -> Finding:
    """What the results say about a claim. Only a reproduction gives a verdict."""
    why_missing = _EVIDENCE[claim.evidence].why_missing(results)
    if why_missing:
        return Finding(why_missing, BLANK, UNTESTED)
    finding = claim.judge(results)
    return finding if results.is_reproduction else finding._replace(verdict=UNTESTED)


def claims(results: Results) -> pd.DataFrame:
    """A row for each claim of both papers."""
    rows = [[claim.text, claim.published, *finding_on(claim, results)] for claim in CLAIMS]
    return pd.DataFrame(rows, columns=_COLUMNS)
