"""Fetch ISIC 2017: whole, in part by range requests, or from zips that the user already has."""

import hashlib
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import requests

from skinrepro.data.datasets import SPLITS
from skinrepro.data.folders import SUFFIXES
from skinrepro.data.manifests import official_images, sources
from skinrepro.data.names import is_by_product, mask_id
from skinrepro.support.errors import InputError
from skinrepro.support.files import atomic, write_text
from skinrepro.support.notebook import hint, typed_path
from skinrepro.support.parallel import progress

MAX_UNPACKED_BYTES = 50 * 10**9  # the largest official archive holds about 6 GB
_CHUNK = 2**20
_RANGE_BYTES = 2**18
_USE_PROXIES = {"trust_env": True}  # aiohttp ignores HTTPS_PROXY unless it is told
_GONE = (401, 403, 404, 410)  # answers that will be the same next time


@dataclass(frozen=True)
class Archive:
    """One of the official zips."""

    name: str
    split: str
    holds: str  # "images" or "masks"
    bytes: int
    md5: str

    def folder(self, root: Path) -> Path:
        return root / self.name.removesuffix(".zip")

    def receipt(self, root: Path) -> Path:
        """Lists the files of an archive that was unpacked whole."""
        return self.folder(root) / ".unpacked"

    def is_in(self, root: Path) -> bool:
        receipt = self.receipt(root)
        if not receipt.exists():
            return False
        return all((self.folder(root) / name).exists() for name in receipt.read_text().splitlines())


def official_archives() -> list[Archive]:
    return [Archive(**entry) for entry in sources()["isic2017"]["archives"]]


def _require_space(folder: Path, needed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < needed:
        first = hint(notebook="`first`", otherwise="--first N")
        raise InputError(
            f"This needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            f"Make room, choose another folder, or take a part with {first}."
        )


def _explained(address: str, error: BaseException) -> str:
    """What went wrong with a transfer, and what to do about it."""
    while isinstance(error, FileNotFoundError) and error.__cause__:  # fsspec gives every failure this name
        error = error.__cause__
    reply = getattr(error, "response", None)
    status = getattr(error, "status", None) or getattr(reply, "status_code", None)
    if status in _GONE:
        remedy = hint(
            notebook="Download the zips in a browser, and set `zips` to their folder.",
            otherwise="Give a mirror with --url, or download the zips in a browser and use --from.",
        )
        return f"{address} is not available (HTTP {status}). {remedy}"
    return f"Could not get {address} ({error}). Check the connection and any proxy, then run again to resume."


@contextmanager
def _transfer(address: str) -> Iterator[None]:
    import aiohttp

    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, aiohttp.ClientError, zipfile.BadZipFile) as error:
        raise InputError(_explained(address, error)) from error


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


