"""One file for each verb. `run.py` is the one way to carry an action out."""
