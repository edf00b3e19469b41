"""Pairs of short facts that stand alone. The model finds the candidates, and their words decide."""
