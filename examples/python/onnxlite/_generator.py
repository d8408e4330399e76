"""Generator: continues a text with a language model."""

import operator
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import SupportsIndex

import numpy as np
import numpy.typing as npt

from _onnxlite import native
from onnxlite._errors import InvalidArgument
from onnxlite._options import Precision, native_precision
from onnxlite._process import next_seed
from onnxlite._providers import Providers, choose_providers, device_of
from onnxlite._source import ModelLike, Source


def _count(name: str, number: int) -> int:
    if number < 0:
        raise InvalidArgument(f"{name} is {number}; expected 0 or more")
    return number


class Generator:
    """Holds one text as token ids, with the model's cache for it. One thread at a time may use it.

    After an error or Ctrl-C the text is as it was.
    """

    def __init__(
        self,
        model: ModelLike,
        *,
        threads: int = 0,
        max_length: int | None = None,
        seed: int | None = None,
        half_cache: bool = False,
        precision: Precision = "float",
        providers: Providers | None = None,
    ) -> None:
        """With 0 `threads` it uses every processor. Without a `seed`, each generator samples differently."""
        options = native.Options()
        options.threads, options.seed = threads, next_seed() if seed is None else seed % 2**64
        options.half_cache, options.precision = half_cache, native_precision(precision)
        options.device = device_of(choose_providers(providers))
        self._native = native.Generator.create(Source(model).model, options, _count("max_length", max_length or 0))

    def append(self, ids: Iterable[SupportsIndex]) -> None:
        """Adds tokens to the text, and runs the model on them."""
        self._native.append([operator.index(token) for token in ids])

    def next(self, *, temperature: float = 0, top_k: int = 0, top_p: float = 1) -> int:
        """Chooses the next token, and adds it to the text. Without a temperature it is the likeliest."""
        return self._native.next(temperature, top_k, top_p)

    def generate(
        self, max_tokens: int, *, stop: Collection[int] = (), temperature: float = 0, top_k: int = 0, top_p: float = 1
    ) -> Iterator[int]:
        """Yields each next token. One of `stop` ends that; it is added to the text, but not yielded."""
        for _ in range(max_tokens):
            token = self.next(temperature=temperature, top_k=top_k, top_p=top_p)
            if token in stop:
                return
            yield token

    def logits(self) -> npt.NDArray[np.float32]:
        """The score of each token as the next one."""
        return self._native.logits()

    def rewind(self, length: int) -> None:
        """Cuts the text back to its first `length` tokens."""
        self._native.rewind(_count("length", length))

    def release_memory(self) -> None:
        """Gives back the working memory of runs. After `rewind(0)` that leaves only the weights."""
        self._native.release_memory()

    @property
    def tokens(self) -> list[int]:
        return self._native.tokens()

    @property
    def length(self) -> int:
        return self._native.length()

    @property
    def max_length(self) -> int | None:
        """None if neither the options nor the model bound it."""
        bound = self._native.max_length()
        return bound if bound <= sys.maxsize else None

    @property
    def vocabulary_size(self) -> int:
        return self._native.vocabulary_size()
