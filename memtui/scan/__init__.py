"""Runs the detectors over the open stores, and caches the findings."""
