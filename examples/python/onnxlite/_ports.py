"""The types and shapes of a model's inputs and outputs."""

from __future__ import annotations

import dataclasses
from typing import Any

from _onnxlite import native

UNDEFINED, STRING, SEQUENCE, OPTIONAL, MAP = 0, 8, 61, 62, 63
Size = int | str | None


@dataclasses.dataclass(frozen=True)
class ValueType:
    """`number` is a tensor's element type, as in ONNX, or one of the containers."""

    number: int = UNDEFINED
    key: int = UNDEFINED
    item: ValueType | None = None
    shape: list[Size] | None = None

    @staticmethod
    def of(declared: tuple[Any, ...] | None) -> ValueType:
        if declared is None:
            return ValueType()
        number, key, item, shape = declared
        return ValueType(number, key, ValueType.of(item) if item else None, shape)

    @property
    def held(self) -> ValueType:
        return self.item or ValueType()

    @property
    def element(self) -> int:
        return self.held.element if self.number >= SEQUENCE else self.number

    def __str__(self) -> str:
        if self.number == SEQUENCE:
            return f"seq({self.held})"
        if self.number == OPTIONAL:
            return f"optional({self.held})"
        if self.number == MAP:
            return f"map({_element_name(self.key)},{self.held})"
        return f"tensor({_element_name(self.number)})"

    def with_inferred(self, number: int, shape: list[int] | None) -> ValueType:
        """Fills in what the file leaves open. A free size is -1 in `shape`."""
        sizes = self.shape
        if shape is not None:
            declared = sizes if sizes is not None and len(sizes) == len(shape) else [None] * len(shape)
            sizes = [size if size >= 0 else said for size, said in zip(shape, declared, strict=True)]
        return dataclasses.replace(self, number=self.number or number, shape=sizes)


def _element_name(number: int) -> str:
    return native.type_name(number) if number else "undefined"


def types_of(model: native.Model) -> dict[str, ValueType]:
    return {name: ValueType.of(declared) for name, declared in model.types().items()}


class NodeArg:
    """An input or an output. In its shape, a free size is its name or None."""

    __slots__ = ("_type", "name")

    def __init__(self, name: str, value_type: ValueType) -> None:
        self.name = name
        self._type = value_type

    @property
    def type(self) -> str:
        return str(self._type)

    @property
    def shape(self) -> list[Any]:
        return list((self._type.held if self._type.number == OPTIONAL else self._type).shape or [])

    def __repr__(self) -> str:
        return f"NodeArg(name={self.name!r}, type={self.type!r}, shape={self.shape!r})"
