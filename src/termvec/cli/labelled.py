"""What train and compare share: reading labelled rows, and the options that say which of them to test on."""

from dataclasses import dataclass
from typing import Annotated, Any

from termvec.cli.groups import OptionGroup
from termvec.cli.options import Input, option
from termvec.runtime.errors import InputError

TEST_SHARE = 0.2
TRAINING_NAMES, TEST_NAMES = {"train", "training"}, {"test", "testing"}
VALIDATION_NAMES = {"dev", "val", "valid", "validation"}

Ordered = Annotated[
    bool | None, option("--ordered/--no-ordered", None, "Whether numeric labels are a scale. [default: tested]")
]


@dataclass
class Split(OptionGroup):
    """Which rows the scores come from."""

    test: Annotated[str | None, option("--test", "FILE", "Score on this file, and never fit on it.")] = None
    column: Annotated[str | None, option("--split", "COLUMN", "A column that says train or test on each row.")] = None
    share: Annotated[
        float | None, option("--test-size", "SHARE", f"Hold out this share of the rows. [default: {TEST_SHARE}]")
    ] = None
    seed: Annotated[int, option("--seed", "N", "The seed of the split and the models. [default: 0]")] = 0

    def read(self, files: list[str], source: Input, label: str | None) -> tuple[Any, list[str | None], Any]:
        """The texts and labels of all the rows, and the `test` argument that divides them."""
        import pyarrow as pa

        if sum(choice is not None for choice in (self.test, self.column, self.share)) > 1:
            raise InputError("--test, --split and --test-size each choose the test rows. Use one of them.")
        rows = source.read(files, label=label or True, columns=[self.column] if self.column else [])
        if self.column is not None:
            return rows.texts, rows.labels, _test_mask(rows, self.column)
        if self.test is None:
            return rows.texts, rows.labels, TEST_SHARE if self.share is None else self.share
        tested = source.read(self.test, label=label or True, text=source.text or rows.text_columns)
        texts = pa.chunked_array([*rows.texts.chunks, *tested.texts.chunks], rows.texts.type)
        return texts, rows.labels + tested.labels, [False] * len(rows) + [True] * len(tested)


def _test_mask(rows: Any, column: str) -> list[bool]:
    """Validation rows are trained on, as the classifier tunes itself; but they stand in when there are no test rows."""
    sides = [(cell or "").strip().lower() for cell in rows.column(column)]
    allowed = TRAINING_NAMES | TEST_NAMES | VALIDATION_NAMES
    for number, side, label in zip(rows.numbers, sides, rows.labels, strict=True):
        if side not in allowed and label is not None:
            raise InputError(f"Row {number} has {side!r:.40} in the column {column!r}. Write train or test there.")
    tested = TEST_NAMES if TEST_NAMES.intersection(sides) else VALIDATION_NAMES
    return [side in tested for side in sides]
