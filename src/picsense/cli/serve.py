"""`picsense serve`."""

import typer

app = typer.Typer()
