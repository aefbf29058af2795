"""`python -m hyperclust`."""

from hyperclust.cli import main

if __name__ == "__main__":
    main()
