"""Values that only an object model has, and the forms of a region."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

Box = Mapping[str, float | tuple[float, float]]
"""For each dimension that it names, a point or its lower and upper bounds."""

Region = Box | Sequence[Box]


class Encoded(bytes):
    """A value as HLA encodes it, by its data type in the object model."""


class Enumerator(int):
    """What an enumeration arrives as: its number, which also equals its name."""

    name: str
    """Empty if the object model lists none for the number."""

    def __new__(cls, number: int, name: str = "") -> Enumerator:
        self = super().__new__(cls, number)
        self.name = name
        return self

    def __eq__(self, other: object) -> bool:
        return self.name == other if isinstance(other, str) else int(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__

    def __repr__(self) -> str:
        return f"Enumerator({int(self)}, {self.name!r})"

    def __str__(self) -> str:
        return self.name or str(int(self))
