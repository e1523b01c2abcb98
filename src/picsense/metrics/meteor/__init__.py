"""METEOR 1.5 (Denkowski and Lavie 2014), to the digits of the official scorer."""
