import csv
import shutil

import pytest

from skinrepro.batch.comparing import jobs
from skinrepro.change import growth
from skinrepro.change.comparison import compare
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.encoding import write_image


@pytest.fixture(scope="session")
def visits(tmp_path_factory, drawn):
    """A lesion that grows by a tenth from a.jpg to b.jpg and again to c.jpg, and another lesion."""
    folder = tmp_path_factory.mktemp("visits")
    for name, factor in (("a", 1), ("b", 1.1), ("c", 1.21)):
        write_image(folder / f"{name}.jpg", growth.follow_up(drawn.image, drawn.mask, factor, seed=ord(name)).image)
    write_image(folder / "other.jpg", phantom(23, features=()).image)
    return folder


@pytest.fixture
def here(visits, tmp_path, monkeypatch):
    """The working folder, with the photographs in it."""
    shutil.copytree(visits, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def grown(visits):
    return compare(visits / "a.jpg", visits / "b.jpg")


@pytest.fixture
def compared(grown, monkeypatch):
    """Give every readable pair one real result at once, and list the later photographs that were asked for."""
    names = []

    def answer(before, after, *others, **options):
        if not all(path.exists() for path in (before, after, options.get("after_mask")) if path):
            return compare(before, after, **options)
        names.append(after.name)
        return grown

    monkeypatch.setattr(jobs, "compare", answer)
    return names


@pytest.fixture
def rows(here):
    def read(name="changes.csv", separator=","):
        with (here / "out" / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=separator))

    return read


@pytest.fixture
def page(here):
    return lambda: (here / "out" / "changes.html").read_text(encoding="utf-8")
