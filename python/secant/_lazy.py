"""Queries on Dask arrays: one task for each block, and one more that holds the scene."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed, delayed

from . import _native
from ._calls import Arguments, Array

_ITEM_SHAPES = {name: tuple(shape) for name, shape in _native.item_shapes().items()}

# A worker keeps its last scene, so that the next computation finds it built.
_last_owners: dict[str, object] = {}


def _split(arguments: Arguments) -> tuple[Arguments, Arguments]:
    """The arguments with an item for each query, as Dask arrays with whole items in each block, and the others."""
    arrays, fixed = {}, {}
    for name, value in arguments.items():
        item = _ITEM_SHAPES[name]
        if isinstance(value, Delayed) or (not isinstance(value, da.Array) and np.ndim(value) <= len(item)):
            fixed[name] = value if isinstance(value, Delayed) else np.array(value)
            continue
        array = da.asarray(value)
        leading = array.ndim - len(item)
        if leading < 0 or array.shape[leading:] != item:
            raise ValueError(f"{name} must have the shape (..., {', '.join(map(str, item))}), not {array.shape}")
        is_split = any(len(chunks) > 1 for chunks in array.chunks[leading:])
        arrays[name] = array.rechunk(dict.fromkeys(range(leading, array.ndim), -1)) if is_split else array
    return arrays, fixed


def _leading(name: str, array: Any) -> tuple[int, ...]:
    return tuple(array.shape[: array.ndim - len(_ITEM_SHAPES[name])])


def _flattened(arrays: Arguments) -> Arguments:
    if unknown := [name for name, array in arrays.items() if np.isnan(array.shape).any()]:
        raise ValueError(f"this query needs the length of {unknown[0]}; call compute_chunk_sizes() on it")
    shape = np.broadcast_shapes(*(_leading(name, array) for name, array in arrays.items()))
    whole = {name: da.broadcast_to(array, shape + _ITEM_SHAPES[name]) for name, array in arrays.items()}
    return {name: array.reshape(-1, *_ITEM_SHAPES[name]) for name, array in whole.items()}


def origin_for(shapes: Arguments) -> Any:
    arrays, fixed = _split(shapes)
    first = {name: array[: _native.ORIGIN_ROWS] for name, array in _flattened(arrays).items()}
    return delayed(_origin_for, pure=True)(first | fixed)


def _origin_for(shapes: Arguments) -> list[float]:
    return _native.origin_for(shapes)


def call(function: Callable[..., Array], owner: object, query: str, arguments: Arguments, is_list: bool) -> Array:
    arrays, fixed = _split(arguments)
    arrays = _flattened(arrays) if is_list else arrays
    # A batch of nothing shows the results' type, and any error that does not depend on the items.
    nothing = {name: np.zeros((0, *_ITEM_SHAPES[name]), array.dtype) for name, array in arrays.items()}
    known = {name: value for name, value in fixed.items() if not isinstance(value, Delayed)}
    dtype = function(owner, query, nothing | known, None).dtype

    axes = range(max(len(_leading(name, array)) for name, array in arrays.items()))
    pairs: list[Any] = []
    item_axes = itertools.count(len(axes))
    for name, array in arrays.items():
        own = axes[len(axes) - len(_leading(name, array)) :]
        pairs += [array, (*own, *(next(item_axes) for _ in _ITEM_SHAPES[name]))]
    chunks, aligned = da.unify_chunks(*pairs)
    pairs[::2] = aligned
    for axis in axes:
        starts = np.cumsum((0, *chunks[axis][:-1]))
        pairs += [da.from_array(starts, chunks=1), (axis,)]
    for value in fixed.values():
        pairs += [value, None]
    held = delayed(owner, name=f"secant-{tokenize(owner)}", traverse=False)
    lengths = {axis: tuple(np.nan if is_list else length for length in chunks[axis]) for axis in axes}
    records: Array = da.blockwise(
        _block,
        tuple(axes),
        held,
        None,
        *pairs,
        token=f"secant-{query.replace(' ', '-')}",
        meta=np.empty((0,) * len(axes), dtype),
        concatenate=True,
        align_arrays=False,
        adjust_chunks=lengths,
        function=function,
        query=query,
        names=(*arrays, *axes, *fixed),
        is_list=is_list,
    )
    return records


def _block(
    owner: object, *values: Any, function: Callable[..., Array], query: str, names: tuple[Any, ...], is_list: bool
) -> Array:
    """Among the names, a number is an axis, whose value is where the block starts."""
    with contextlib.suppress(ImportError, ValueError):
        from distributed import get_worker

        _last_owners[get_worker().id] = owner
    named = list(zip(names, values, strict=True))
    starts = [value.item() for name, value in named if isinstance(name, int)]
    try:
        records = function(owner, query, {name: value for name, value in named if isinstance(name, str)}, None)
    except ValueError as error:
        where = "a block of unknown position" if np.isnan(starts).any() else f"the block that starts at {starts}"
        raise ValueError(f"in {where}: {error}") from None
    if is_list:
        records["index"] += int(starts[0])
    return records
