"""`python -m plangate` is the `plangate` command."""

from plangate.cli import main

if __name__ == "__main__":
    main(prog_name="plangate")
