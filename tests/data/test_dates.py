from datetime import date

import pytest

from skinrepro.data.dates import parse_date
from skinrepro.support.errors import UsageError


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-14",
        "2024:03:14",
        "2024:03:14 10:11:12",
        "2024:03:14 23:11:12.45+02:00",
        "2024-03-14T10:11:12Z",
        "2024/3/14",
        "20240314",
        "14.03.2024",
        "14.3.24",
        "14/03/2024 10:11",
        "3/14/24",
        "14-Mar-24",
        "Thursday, March 14, 2024",
    ],
)
def test_one_day_in_many_spellings(text):
    assert parse_date(text) == date(2024, 3, 14)


@pytest.mark.parametrize("text", ["2024-03-01", "2024:03:01", "20240301", "01.03.2024", "1 March 2024", "2024 Mar 1"])
def test_a_day_that_could_be_a_month(text):
    assert parse_date(text) == date(2024, 3, 1)


@pytest.mark.parametrize(
    "text",
    [
        *["10:11:12", "24:03:01", "2024", "2024-03", "2024-03 10:11", "1 March 10:11", "Monday, March 2024", "14/3"],
        *["01/02/2024", "24-03-01", "240301", "2024-13-01", "2024-02-30", "0000:00:00 00:00:00", "3/14/202", "45352"],
    ],
)
def test_a_date_is_never_completed_or_guessed(text):
    with pytest.raises(UsageError, match="YYYY-MM-DD"):
        parse_date(text)
