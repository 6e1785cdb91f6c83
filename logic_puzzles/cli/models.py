"""`logic-puzzles models`."""

import click

from logic_puzzles.cli import console, options
from logic_puzzles.core.values import literal
from logic_puzzles.language import rulefile
from logic_puzzles.views import reports


@click.command("models")
@click.argument("name", required=False)
@options.settings
@options.as_json
def command(name: str | None, settings: options.Settings, as_json: bool) -> None:
    """List the bundled models, or show one with its parameters."""
    if name is None:
        _list(as_json)
    else:
        _describe(name, settings, as_json)


def _list(as_json: bool) -> None:
    about = {name: rulefile.checked(rulefile.find(name)).description for name in rulefile.bundled()}
    if as_json:
        console.show_json({"models": [{"name": n, "description": d} for n, d in about.items()]})
    else:
        console.show(reports.glossary(about, console.width()))


def _describe(name: str, settings: options.Settings, as_json: bool) -> None:
    source, rules = options.load(name, settings).source, rulefile.find(name).content
    if as_json:
        parameters = [p._replace(value=literal(p.value))._asdict() for p in source.parameters]
        about = {"name": source.name, "description": source.description}
        console.show_json(about | {"parameters": parameters, "rules": rules})
    else:
        console.show(f"{reports.model(source, console.width())}\n\nRules:\n{rules.rstrip()}")