def _fetch(address: str, path: Path, archive: Archive) -> None:
    """Download to `path`, continuing a part that is there. The name appears only once the MD5 is right."""
    part = path.with_suffix(".part")
    have = part.stat().st_size if part.exists() else 0
    with requests.get(address, headers={"Range": f"bytes={have}-"}, stream=True, timeout=60) as reply:
        if reply.status_code != requests.codes.range_not_satisfiable:  # which says: you have it all
            reply.raise_for_status()
            have = have if reply.status_code == requests.codes.partial_content else 0
            sizes = {"initial": have // _CHUNK, "total": archive.bytes // _CHUNK + 1, "unit": "MiB"}
            with part.open("ab" if have else "wb") as file:
                file.writelines(progress(reply.iter_content(_CHUNK), archive.name, **sizes))
    if _md5(part) != archive.md5:
        part.unlink()
        raise InputError(f"{address} arrived with a wrong MD5 checksum and was deleted. Try again.")
    part.replace(path)


def _pictures(zipped: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The images or masks by bare file name. Paths are dropped, so nothing can land outside the folder."""
    named = {PurePosixPath(member.filename.replace("\\", "/")).name: member for member in zipped.infolist()}
    return {
        name: member
        for name, member in sorted(named.items())
        if name.startswith("ISIC_") and Path(name).suffix.lower() in SUFFIXES and not is_by_product(Path(name))
    }


def _extract(zipped: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: Path) -> None:
    """Unpack what the folder lacks. A file gets its name only once it is whole, so one that differs was edited."""
    wanted = [name for name in members if not (folder / name).exists()]
    total = sum(members[name].file_size for name in wanted)
    if total > MAX_UNPACKED_BYTES:
        raise InputError(f"{folder.name}.zip would unpack to over {MAX_UNPACKED_BYTES // 10**9} GB. It is not ISIC's.")
    _require_space(folder, total)
    for name in progress(wanted, folder.name):
        with (
            zipped.open(members[name]) as source,
            atomic(folder / name) as temporary,
            temporary.open("wb") as file,
        ):
            shutil.copyfileobj(source, file, _CHUNK)  # zipfile checks each member's CRC


def _unpack(path: Path, archive: Archive, root: Path) -> None:
    with zipfile.ZipFile(path) as zipped:
        members = _pictures(zipped)
        _extract(zipped, members, archive.folder(root))
    write_text(archive.receipt(root), "\n".join(members))


def download(
    root: Path,
    url: str | None = None,
    archives: Sequence[Archive] | None = None,
    say: Callable[[str], None] = print,
) -> None:
    """Download, verify and unpack whatever `root` still lacks. Each zip is deleted once it is unpacked."""
    url = url or sources()["isic2017"]["url"]
    wanted = [archive for archive in archives or official_archives() if not archive.is_in(root)]
    sizes = [archive.bytes for archive in wanted]
    say(f"{sum(sizes) / 1e9:.1f} GB to download from {url} into {root}.")
    begun = sum(part.stat().st_size for part in root.glob(".download/*"))
    _require_space(root, sum(sizes) + max(sizes, default=0) - begun)
    for archive in wanted:
        address = f"{url.rstrip('/')}/{archive.name}"
        path = root / ".download" / archive.name
        path.parent.mkdir(exist_ok=True)
        with _transfer(address):
            if not path.exists():
                _fetch(address, path, archive)
            _unpack(path, archive, root)
        path.unlink()


def unpack_own(source: Path, root: Path, archives: Sequence[Archive] | None = None) -> None:
    """Verify and unpack an official zip, or a folder of them. The zips are left as they are."""
    known = {archive.name: archive for archive in archives or official_archives()}
    paths = [path for path in (source.glob("*.zip") if source.is_dir() else [source]) if path.name in known]
    if not paths or not source.exists():
        raise InputError(f"{source}: found none of the official zips. Expected any of {', '.join(known)}.")
    for path in paths:
        if not known[path.name].is_in(root):
            if _md5(path) != known[path.name].md5:
                raise InputError(f"{path}: its MD5 is not the official one. Download it again, or unzip it yourself.")
            _unpack(path, known[path.name], root)


def first_ids(count: int) -> set[str]:
    """The first ids of each split, `count` in all, shared as in the whole set but with no split left out."""
    official = official_images()
    if not 4 <= count <= len(official):
        raise InputError(f"Asked for {count} images; choose from 4 to {len(official)}.")
    ids = {split: official.index[official["split"] == split] for split in SPLITS}
    shares = {split: max(round(count * len(ids[split]) / len(official)), 1) for split in SPLITS[1:]}
    shares["train"] = count - sum(shares.values())
    return {image_id for split in SPLITS for image_id in ids[split][: shares[split]]}


def download_first(root: Path, count: int, url: str | None = None, say: Callable[[str], None] = print) -> None:
    """Read only `count` images and their masks out of the remote zips."""
    import fsspec

    url = url or sources()["isic2017"]["url"]
    ids = first_ids(count)
    for archive in official_archives():
        address = f"{url.rstrip('/')}/{archive.name}"
        with (
            _transfer(address),
            fsspec.open(address, block_size=_RANGE_BYTES, client_kwargs=_USE_PROXIES) as remote,
            zipfile.ZipFile(remote) as zipped,
        ):
            members = {name: member for name, member in _pictures(zipped).items() if mask_id(Path(name)) in ids}
            megabytes = sum(member.compress_size for member in members.values()) / 1e6
            say(f"{archive.name}: {len(members)} files, {megabytes:.1f} MB")
            _extract(zipped, members, archive.folder(root))


def obtain(root: str | Path, first: int | None = None, zips: str | Path | None = None, url: str | None = None) -> None:
    """Fill a folder with ISIC 2017.

    Args:
        root: The folder.
        first: Fetch only so many images, with their masks.
        zips: An official zip, or a folder of them, to unpack in place of a download.
        url: A mirror of the official zips.
    """
    if zips:
        unpack_own(typed_path(zips), typed_path(root))
    elif first is not None:
        download_first(typed_path(root), first, url)
    else:
        download(typed_path(root), url)
