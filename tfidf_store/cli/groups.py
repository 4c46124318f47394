"""Options that go together. A command takes them as one argument, whose type's signature lists them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command as typer needs it, with a parameter for each option of each group."""
    own = inspect.signature(command).parameters
    groups = {name: each.annotation for name, each in own.items() if _is_group(each.annotation)}
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, each in own.items()
        for parameter in (inspect.signature(groups[name]).parameters.values() if name in groups else [each])
    ]

    @wraps(command)
    def call(**values: Any) -> None:
        gathered = {
            name: group(**{each: values.pop(each) for each in inspect.signature(group).parameters})
            for name, group in groups.items()
        }
        command(**values, **gathered)

    vars(call)["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call


def _is_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, tuple | dict)
