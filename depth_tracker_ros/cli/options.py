"""Options that several commands share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from ..core.errors import SettingError, SourceError
from ..core.settings import Settings
from ..core.settings.files import load_settings
from ..core.settings.migrations import migrate
from ..core.settings.presets import PRESETS, preset_file
from ..core.settings.schema import Declaration
from ..sources import Source, open_source, source_details
from .terminal import note

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


def checked_by(declaration: Declaration) -> Command:
    """A callback that reads an option's text as a setting's would be read."""

    def check(_: click.Context, option: click.Parameter, text: str | None) -> Any:
        return None if text is None else declaration.checked(option.opts[0], text)

    return check


force_option = click.option(
    "--force", is_flag=True, help="Replace a named file, or an earlier output."
)
preset_option = click.option(
    "--preset", metavar="NAME", help=f"The launch files' settings for a job: {', '.join(PRESETS)}."
)
config_option = click.option(
    "--config", type=PATH, metavar="FILE", help="The node's YAML parameter file."
)
set_option = click.option(
    "--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Any setting."
)


def share_option(name: str, help: str) -> Command:
    check = checked_by(Declaration(0.0, help, low=0, high=1))
    return click.option(name, metavar="SHARE", help=help, callback=check)


def hertz_option(help: str) -> Command:
    check = checked_by(Declaration(30.0, "", "Hz", low=0.01, high=10_000))
    return click.option("--rate", metavar="HZ", help=help, callback=check)


def stacked(*decorators: Command) -> Command:
    """One decorator for several, which the help lists in this order."""
    return lambda command: reduce(lambda inner, outer: outer(inner), decorators[::-1], command)


scoring_options = stacked(
    share_option("--min-success", "Fail if success is under this."),
    share_option("--max-wrong", "Fail if wrong is over this."),
    click.option(
        "--max-strangers",
        type=click.IntRange(0),
        metavar="N",
        help="Fail if it follows something else more often than this.",
    ),
    click.option(
        "--primary",
        is_flag=True,
        help="Score only the followed target, against labels of everyone.",
    ),
)
reading_options = stacked(
    click.option("--topic", metavar="NAME", help="A bag's depth topic, if it has several."),
    click.option("--camera-info", metavar="NAME", help="A bag's calibration topic, if in doubt."),
    click.option(
        "--scale",
        metavar="UNITS",
        callback=checked_by(Declaration(1000.0, "", "units in a metre", low=0.001, high=1e9)),
        help="Units in a metre in this recording: 1000 for millimetres.",
    ),
    hertz_option("Frames a second in a folder of images, in place of any in depth.txt."),
    click.option(
        "--intrinsics",
        metavar="FX,FY,CX,CY",
        callback=checked_by(Declaration((1.0,), "", "px", low=1, high=1e6, length=4)),
        help="A calibration, for 3D positions from a source that has none.",
    ),
)


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the `reading_options`, and return those given as arguments of `open_source`."""
    reading = {name: options.pop(name) for name in ("topic", "scale", "rate", "intrinsics")}
    reading["camera_info_topic"] = options.pop("camera_info")
    return {name: value for name, value in reading.items() if value}


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without the options that were left out."""
    return {name: value for name, value in values.items() if value is not None}


def parse_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingError(f"--set {assignment} has no value; write --set name=value")
        values[name.strip(" :")] = value.strip()  # ROS itself writes name:=value
    current, notes = migrate(values)
    for text in notes:
        note(text)
    return current


def stored_settings(preset: str | None, config: Path | None) -> Settings:
    """The defaults, then the preset, then the user's file, as the launch files apply them."""
    settings = load_settings(preset_file(preset)) if preset else Settings()
    return load_settings(config, settings, tell=note) if config else settings


def settings_options(command: Command) -> Command:
    """Passes `settings`: the stored ones, then `--set`, then the named options."""

    @click.option("--method", metavar="NAME", help="The tracker.")
    @click.option("--recovery", metavar="NAME", help="window, tld or none.")
    @click.option("--seed", metavar="N", help="The same seed and input give the same output.")
    @preset_option
    @config_option
    @set_option
    @wraps(command)
    def with_settings(assignments: Sequence[str], **options: Any) -> Any:
        named = given({name: options.pop(name) for name in ("method", "recovery", "seed")})
        settings = stored_settings(options.pop("preset"), options.pop("config"))
        settings = settings.with_values(parse_assignments(assignments) | named)
        return command(settings=settings, **options)

    return with_settings


def config_files() -> list[Path]:
    """The running command's `--config`, which is an input like any other."""
    config = click.get_current_context().params.get("config")
    return [config] if config else []


def opener_options(command: Command) -> Command:
    """Passes `opener`, which opens SOURCE. Below `settings_options`, it follows their topics."""

    @click.argument("source")
    @reading_options
    @wraps(command)
    def with_opener(source: str, **options: Any) -> Any:
        details = source_details(options.get("settings", Settings())) | take_reading(options)

        def opener(**choices: Any) -> Source:
            opened = open_source(source, **details | choices)
            if "rate" in details and not opened.takes_rate:
                raise SourceError(
                    f"a {opened.kind} states its own rate; --rate is for a folder of images"
                )
            for text in opened.notes:
                note(text)
            return opened

        return command(opener=opener, **options)

    return with_opener


def source_options(command: Command) -> Command:
    """Passes the opened `source`."""

    @opener_options
    @wraps(command)
    def with_source(opener: Callable[[], Source], **options: Any) -> Any:
        return command(source=opener(), **options)

    return with_source


def span_options(command: Command) -> Command:
    """Passes `start` and `end`."""

    @time_option("--start", 0.0, "Begin this long after the first frame.")
    @time_option("--end", math.inf, "Stop this long after the first frame.")
    @wraps(command)
    def with_span(start: float, end: float, **options: Any) -> Any:
        if end < start:
            raise click.UsageError(f"--end {end:g} is before --start {start:g}.")
        return command(start=start, end=end, **options)

    return with_span


def frames_until(source: Source, end: float) -> int:
    """Roughly, for a progress bar."""
    return round(min(len(source), end * source.rate + 1))


def time_option(name: str, default: float, help: str) -> Command:
    check = checked_by(Declaration(0.0, help, "seconds from the first frame", low=0, high=1e9))
    return click.option(
        name,
        metavar="SECONDS",
        help=help,
        callback=lambda context, option, text: check(context, option, text) if text else default,
    )
