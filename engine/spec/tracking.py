"""Recording which settings a computation reads, so that its result is kept until one changes."""

from dataclasses import dataclass, field
from functools import reduce
from types import MethodType
from typing import Any, cast

from engine.spec import Spec
from engine.spec.base import Frozen, Settings

Path = tuple[str, ...]
_OF_ANY_MODEL = frozenset(dir(Frozen))


@dataclass(eq=False)
class Reads:
    """The settings that one result has read, and the other kept results that it has used."""

    spec: Spec
    values: dict[Path, object] = field(default_factory=dict)
    uses: set["Reads"] = field(default_factory=set)

    @property
    def watched(self) -> Spec:
        """The spec, as a stand-in that records each setting read from it, however much later."""
        return cast(Spec, _Watched(self, ()))

    def move_to(self, spec: Spec) -> bool:
        """Follow `spec` from now on if all that was read is the same in it, and say whether."""
        if spec is self.spec:
            return True
        same = all(_at(spec, path) == value for path, value in self.values.copy().items())
        if same and all(other.move_to(spec) for other in self.uses.copy()):
            self.spec = spec
        return spec is self.spec


def reads_behind(spec: Spec) -> Reads:
    """The record that a watched spec writes to, or a new one for a plain spec."""
    given: object = spec
    return given._reads if isinstance(given, _Watched) else Reads(spec)


def _at(spec: Spec, path: Path) -> Any:
    return reduce(getattr, path, spec)


class _Watched:
    """A proxy for the `Settings` at `path`. To copy, compare or hash it is to read all of it."""

    __slots__ = ("_path", "_reads")

    def __init__(self, reads: Reads, path: Path) -> None:
        self._reads, self._path = reads, path

    def __reduce__(self) -> tuple[type["_Watched"], tuple[Reads, Path]]:
        return _Watched, (self._reads, self._path)

    def __getattr__(self, name: str) -> Any:
        if name in _OF_ANY_MODEL:
            return getattr(self._whole(), name)
        path = (*self._path, name)
        value = _at(self._reads.spec, path)
        if isinstance(value, Settings):
            return _Watched(self._reads, path)
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self)
        self._reads.values[path] = value
        return value

    def _whole(self) -> Settings:
        whole = self._reads.values[self._path] = _at(self._reads.spec, self._path)
        return whole

    def __eq__(self, other: object) -> bool:
        return self._whole() == (other._whole() if isinstance(other, _Watched) else other)

    def __hash__(self) -> int:
        return hash(self._whole())
