"""What all queries share: their options, progress, and the choice between now and Dask."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

if TYPE_CHECKING:
    from .results import Hits

ALL = 0xFFFF_FFFF
"""The mask with every bit."""
MISS = 0xFFFF_FFFF
"""The object and primitive of a miss."""

Array: TypeAlias = NDArray[Any]
Arguments: TypeAlias = dict[str, Any]
Backend: TypeAlias = Literal["auto", "cpu", "gpu", "vulkan", "metal", "dx12", "gl"]
Callback: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = bool | Callback
Settings: TypeAlias = tuple[str, str | None, int | None]
Ignored: TypeAlias = "Hits | tuple[ArrayLike, ArrayLike]"
Owner = TypeVar("Owner")

_SIDES = {"front": 0, "back": 1, "both": None}


class EngineOptions(TypedDict, total=False):
    """Where queries run. Every back end makes the same decisions."""

    backend: Backend
    adapter: str | int | None
    threads: int | None


class Options(TypedDict, total=False):
    """What a query sees, and whether it shows its progress."""

    mask: ArrayLike
    ignore: Ignored
    progress: Progress


class RayOptions(Options, total=False):
    """Those of any query, and the side of surfaces that rays can hit."""

    side: Literal["both", "front", "back"]


def settings_of(backend: Backend = "auto", adapter: str | int | None = None, threads: int | None = None) -> Settings:
    return backend, None if adapter is None else str(adapter), threads


def add_filter(
    arguments: Arguments,
    mask: ArrayLike | None = None,
    ignore: "Ignored | None" = None,
    side: str = "both",
    progress: Progress = False,
    **unknown: object,
) -> Progress:
    if unknown:
        raise TypeError(f"{min(unknown)} is no option of a query; it takes mask, ignore, side and progress")
    if mask is not None:
        arguments["mask"] = mask
    if ignore is not None:
        names = (ignore.object, ignore.primitive) if hasattr(ignore, "records") else ignore  # type: ignore[union-attr]
        if not isinstance(names, tuple) or len(names) != 2:
            raise TypeError("ignore must be hits, or a tuple of objects and primitives")
        arguments["ignored_object"], arguments["ignored_primitive"] = names
    if side not in _SIDES:
        raise ValueError(f"side must be both, front or back, not {side!r}")
    if _SIDES[side] is not None:
        arguments["side"] = _SIDES[side]
    return progress


def word(name: str, value: Any) -> int:
    """A mask, where a negative one stands for its bits."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not -ALL - 1 <= (number := operator.index(value)) <= ALL:
        raise ValueError(f"{name} must fit 32 bits, and {number} does not")
    return number & ALL


def vector(name: str, value: ArrayLike) -> list[float]:
    try:
        numbers = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None
    if numbers.shape != (3,) or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be three finite numbers, not {value!r}")
    return list(numbers)


def counts(name: str, values: Any, length: int) -> list[int]:
    numbers = np.asarray(values).reshape(-1)
    if numbers.dtype.kind not in "iu" or len(numbers) != length or not ((numbers > 0) & (numbers <= 1 << 16)).all():
        raise ValueError(f"{name} must be {length} whole number{'s' * (length > 1)} from 1 to 65536, not {values!r}")
    return [int(number) for number in numbers]


def is_lazy(arguments: Arguments) -> bool:
    return any(hasattr(value, "__dask_graph__") for value in arguments.values())


def with_progress(progress: Progress, work: Callable[[Callback | None], Array]) -> Array:
    if callable(progress) or not progress:
        return work(progress if callable(progress) else None)
    from tqdm.auto import tqdm

    with tqdm(unit="", unit_scale=True) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return work(advance)


def call(
    function: Callable[[Owner, str, Arguments, Callback | None], Array],
    owner: Owner,
    query: str,
    arguments: Arguments,
    progress: Progress = False,
    *,
    is_list: bool = False,
) -> Array:
    """Puts a query now, or in each block of Dask arrays. Then the function and its owner are sent to the workers."""
    if is_lazy(arguments):
        from . import _lazy

        return _lazy.call(function, owner, query, arguments, is_list)
    return with_progress(progress, lambda callback: function(owner, query, arguments, callback))


def origin_for(origin: ArrayLike | None, shapes: Arguments) -> Any:
    """The point that shapes without a scene are measured from."""
    if origin is not None:
        return vector("origin", origin)
    if is_lazy(shapes):
        from . import _lazy

        return _lazy.origin_for(shapes)
    return _native.origin_for(shapes)
