"""Scoring candidates, and putting them in order."""
