"""The typer commands, a module per area, each imported only when it is asked for."""
