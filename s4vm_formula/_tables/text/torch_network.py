"""Tunes copies of a SentenceTransformer, on its own device. No other module imports torch.

All work in torch runs on new threads, a step at a time. So Ctrl-C stops it within a step, and its
OpenMP threads end before the process may fork.
"""

import threading
from collections.abc import Sequence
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
    def __init__(self, model: Any) -> None:
        self._model = model
        self._last: tuple[WeightChanges, Any] | None = None  # and the copy that has them

    def __reduce__(self) -> tuple[Any, ...]:
        return TorchNetwork, (self._model,)

    def __call__(self, texts: list[str]) -> Any:
        return encode_with(self._model, texts, show_progress_bar=False)

    def learn(self, lesson: Lesson, advance: Advance) -> WeightChanges:
        device = self._model.device
        others = [] if device.type == "cpu" else [device]
        with _TURN, torch.random.fork_rng(others, device_type=device.type if others else "cuda"):
            torch.default_generator.manual_seed(lesson.seed)
            if others:
                getattr(torch, device.type).manual_seed(lesson.seed)
            student = interruptibly(partial(_Student, self._model, lesson))
            for batch in lesson.batches:
                interruptibly(partial(student.learn, batch))
                advance(WORK_TO_LEARN * len(batch))
            self._last = interruptibly(partial(self._rounded, student.model))
            return self._last[0]

    def vectors(self, changes: WeightChanges, texts: Sequence[str], advance: Advance) -> Singles:
        vectors = np.empty((len(texts), len(changes.probe)), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        with _TURN:
            if self._last is None or self._last[0] is not changes:
                self._last = changes, interruptibly(partial(self._restored, changes))
            for start in range(0, len(texts), _BATCH):
                rows = by_length[start : start + _BATCH]
                batch = [texts[row] for row in rows]
                vectors[rows] = encode_with(self._last[1], batch, show_progress_bar=False)
                advance(len(rows))
        return vectors

    def _rounded(self, learned: Any) -> tuple[WeightChanges, Any]:
        """The fit uses the rounded weights too, so that a saved model predicts the same."""
        pairs = zip(_tuned_weights(learned), _tuned_weights(self._model), strict=True)
        changes = [(new - old).detach().cpu().numpy().ravel() for new, old in pairs]
        changes = [np.nan_to_num(change, posinf=0, neginf=0) for change in changes]
        units = np.array([max(float(abs(c).max()), 1e-30) / _LARGEST_MULTIPLE for c in changes])
        multiples = b"".join(
            np.rint(change / unit).astype(np.int8).tobytes()
            for change, unit in zip(changes, units.tolist(), strict=True)
        )
        model = self._changed(units.tolist(), multiples)
        sizes = np.array(list(map(len, changes)))
        return WeightChanges(sizes, units, multiples, _probe_of(model)), model

    def _restored(self, changes: WeightChanges) -> Any:
        if changes.sizes.tolist() == [weights.numel() for weights in _tuned_weights(self._model)]:
            model = self._changed(changes.units.tolist(), changes.multiples)
            if is_same_vector(_probe_of(model), changes.probe):
                return model
        raise ValueError(
            "The tuned weights do not fit this `text_model`, so the predictions would be wrong; "
            "use the sentence model of the fit, or fit again."
        )

    def _changed(self, units: list[float], multiples: bytes) -> Any:
        model = _copy_of(self._model, constants.TUNED_TOKENS).requires_grad_(False).eval()
        cells, start = np.frombuffer(multiples, np.int8), 0
        for weights, unit in zip(_tuned_weights(model), units, strict=True):
            change = cells[start : (start := start + weights.numel())] * np.float32(unit)
            weights += torch.from_numpy(change).to(weights.device).view_as(weights)
        return model


class _Student:
    """A copy of the model, which learns a lesson by cross-entropy on its cosines with the heads."""

    def __init__(self, model: Any, lesson: Lesson) -> None:
        self.model = _copy_of(model, constants.TUNING_TOKENS).requires_grad_(False).train()
        self._lesson = lesson
        self._weights = [weights.requires_grad_() for weights in _tuned_weights(self.model)]
        is_fused = model.device.type in ("cpu", "cuda")
        self._optimizer = torch.optim.Adam(self._weights, constants.TUNING_RATE, fused=is_fused)
        n_steps = len(lesson.batches)
        peak = max(constants.TUNING_WARM_UP * n_steps, 1)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimizer,
            lambda step: min((step + 1) / peak, (n_steps - step) / max(n_steps - peak, 1), 1),
        )

    def learn(self, batch: Ints) -> None:
        lesson, device = self._lesson, self.model.device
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

        model = self.model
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


def _copy_of(model: Any, most_tokens: int) -> Any:
    copy = deepcopy(model).float()
    copy.max_seq_length = min(model.max_seq_length or most_tokens, most_tokens)
    return copy


def _probe_of(model: Any) -> Singles:
    return np.asarray(model.encode([PROBE], show_progress_bar=False)[0], dtype=np.float32)


def _has_fast_bfloat16(device: Any) -> bool:
    """Where it is emulated, it is many times slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
