import hashlib
import io
import re
import shutil
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from skinrepro.data import download
from skinrepro.data.layouts import open_dataset
from skinrepro.data.manifests import official_images
from skinrepro.imaging.encoding import encoded
from skinrepro.support.errors import InputError


def zipped(archive):
    ids = official_images().query("split == @archive.split").index[: 40 if archive.split == "train" else 2]
    buffer, rng = io.BytesIO(), np.random.default_rng(0)
    with zipfile.ZipFile(buffer, "w") as file:
        for name in ids:
            endings = (".jpg", "_superpixels.png") if archive.holds == "images" else ("_segmentation.png",)
            for ending in endings:
                pixels = rng.integers(0, 255, (200, 200), np.uint8)
                if archive.holds == "masks":
                    pixels = np.pad(np.uint8(255) * (pixels[20:, 20:] > 99), 10)
                file.writestr(
                    f"{archive.name[:-4]}/{name}{ending}", encoded(pixels, "jpeg" if "jpg" in ending else "png")
                )
        file.writestr("../../outside.txt", "must not be written")
    return buffer.getvalue()


@pytest.fixture
def host():
    """The official archives in miniature, on a loopback server that honours ranges and can drop a transfer."""
    files = {archive.name: zipped(archive) for archive in download.official_archives()}
    state = SimpleNamespace(files=files, sent=0, cut_after=None, ranges=True, starts=[], asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]  # a proxy is asked for the whole address
            state.asked.append(self.path)
            if name not in files:
                return self.send_error(404)
            content = files[name]
            asked = re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")) if state.ranges else None
            start, end = (int(asked[1]), min(int(asked[2] or 10**12) + 1, len(content))) if asked else (0, len(content))
            self.send_response(416 if start >= len(content) else 206 if asked else 200)
            self.send_header("Content-Length", str(max(end - start, 0)))
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(content)}")
            self.end_headers()
            if self.command == "GET":
                state.starts.append(start)
                state.sent += self.wfile.write(content[start:end][: state.cut_after])

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        state.archives = [
            replace(a, bytes=len(files[a.name]), md5=hashlib.md5(files[a.name]).hexdigest())
            for a in download.official_archives()
        ]
        yield state
        server.shutdown()


def test_a_whole_download_happens_once_and_stays_in_its_folder(host, tmp_path):
    said, folder = [], tmp_path / "a" / "isic"
    download.download(folder, host.url, host.archives, said.append)
    assert "GB to download" in said[0] and len(open_dataset(folder).samples) == 44
    assert not [path for pattern in ("*.txt", "*.zip", "*superpixels*") for path in tmp_path.rglob(pattern)]
    host.sent = 0
    download.download(folder, host.url, host.archives)
    assert host.sent == 0


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_transfer_resumes(host, tmp_path, ranges):
    host.cut_after, host.ranges = 2**20 + 5000, ranges
    with pytest.raises(InputError, match="again to resume"):
        download.download(tmp_path, host.url, host.archives)
    assert not list(tmp_path.rglob("*.zip"))
    host.cut_after = None
    download.download(tmp_path, host.url, host.archives)
    assert host.starts[1] == 2**20 * ranges and len(open_dataset(tmp_path).samples) == 44


def test_a_wrong_checksum_unpacks_nothing(host, tmp_path):
    with pytest.raises(InputError, match="MD5"):
        download.download(tmp_path, host.url, [replace(host.archives[0], md5="0" * 32)])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_full_disk_is_noticed_first(host, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="is free"):
        download.download(tmp_path, host.url, host.archives)
    assert host.sent == 0


def test_the_first_images_come_by_range_requests(host, tmp_path, cli):
    status, said = cli("data", "download", tmp_path, "--first", "6", "--url", host.url)
    assert status == 0, said
    assert [len(open_dataset(tmp_path).split(name)) for name in ("train", "validation", "test")] == [4, 1, 1]
    assert host.sent < sum(map(len, host.files.values())) / 2


def test_the_users_own_zips_are_unpacked_and_kept(host, tmp_path, monkeypatch):
    for name, content in host.files.items():
        (tmp_path / name).write_bytes(content)
    download.unpack_own(tmp_path, tmp_path / "isic", host.archives)
    assert len(open_dataset(tmp_path / "isic").samples) == 44 and len(list(tmp_path.glob("*.zip"))) == 6
    monkeypatch.setattr(download, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="would unpack"):
        download.unpack_own(tmp_path, tmp_path / "other", host.archives)


def test_the_first_images_come_through_a_proxy(host, tmp_path, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, host.url)
    download.download_first(tmp_path, 6, f"{host.url}/behind-the-proxy")
    assert host.asked and all(address.startswith("http://") for address in host.asked)


@pytest.mark.parametrize("arguments", [(), ("--first", "6")])
def test_a_missing_archive_is_not_told_to_resume(host, tmp_path, cli, monkeypatch, arguments):
    monkeypatch.setattr(download, "official_archives", lambda: host.archives)
    host.files.clear()
    status, said = cli("data", "download", tmp_path, "--url", host.url, *arguments)
    assert status == 1 and "HTTP 404" in said and "resume" not in said


def test_a_corrected_mask_survives_another_download(host, tmp_path):
    download.download_first(tmp_path, 6, host.url)
    mask = open_dataset(tmp_path).samples[0].mask
    mask.write_bytes(b"corrected")
    download.download_first(tmp_path, 6, host.url)
    assert mask.read_bytes() == b"corrected"
