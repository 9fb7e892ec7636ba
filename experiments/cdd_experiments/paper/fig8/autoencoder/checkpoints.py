"""Orbax checkpoints of a training run. Only the newest is kept, and each appears whole."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import orbax.checkpoint as ocp
from flax import nnx

from cdd_experiments.experiment import UsageError
from cdd_experiments.paper.fig8.autoencoder.networks import Autoencoder
from cdd_experiments.paper.fig8.autoencoder.steps import State

FORMAT_VERSION = 1


class Epoch(NamedTuple):
    """The mean of each loss over one epoch's steps, and their median time.

    A checkpoint stores each epoch as a list, so the order of the fields is part of the format.
    """

    error: float
    penalty: float
    step_seconds: float


History = list[Epoch]


def load(folder: str | Path) -> Autoencoder:
    """Returns the trained model in a folder such as RUN/checkpoints/prior_loss-ring.

    It has `encode(images)` and `decode(codes)`.
    """
    path = Path(folder)
    with _reading(path), _manager(path, create=False) as manager:
        record = _record(manager)
        model = Autoencoder(record["pixels"], record["hidden"], nnx.Rngs(0))
        return _restored(manager, model=model)["model"]


def save(folder: Path, state: State, history: History) -> None:
    pixels, hidden = state.model.encoder.first.kernel.shape
    record = {"format_version": FORMAT_VERSION, "pixels": pixels, "hidden": hidden}
    parts = _plain(_parts(state))
    items = {name: ocp.args.StandardSave(part) for name, part in parts.items()}
    digests = {name: _digest(part) for name, part in parts.items()}
    items["record"] = ocp.args.JsonSave(record | {"history": history, "digests": digests})
    with _manager(folder, max_to_keep=1, cleanup_tmp_directories=True) as manager:
        manager.save(len(history), args=ocp.args.Composite(**items))


def resume(folder: Path, fresh: State) -> tuple[State, History]:
    """Returns the last saved state and the epochs behind it; without one, the fresh state."""
    with _reading(folder), _manager(folder, cleanup_tmp_directories=True) as manager:
        if manager.latest_step() is None:
            return fresh, []
        history = [Epoch(*epoch) for epoch in _record(manager)["history"]]
        return fresh._replace(**_restored(manager, **_parts(fresh))), history


def _manager(folder: Path, **options: Any) -> ocp.CheckpointManager:
    settings = ocp.CheckpointManagerOptions(enable_async_checkpointing=False, **options)
    return ocp.CheckpointManager(folder.resolve(), options=settings)


def _record(manager: ocp.CheckpointManager) -> dict[str, Any]:
    record = manager.restore(None, args=ocp.args.Composite(record=ocp.args.JsonRestore())).record
    if record["format_version"] > FORMAT_VERSION:
        raise UsageError(
            f"{manager.directory} has format version {record['format_version']}, and this release "
            f"reads up to {FORMAT_VERSION}; upgrade cdd-jax."
        )
    return record


def _parts(state: State) -> dict[str, Any]:
    return {name: part for name, part in state._asdict().items() if part is not None}


def _restored(manager: ocp.CheckpointManager, **templates: Any) -> dict[str, Any]:
    items = {name: ocp.args.StandardRestore(_plain(part)) for name, part in templates.items()}
    saved = manager.restore(None, args=ocp.args.Composite(**items))
    digests = _record(manager)["digests"]
    if any(_digest(saved[name]) != digests[name] for name in templates):
        raise ValueError("the values have changed")

    def filled(template: Any, values: Any) -> Any:
        if not _is_network(template):
            return values
        network = nnx.clone(template)
        nnx.update(network, values)
        return network

    return {
        name: jax.tree.map(filled, template, saved[name], is_leaf=_is_network)
        for name, template in templates.items()
    }


def _plain(tree: Any) -> Any:
    """Replaces networks by nested dictionaries, so that the format does not depend on Flax."""
    return jax.tree.map(
        lambda part: nnx.to_pure_dict(nnx.state(part)) if _is_network(part) else part,
        tree,
        is_leaf=_is_network,
    )


def _digest(tree: Any) -> str:
    """Hashes the values in float32, so that a checkpoint opens in either precision."""
    values = [np.asarray(leaf, "<f4").tobytes() for leaf in jax.tree.leaves(tree)]
    return hashlib.sha256(b"".join(values)).hexdigest()


def _is_network(part: Any) -> bool:
    return isinstance(part, nnx.Module)


@contextlib.contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    # Orbax raises a bare Exception for a truncated file.
    except Exception as error:
        raise UsageError(
            f"{folder} holds no whole checkpoint ({type(error).__name__}); name a folder inside a "
            "run's checkpoints/. If it is one, restore it from a copy, or delete it to train anew."
        ) from None
