"""`picsense lists`."""

import typer

app = typer.Typer()
