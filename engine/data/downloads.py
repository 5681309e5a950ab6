"""Fetches the data sets that their publishers offer openly, and files each as one Parquet file."""

import shutil
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from engine.data.catalogue import DataSet, read_set, write_parquet
from engine.errors import InktraceError
from engine.places import data_folder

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


def fetch(download: Download, server: str = ZENODO) -> DataSet:
    """Downloads a set into the data folder. Nothing is left there unless all of it arrives."""
    data_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=data_folder(), prefix=".fetching-") as scratch:
        unpacked = Path(scratch) / "unpacked"
        for folder, address in download.archives.items():
            unpack(retrieve(f"{server.rstrip('/')}/{address}", Path(scratch)), unpacked / folder)
        found = read_set(unpacked)
    if not found.samples:
        raise InktraceError(f"The download of {download.name} holds no readable pictures.")
    write_parquet(found.samples, data_folder() / f"{download.name}.parquet")
    return replace(found, name=download.name)


def retrieve(url: str, folder: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, known_hash=None, fname=url.rpartition("/")[2], path=folder))
    except (OSError, ValueError) as error:
        raise InktraceError(f"{url} could not be downloaded: {error}") from error


def unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix == ".zip":
            shutil.unpack_archive(archive, folder)
        else:
            shutil.unpack_archive(archive, folder, filter="data")
    except (shutil.ReadError, zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise InktraceError(f"{archive.name} arrived damaged. Try again.") from error
