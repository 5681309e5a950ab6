"""What every visitor of a hosted dashboard starts with."""

import tempfile
from collections.abc import Sequence

from engine.errors import InktraceError
from engine.store import Workspace
from engine.writers.demo import SYNTHETIC, fill_demo
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.transfer import export_gallery, import_gallery


def check_published(names: Sequence[str]) -> None:
    if missing := set(names) - set(gallery_names()):
        raise InktraceError(f"There is no gallery named {min(missing)} to publish.")


def furnish(template: Workspace, published: Sequence[str]) -> None:
    """Put in the synthetic demo, and copies of the owner's published galleries without their history."""
    for name in dict.fromkeys(published):
        with tempfile.TemporaryFile() as file:
            export_gallery(Gallery.open(name), file)
            file.seek(0)
            import_gallery(file, name, template)
    fill_demo(Gallery(SYNTHETIC, template))
