"""Set Inktrace up in `.venv`, then open the dashboard. Any Python from 3.9 on can start it.

python3 start.py                  the dashboard; any further arguments go to `inktrace`
python3 start.py test             the tests; any further arguments go to pytest
python3 start.py setup [EXTRA...] only set up, with any of the extras train, test and lint
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VERSION = (ROOT / ".python-version").read_text().strip()
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / "installed.json"
EXTRAS = {"train", "test", "lint"}

NO_PYTHON = f"""Inktrace runs on Python {VERSION}, and none could be found or fetched.
Do one of these, and start again:
  - install Python {VERSION} from https://www.python.org/downloads/, or with your package manager;
  - install uv (https://docs.astral.sh/uv/), and run: uv python install {VERSION}"""


def tell(text):
    print(text, file=sys.stderr, flush=True)


def succeeds(*command):
    """Standard output is kept for the command that the user asked for."""
    # uv has certificates of its own, and would not trust a company's proxy as the system does.
    settings = {"UV_SYSTEM_CERTS": "true", **os.environ}
    return subprocess.call(command, cwd=ROOT, env=settings, stdout=sys.stderr) == 0


def base_python(*command):
    """The interpreter behind a command, outside any environment, if it runs and is of our version."""
    code = f"import sys; assert sys.version.startswith('{VERSION}.'); print(sys._base_executable)"
    try:
        answer = subprocess.run([*command, "-c", code], cwd=ROOT, capture_output=True)
    except OSError:
        return None
    return os.fsdecode(answer.stdout.strip()) if answer.returncode == 0 else None


def find_python():
    commands = [[sys.executable], [f"python{VERSION}"], ["py", f"-{VERSION}"], ["python3"]]
    return next(filter(None, (base_python(*command) for command in commands)), None)


def find_uv(scratch):
    """The user's, or else one that pip puts in `scratch`."""
    if not shutil.which("uv"):
        succeeds(sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch, "uv")
    return shutil.which("uv") or shutil.which("uv", path=Path(scratch, "bin"))


def create():
    python = find_python()
    if python and succeeds(python, "-m", "venv", "--clear", ENVIRONMENT):
        return True
    tell(f"Getting Python {VERSION} through uv.")
    with tempfile.TemporaryDirectory() as scratch:
        uv = find_uv(scratch)
        return uv and succeeds(uv, "venv", "--clear", "--seed", "--python", python or VERSION, ENVIRONMENT)


def prepare():
    """Make the environment, unless one of our Python is there. Version 0.3.0's is made anew in any case."""
    if base_python(PYTHON) and not any(ENVIRONMENT.glob("installed*.toml")):
        return
    if ENVIRONMENT.exists() and any(ENVIRONMENT.iterdir()) and not (ENVIRONMENT / "pyvenv.cfg").exists():
        sys.exit(f"{ENVIRONMENT} is not a Python environment. Move it away, and start again.")
    if not create():
        if not any(ENVIRONMENT.glob("installed*")) and base_python(PYTHON):
            shutil.rmtree(ENVIRONMENT)  # Half made: it has no pip.
        sys.exit(NO_PYTHON)


def install(extras):
    """Install the project with these extras, and those that it had, unless just that has been done."""
    project = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    try:
        before = json.loads(STAMP.read_text())
    except (OSError, ValueError):
        before = {"extras": []}
    wanted = {"project": project, "python": VERSION, "extras": sorted({*extras, *before["extras"]})}
    if before == wanted and PYTHON.exists():
        return
    tell("Setting up Inktrace. This takes a few minutes, once.")
    if "train" in extras and "train" not in before["extras"]:
        tell("Training needs PyTorch, which takes up to 6 GB.")
    prepare()
    target = ["--editable", f".[{','.join(wanted['extras'])}]" if wanted["extras"] else "."]
    # uv is several times faster, but only pip reads pip's settings, such as a mirror.
    uv = shutil.which("uv")
    done = uv and succeeds(uv, "pip", "install", "--python", PYTHON, *target)
    if not (done or succeeds(PYTHON, "-m", "pip", "install", *target)):
        sys.exit("The installation failed; the installer says why above.")
    STAMP.write_text(json.dumps(wanted))


def main(arguments):
    if arguments[:1] == ["setup"]:
        if not EXTRAS.issuperset(arguments[1:]):
            sys.exit(f"The extras are {', '.join(sorted(EXTRAS))}.")
        install(arguments[1:])
        return 0
    if arguments[:1] == ["test"]:
        install(["train", "test"])
        # A few chosen tests are quicker, and easier to debug, in one process.
        workers = [] if arguments[1:] else ["--numprocesses=2"]
        if workers:  # Each worker has one core, and threads that wait for another only spin.
            os.environ.setdefault("OMP_NUM_THREADS", "1")
        return subprocess.call([PYTHON, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    install([])
    command = [str(PYTHON), "-P", "-m", "engine", *arguments]
    if os.name != "nt":
        # Become the dashboard, so that stopping this process stops it.
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
