"""`picsense score`."""

import typer

app = typer.Typer()
