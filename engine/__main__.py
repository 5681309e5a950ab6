"""`python -m engine` is the `inktrace` command."""

from engine.cli import main

if __name__ == "__main__":
    main()
