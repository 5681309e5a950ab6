"""Fetches the data sets that their publishers offer openly, and files each as one Parquet file."""

import gzip
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import requests

from engine import web
from engine.data.catalogue import DataSet, read_set, write_parquet
from engine.errors import InktraceError
from engine.places import data_folder
from engine.progress import Progress, silent

ZENODO = "https://zenodo.org"


@dataclass(frozen=True)
class Download:
    """`archives` maps a folder to unpack into, to the archive's address below the server's."""

    name: str
    credit: str
    archives: dict[str, str]


def word_crops(name: str) -> dict[str, str]:
    return {split: f"records/13258163/files/{name}-{split}-images.tar.gz" for split in ("train", "test")}


DOWNLOADS = {
    "dhsd": Download(
        "dhsd-words",
        "DHSD, DOI 10.5281/zenodo.18743313; CC BY 4.0",
        {"dhsd": "record/18743313/files/DHSD.zip"},
    ),
    "cvl": Download(
        "cvl-words",
        "CVL, TU Wien; CC BY-NC 3.0",
        {"cvl": "records/1492267/files/cvl-database-1-1.zip"},
    ),
    "cerug-en": Download(
        "cerug-en-words", "CERUG-EN; see its terms at Zenodo 13258163", word_crops("CERUG-EN")
    ),
    "firemaker": Download(
        "firemaker-words", "Firemaker; see its terms at Zenodo 13258163", word_crops("Firemaker")
    ),
}


def download_named(name: str) -> Download:
    key = name.lower().removesuffix("-words")
    if key not in DOWNLOADS:
        raise InktraceError(
            f"{name} can't be fetched; {', '.join(DOWNLOADS)} can. IAM needs registration: "
            f"unpack its words and ascii archives into {data_folder() / 'iam-words'}."
        )
    return DOWNLOADS[key]


def fetch(download: Download, server: str = ZENODO, progress: Progress = silent) -> DataSet:
    """Downloads a set into the data folder, and goes on from where an earlier try stopped.

    The set is there only once all of it has arrived. Progress counts each archive's bytes.
    """
    data_folder().mkdir(parents=True, exist_ok=True)
    server, archives = server.rstrip("/"), {}
    for folder, address in download.archives.items():
        archives[folder] = data_folder() / f".fetching-{address.rpartition('/')[2]}"
        web.download(f"{server}/{address}", archives[folder], published_md5(server, address), progress)
    with tempfile.TemporaryDirectory(dir=data_folder(), prefix=".fetching-") as scratch:
        for folder, archive in archives.items():
            unpack(archive, Path(scratch) / folder)
        for archive in archives.values():
            archive.unlink()
        found = read_set(Path(scratch))
    if not found.samples:
        raise InktraceError(f"The download of {download.name} holds no readable pictures.")
    write_parquet(found.samples, data_folder() / f"{download.name}.parquet")
    return replace(found, name=download.name)


def published_md5(server: str, address: str) -> str | None:
    """From Zenodo's record of the file. A mirror may have none: then the archive's own CRCs must do."""
    _, record, _, name = address.split("/")
    try:
        with web.session() as client:
            files = client.get(f"{server}/api/records/{record}", timeout=web.TIMEOUT).json()["files"]
        checksums = {file.get("key") or file["filename"]: file["checksum"] for file in files}
        return str(checksums[name]).removeprefix("md5:")
    except (requests.RequestException, KeyError, TypeError):
        return None


def unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix == ".zip":
            shutil.unpack_archive(archive, folder)
        else:
            with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
                tar.extractall(folder, filter="data")
                stream.read()  # Its CRC comes last.
    except (
        shutil.ReadError,
        zipfile.BadZipFile,
        gzip.BadGzipFile,
        tarfile.TarError,
        zlib.error,
        EOFError,
    ) as error:
        archive.unlink()
        raise InktraceError(
            f"{archive.name.removeprefix('.fetching-')} arrived damaged. Try again."
        ) from error
