"""Tells whether a user's rules may have been edited.

The fingerprint is a digest of all that the rules can reach: their attributes, their classes, and for each function
its code, defaults, closure and the globals that it names, and so on from those. It stops at libraries. `pickle` does
the walking, since it is quick on large containers. A false alarm costs only another solve.
"""

import functools
import hashlib
import os
import pickle
import sys
import sysconfig
import types
from typing import Any

_STANDARD = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib"))
_INSTALLED = {"site-packages", "dist-packages"}
# Python adds these to a class by itself, some of them late.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl"}
# A function that names one of these may read any global.
_READS_BY_NAME = {"globals", "eval", "exec"}


class Fingerprint:
    """The state of some rules at one moment."""

    def __init__(self, rules: object) -> None:
        digest = _Digest()
        walker = _Walker(digest, {kind.__module__.partition(".")[0] for kind in type(rules).__mro__})
        self._digest: bytes | None = None
        try:
            walker.dump(rules)
            self._digest = digest.hash.digest()
        except (RecursionError, RuntimeError, pickle.PicklingError):
            # It is nested too deeply, or another thread is changing it. It then matches nothing.
            pass
        # Their ids are in the digest, so no other object may take those.
        self._alive = walker.alive

    def matches(self, other: "Fingerprint") -> bool:
        return self._digest is not None and self._digest == other._digest


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def write(self, data: Any) -> None:
        self.hash.update(data)


@functools.lru_cache(maxsize=4096)
def _names(code: types.CodeType) -> tuple[str, ...]:
    """The globals and the attributes that some code names."""
    inner = [_names(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return tuple(sorted(set(code.co_names).union(*inner)))


@functools.lru_cache(maxsize=4096)
def _is_library_file(path: str) -> bool:
    return path.startswith(_STANDARD) or not _INSTALLED.isdisjoint(path.split(os.sep))


class _Walker(pickle.Pickler):
    def __init__(self, digest: _Digest, own_packages: set[str]) -> None:
        super().__init__(digest, protocol=4)
        self._own_packages = own_packages - sys.stdlib_module_names
        self.alive: list[object] = []

    def reducer_override(self, thing: Any) -> Any:
        """Is asked about all but the plain built-in types. What it makes is never loaded."""
        if thing is object:
            return NotImplemented
        # Pickle remembers an object before it looks at the state, so a cycle ends.
        return object, (), self._state(thing)

    def _identity(self, thing: object) -> int:
        self.alive.append(thing)
        return id(thing)

    def _is_library(self, module: object) -> bool:
        name = str(module)
        package = name.partition(".")[0]
        if package == __package__ or name in sys.builtin_module_names:
            return True
        if package in self._own_packages or name == "__main__":
            return False
        path = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        return _is_library_file(path) if isinstance(path, str) else package in sys.stdlib_module_names

    def _state(self, thing: Any) -> object:
        kind = type(thing)
        if kind is types.FunctionType:
            return self._function(thing)
        if issubclass(kind, type):
            if self._is_library(getattr(thing, "__module__", "builtins")):
                return self._identity(thing)
            members = {name: value for name, value in vars(thing).items() if name not in _BOOKKEEPING}
            return self._identity(thing), thing.__bases__, kind, members
        if issubclass(kind, types.ModuleType):
            if self._is_library(thing.__name__):
                return self._identity(thing)
            return _public(vars(thing))
        if kind is types.MethodType:
            return thing.__func__, thing.__self__
        if issubclass(kind, property):
            return thing.fget, thing.fset
        if kind is types.MappingProxyType:
            return dict(thing)
        if kind in (staticmethod, classmethod):
            return thing.__func__
        if kind is functools._lru_cache_wrapper:
            return thing.__wrapped__
        return self._instance(thing)

    def _instance(self, thing: Any) -> object:
        kind = type(thing)
        try:
            attributes = object.__getstate__(thing)
        except Exception:
            attributes = None
        try:
            parts = thing.__reduce_ex__(4)
        except Exception:
            # It cannot be pickled, as a file or a lock cannot.
            return self._identity(thing), kind, attributes
        # A user's __getstate__ may leave out what the rules read. A library's leaves out caches, and whatever would
        # lead to all that the program has.
        if self._is_library(kind.__module__):
            attributes = None
        if isinstance(parts, str):
            return self._identity(thing), kind, attributes
        return kind, attributes, parts[:3], [list(items or ()) for items in parts[3:5]]

    def _function(self, function: types.FunctionType) -> object:
        cells = [_contents(cell) for cell in function.__closure__ or ()]
        # A library's function may be a decorator's wrapper around the user's.
        own = [self._identity(function.__code__), cells, vars(function)]
        scope = function.__globals__
        if self._is_library(scope.get("__name__")):
            return own
        names = _names(function.__code__)
        used = {name: scope[name] for name in names if name in scope}
        if not _READS_BY_NAME.isdisjoint(names):
            used = _public(scope)
        # A module may be imported inside the function.
        imported = [sys.modules[name] for name in names if name in sys.modules and name != "__main__"]
        modules = [it for it in [*used.values(), *cells, *imported] if issubclass(type(it), types.ModuleType)]
        # Of a library, only what the function names can matter.
        attributes = [[vars(module).get(name) for name in names if name != "modules"] for module in modules]
        return own, function.__defaults__, function.__kwdefaults__, used, modules, attributes


def _public(scope: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in scope.items() if not name.startswith("__")}


def _contents(cell: types.CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return ()
