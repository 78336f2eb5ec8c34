"""`skinrepro compare`: pairs of files in; changes.csv, a page and a folder for each pair out.

`running` drives the work, and `jobs` does it for one pair. `table` is changes.csv. The page is made from that table
alone, so the two agree: `lesions` gathers its rows, `timelines` chains them, and `page` writes them out.
"""

from skinrepro.batch.comparing.jobs import Options
from skinrepro.batch.comparing.running import compare_pairs
from skinrepro.batch.comparing.table import FINDINGS

__all__ = ["FINDINGS", "Options", "compare_pairs"]
