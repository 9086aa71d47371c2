"""Options that are declared once and used by several commands."""

import contextlib
import dataclasses
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

import typer

Threads = Annotated[int | None, typer.Option("--threads", metavar="N", help="Cores to use. [default: all]")]


@dataclasses.dataclass
class OptionGroup:
    """A dataclass whose fields are options. A command takes all of them through one parameter of the class."""

    def given(self) -> dict[str, Any]:
        """The options that the user set, by field name."""
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def given_flags(self) -> list[str]:
        """The same options, as they are spelled on the command line."""
        hints = get_type_hints(type(self), include_extras=True)
        return [hints[name].__metadata__[0].default for name in self.given()]  # where Typer keeps the first flag


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """`function` as Typer wants it: each group spread into its options, and --threads added."""
    hints = get_type_hints(function, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if OptionGroup in getattr(hint, "__mro__", ())}
    own = inspect.signature(function).parameters
    declared = {name: (hints[name], own[name].default) for name in own if name not in groups}
    for name, group in groups.items():
        declared |= {f"{name}__{field.name}": (field.type, field.default) for field in dataclasses.fields(group)}
    declared["threads"] = (Threads, None)

    def command(threads: int | None, **values: Any) -> None:
        from termvec.runtime.threads import threads as limit

        for name, group in groups.items():
            values[name] = group(*(values.pop(f"{name}__{field.name}") for field in dataclasses.fields(group)))
        with contextlib.nullcontext() if threads is None else limit(threads):
            function(**values)
        sys.stdout.flush()  # here, a closed pipe is still Typer's to handle quietly

    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
        for name, (hint, default) in declared.items()
    ]
    command.__doc__ = function.__doc__
    command.__annotations__ = {name: hint for name, (hint, _) in declared.items()}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command
