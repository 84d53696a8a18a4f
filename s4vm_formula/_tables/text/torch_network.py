"""Tunes copies of a SentenceTransformer, on its own device. No other module imports torch.

All work in torch runs on new threads, a step at a time. So Ctrl-C stops it within a step, and its
OpenMP threads end before the process may fork.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ..._base.arrays import Ints, Singles
from ..._base.workers import interruptibly
from ..._fitting.text_tuning.network import WORK_TO_LEARN, Advance, Lesson, Network, WeightChanges
from ..._method import constants
from .model_calls import PROBE, encode_with, is_same_vector, readable

_BATCH = 128  # texts that are read in one step
_LARGEST_MULTIPLE = 127
# Dropout draws from torch's one generator, so folds on several threads must take turns.
_TURN = threading.Lock()


class TorchNetwork(Network):
    """All tunings share one copy of the model. A dropped copy would linger, as it has cycles."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._copy: Any = None
        self._applied: WeightChanges | None = None  # to the copy

    def __reduce__(self) -> tuple[Any, ...]:
        return TorchNetwork, (self._model,)

    def __call__(self, texts: list[str]) -> Any:
        return encode_with(self._model, texts, show_progress_bar=False)

    def learn(self, lesson: Lesson, advance: Advance) -> WeightChanges:
        with self._borrowed() as copy, _seeded(lesson.seed, copy.device):
            self._applied = None
            interruptibly(partial(self._reset, copy, constants.TUNING_TOKENS))
            student = interruptibly(partial(_Student, copy, lesson))
            for batch in lesson.batches:
                interruptibly(partial(student.learn, batch))
                advance(WORK_TO_LEARN * len(batch))
            self._applied = interruptibly(partial(self._round, copy))
            return self._applied

    def vectors(self, changes: WeightChanges, texts: Sequence[str], advance: Advance) -> Singles:
        vectors = np.empty((len(texts), len(changes.probe)), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        with self._borrowed() as copy:
            if self._applied is not changes:
                interruptibly(partial(self._restore, copy, changes))
                self._applied = changes
            for start in range(0, len(texts), _BATCH):
                rows = by_length[start : start + _BATCH]
                batch = [texts[row] for row in rows]
                vectors[rows] = encode_with(copy, batch, show_progress_bar=False)
                advance(len(rows))
        return vectors

    @contextmanager
    def _borrowed(self) -> Iterator[Any]:
        """After an error the copy is not put back, since an abandoned step may still change it."""
        with _TURN:
            copy, self._copy = self._copy, None
            if copy is None or copy.device != self._model.device:
                copy, self._applied = interruptibly(lambda: deepcopy(self._model).float()), None
            yield copy
            self._copy = copy

    def _reset(self, copy: Any, most_tokens: int) -> None:
        copy.requires_grad_(False).eval().zero_grad()
        copy.max_seq_length = min(self._model.max_seq_length or most_tokens, most_tokens)
        for weights, frozen in zip(_tuned_weights(copy), _tuned_weights(self._model), strict=True):
            weights.copy_(frozen.detach())

    def _round(self, copy: Any) -> WeightChanges:
        """The fit uses the rounded weights too, so that a saved model predicts the same."""
        units, parts = [], []
        for weights, frozen in zip(_tuned_weights(copy), _tuned_weights(self._model), strict=True):
            change = (weights.detach() - frozen.detach()).nan_to_num(0, 0, 0).cpu().numpy()
            units.append(max(float(abs(change).max()), 1e-30) / _LARGEST_MULTIPLE)
            parts.append(np.rint(change / units[-1]).astype(np.int8).tobytes())
        self._apply(copy, units, multiples := b"".join(parts))
        sizes = np.array(list(map(len, parts)))
        return WeightChanges(sizes, np.array(units), multiples, _probe_of(copy))

    def _restore(self, copy: Any, changes: WeightChanges) -> None:
        if changes.sizes.tolist() == [weights.numel() for weights in _tuned_weights(copy)]:
            self._apply(copy, changes.units.tolist(), changes.multiples)
            if is_same_vector(_probe_of(copy), changes.probe):
                return
        raise ValueError(
            "The tuned weights do not fit this `text_model`, so the predictions would be wrong; "
            "use the sentence model of the fit, or fit again."
        )

    def _apply(self, copy: Any, units: list[float], multiples: bytes) -> None:
        self._reset(copy, constants.TUNED_TOKENS)
        cells, start = np.frombuffer(multiples, np.int8), 0
        for weights, unit in zip(_tuned_weights(copy), units, strict=True):
            change = cells[start : start + weights.numel()] * np.float32(unit)
            weights.add_(torch.from_numpy(change).to(weights.device).view_as(weights))
            start += weights.numel()


class _Student:
    """A model that learns a lesson, by cross-entropy on its cosines with the heads."""

    def __init__(self, model: Any, lesson: Lesson) -> None:
        self._model, self._lesson = model.train(), lesson
        self._weights = [weights.requires_grad_() for weights in _tuned_weights(model)]
        is_fused = model.device.type in ("cpu", "cuda")
        self._optimizer = torch.optim.Adam(self._weights, constants.TUNING_RATE, fused=is_fused)
        n_steps = len(lesson.batches)
        peak = max(constants.TUNING_WARM_UP * n_steps, 1)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimizer,
            lambda step: min((step + 1) / peak, (n_steps - step) / max(n_steps - peak, 1), 1),
        )

    def learn(self, batch: Ints) -> None:
        lesson, device = self._lesson, self._model.device
        center, heads, weights = (
            torch.tensor(array, dtype=torch.float32, device=device)
            for array in (lesson.center, lesson.heads, lesson.weights[batch])
        )
        vectors = self._vectors([lesson.texts[row] for row in batch])[:, : len(center)]
        cosines = functional.normalize(functional.normalize(vectors) - center) @ heads.T
        classes = torch.tensor(lesson.classes[batch], dtype=torch.long, device=device)
        logits = constants.TUNING_SHARPNESS * cosines
        loss = (weights * functional.cross_entropy(logits, classes, reduction="none")).mean()
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1)
        self._optimizer.step()
        self._schedule.step()

    def _vectors(self, texts: list[str]) -> Any:
        """As `encode` gives them, but with gradients."""
        from sentence_transformers.util import batch_to_device

        model = self._model
        prompt = model.prompts.get(model.default_prompt_name) or ""
        # Newer releases of sentence-transformers have the first name, and older ones the second.
        tokenize = getattr(model, "preprocess", None) or model.tokenize
        tokens = tokenize([prompt + text for text in readable(model, texts)])
        is_fast = _has_fast_bfloat16(model.device)
        with torch.autocast(model.device.type if is_fast else "cpu", torch.bfloat16, is_fast):
            return model(batch_to_device(tokens, model.device))["sentence_embedding"].float()


