"""The wheel's lrd command. It lies outside the package so as not to load that."""

import os
import sys


def main() -> None:
    """Becomes the real program."""
    # So that `run: [python3, model.py]` gets this interpreter, even if nobody has activated it.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), "lrd", "bin", "lrd")
    os.execv(program, ["lrd", *sys.argv[1:]])
