"""What happens on the agent's own machine: looking at it for the gate, saving copies, and putting them back.

This travels inside the shim, so it uses only the standard library of Python 3.7. `re`, `json` and `subprocess`
are imported where they are used: most looks need none of them, and they take longer to import than the look itself.
"""
