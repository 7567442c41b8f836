"""`hookgate`. A hook's command runs this file by its path, with no site packages, to start sooner."""

import gc
import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help", "--resident"} & set(sys.argv):
        from hookgate.device.client import answer_event

        begun = answer_event(sys.argv[2:])
    else:
        begun = None
    if sys.flags.no_site:
        import site

        site.main()
    gc.set_threshold(10_000)  # Imports make many objects and next to no garbage.
    from hookgate.exiting import last_work

    with last_work():
        from hookgate.cli import main as run

        run(prog_name="hookgate", obj=begun)


if __name__ == "__main__":
    if not __package__:
        sys.path.append(os.path.dirname(os.path.dirname(__file__)))  # noqa: PTH120
    main()