def can_be_tuned(model: Any) -> bool:
    """Tables of static vectors cannot, nor can a model that runs in ONNX or has integer weights."""
    is_transformer = isinstance(getattr(model[0], "auto_model", None), torch.nn.Module)
    return is_transformer and all(weights.is_floating_point() for weights in model.parameters())


def _tuned_weights(model: Any) -> list[Any]:
    """All but the tables of tokens and positions, which are large and learn little from so few."""
    tables = torch.nn.Embedding | torch.nn.EmbeddingBag
    layers = (module for module in model.modules() if not isinstance(module, tables))
    weights = (weights for layer in layers for weights in layer.parameters(recurse=False))
    return list(dict.fromkeys(weights))


@contextmanager
def _seeded(seed: int, device: Any) -> Iterator[None]:
    """The caller's own random numbers go on afterwards as they would have."""
    others = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(others, device_type=device.type if others else "cuda"):
        torch.default_generator.manual_seed(seed)
        if others:
            getattr(torch, device.type).manual_seed(seed)
        yield


def _probe_of(model: Any) -> Singles:
    return np.asarray(model.encode([PROBE], show_progress_bar=False)[0], dtype=np.float32)


def _has_fast_bfloat16(device: Any) -> bool:
    """Where it is emulated, it is many times slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
