"""Carries the user's code to workers that have none of their files."""

import contextlib
import functools
import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from sim3d.campaign.own_digest import is_own, own_digest
from sim3d.errors import InputError, Sim3dError
from sim3d.scenario.own_code import OwnCode, load_code

_CACHED: Any = type(functools.cache(len))


class Parcel:
    """The user's code, packed. Each run unpacks its own copy, so that none sees what another left behind."""

    def __init__(self, code: OwnCode) -> None:
        self.file, self.has_measure = code.file, code.measure is not None
        self.digest = own_digest(code) if code else ""
        self._original: OwnCode | None = code
        self._sources: dict[str, list[str]] = {}
        self._packed: bytes | None = None
        try:
            with _own_modules_by_value(), io.BytesIO() as packed:
                _Packer(packed, self._sources).dump(code)
                self._packed = packed.getvalue()
        except Exception as error:  # pickle lets through whatever an object raises
            if code.file is None:
                raise InputError(
                    f"The pilots and measure cannot be sent to the workers: {error}. "
                    "Make that object inside the pilot's factory, and not at the top of the file"
                ) from None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_original": None}

    def lend_sources(self) -> None:
        """Let this process's errors quote the user's lines, though it may not have their files."""
        linecache.cache |= {file: (0, None, lines, file) for file, lines in self._sources.items()}

    def unpacked(self) -> OwnCode:
        """A fresh copy. If the file holds what cannot be copied, such as a C library, it is read again."""
        try:
            if self._packed is not None:
                code: OwnCode = pickle.loads(self._packed)
                return code
        except ImportError as error:
            if self.file is None:
                raise ShippingError(f"A worker cannot unpack the pilots and measure: {error}") from None
            self._packed = None
        assert self.file is not None
        return self._original or _read_again(self.file, self.digest)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Packs code with its file's name, which cloudpickle drops, and notes that file's lines in `sources`."""

    def __init__(self, file: io.BytesIO, sources: dict[str, list[str]]) -> None:
        super().__init__(file)
        self._sources = sources

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            self._sources[value.co_filename] = linecache.getlines(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _CACHED) and is_own(sys.modules.get(value.__module__)):
            return _cached_anew, (value.__wrapped__, value.cache_parameters())
        if hasattr(type(value), "getattr_recursive"):
            # Stable-Baselines3's wrappers would leave behind their environment, which `like` needs.
            return _with_attributes, (type(value), vars(value) | {"class_attributes": {}})
        reduced = super().reducer_override(value)
        if isinstance(reduced, tuple) and reduced[0].__name__.startswith("_make_skeleton_"):
            # With its identity, a copy of a class would be written over the original.
            rebuild, (*arguments, _identity, extra), *rest = reduced
            return rebuild, (*arguments, None, extra), *rest
        return reduced


def _cached_anew(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _with_attributes(kind: type, attributes: dict[str, object]) -> object:
    made: object = object.__new__(kind)
    vars(made).update(attributes)
    return made


class ShippingError(Sim3dError):
    """The code cannot reach a worker. That is no fault of any run, so it stops the campaign."""


def _read_again(file: Path, digest: str) -> OwnCode:
    try:
        code = load_code(file)
    except InputError as error:
        raise ShippingError(f"The code cannot be copied, so each worker must read it. {error}") from None
    if own_digest(code) != digest:
        raise ShippingError(f"{file} is not as it was when the campaign began")
    return code


@contextlib.contextmanager
def own_imports_undone() -> Iterator[None]:
    """Forget the user's files that the block imports, so that the next run finds their globals as new."""
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - before:
            if is_own(sys.modules[name]):
                del sys.modules[name]


@contextlib.contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """cloudpickle's list is the whole process's, so it is left as it was found."""
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name not in already and is_own(module) and module.__name__ == name
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
