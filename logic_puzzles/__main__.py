"""`python -m logic_puzzles` is the command `logic-puzzles`."""

from logic_puzzles.cli import main

if __name__ == "__main__":
    main(prog_name="logic-puzzles")
