"""`python -m sim3d`."""

from sim3d.cli import main

if __name__ == "__main__":
    main()
