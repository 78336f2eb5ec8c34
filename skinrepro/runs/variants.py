"""A variant: one of the profile's networks with some settings changed, under a name of its own."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin, get_type_hints

from skinrepro.learning.settings import NetworkSettings, Schedule
from skinrepro.methods import METHODS
from skinrepro.runs.parameters import TRUTH_VALUES
from skinrepro.runs.profiles import Profile
from skinrepro.runs.tables import is_kits_name
from skinrepro.support.errors import UsageError

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,79}")  # it becomes part of file names, on any file system
_MUST_BE_POSITIVE = ("epochs", "learning_rate", "batch_size", "size")
_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a name"}


@dataclass(frozen=True)
class Variant:
    """Make one with `Variant.checked`.

    Attributes:
        network: The profile's network that it starts from.
        name: What it is called in the run, as a network and as a method.
        changes: The new value of each changed setting, be it the network's own or its schedule's.
    """

    network: str
    name: str
    changes: dict[str, Any]

    @classmethod
    def checked(cls, profile: Profile, network: str, changes: Mapping[str, Any], name: str = "") -> Variant:
        """A variant whose names and values have been checked.

        Args:
            profile: Gives the network's settings.
            network: Such as "detector".
            changes: Values by setting, in their own type or as they are typed on the command line.
            name: By default, it is made of the network and the changes.
        """
        of_methods = [used for method in METHODS.values() for used in method.networks]
        variable = [known for known in profile.networks if known in of_methods]
        if network not in variable:
            raise UsageError(f"There is no network {network!r} to vary. Choose from {', '.join(variable)}.")

        kinds = _setting_kinds(profile.networks[network])
        typed = {}
        for setting, value in changes.items():
            if setting not in kinds:
                similar = get_close_matches(setting, kinds, n=1)
                hint = f" Did you mean {similar[0]}?" if similar else ""
                raise UsageError(f"{network} has no setting {setting!r}.{hint} It has: {', '.join(kinds)}.")
            typed[setting] = _checked_value(setting, value, kinds[setting])
        return cls(network, _checked_name(name or _default_name(network, typed)), typed)

    def applied_to(self, settings: NetworkSettings) -> NetworkSettings:
        """The network's settings with the changes made."""
        of_schedule = {field.name for field in fields(Schedule)}
        schedule_changes = {name: value for name, value in self.changes.items() if name in of_schedule}
        network_changes = {name: value for name, value in self.changes.items() if name not in of_schedule}
        return replace(settings, schedule=replace(settings.schedule, **schedule_changes), **network_changes)


def _setting_kinds(settings: NetworkSettings) -> dict[str, Any]:
    """The declared type of each setting, with the schedule's first."""
    kinds: dict[str, Any] = {}
    for holder in (Schedule, type(settings)):
        declared = get_type_hints(holder)
        kinds |= {field.name: declared[field.name] for field in fields(holder) if field.name != "schedule"}
    return kinds


def _in_words(kind: Any) -> str:
    options = get_args(kind)
    if get_origin(kind) is Literal:
        return " or ".join(options)
    if get_origin(kind) is tuple:
        count = "some" if Ellipsis in options else len(options)
        return f"{count} values with commas between them, each {_in_words(options[0])}"
    return _IN_WORDS.get(kind, "a value that only the profile can give")


def _converted(value: Any, kind: Any) -> Any:
    """A value in its setting's type. Raises ValueError if it has none."""
    options = get_args(kind)
    text = str(value).strip()
    if get_origin(kind) is tuple:
        parts = value if isinstance(value, tuple | list) else text.strip("()[]").split(",")
        if parts and (Ellipsis in options or len(parts) == len(options)):
            return tuple(_converted(part, options[0]) for part in parts)
    elif get_origin(kind) is Literal and text in options:
        return text
    elif kind is bool and text.lower() in TRUTH_VALUES:
        return TRUTH_VALUES[text.lower()]
    elif kind in (int, float, str):
        return kind(text)
    raise ValueError(text)


def _checked_value(setting: str, value: Any, kind: Any) -> Any:
    try:
        typed = _converted(value, kind)
    except ValueError:
        raise UsageError(f"{setting} is {value!r}; expected {_in_words(kind)}.") from None
    for part in typed if isinstance(typed, tuple) else [typed]:
        if isinstance(part, str):
            continue
        if setting in _MUST_BE_POSITIVE and not 0 < part < math.inf:
            raise UsageError(f"{setting} is {value!r}; expected a finite number above 0.")
        if not 0 <= part < math.inf:
            raise UsageError(f"{setting} is {value!r}; expected a finite number from 0 up.")
    return typed


def _default_name(network: str, changes: Mapping[str, Any]) -> str:
    """Such as detector-learning_rate-0-0001."""
    words = " ".join(f"{setting} {value}" for setting, value in changes.items())
    return "-".join([network, *re.findall(r"[a-z0-9_]+", words.lower())])


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name) or "-fold" in name:
        raise UsageError(
            f"A variant cannot be called {name!r}. Give it a name of up to 80 small letters, digits, - and _, "
            "without -fold."
        )
    if is_kits_name(name):
        raise UsageError(f"{name} is the name of one of the kit's networks or methods. Give the variant another.")
    return name
