"""The table of subcommands."""

from __future__ import annotations

from importlib import import_module

import click

from .. import __version__

NAMES = ["info", "track", "score", "bench", "convert"]


class LazyGroup(click.Group):
    """Imports a command when it is used, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in NAMES:
            return None
        return getattr(import_module(f".{cmd_name}", __package__), cmd_name)


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
@click.pass_context
def commands(context: click.Context) -> None:
    """Follow objects through recorded depth images.

    Try: depth-tracker track demo --video demo.webm
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
