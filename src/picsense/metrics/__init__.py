"""Measures of translation quality: statistics that add up, and a formula on their sums."""
