"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import batched, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from picsense.errors import InputError
from picsense.formats.captions import Layout
from picsense.formats.tables import Row, Rows, Table, as_string, distinct_names

_BATCH = 4096
_TYPES = {
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([date]): pa.date32(),
    frozenset([datetime]): pa.timestamp("us"),
}


class Parquet(Table):
    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        with self._opened() as file:
            self._schema = file.schema_arrow
        self.header = self._schema.names

    def rows(self) -> Iterator[Row]:
        return self._select(range(len(self.header)))

    def _select(self, columns: Sequence[int]) -> Iterator[Row]:
        start = 1
        for batch in self._batches():
            cells = (batch.column(column).to_pylist() for column in columns)
            yield from enumerate(zip(*cells, strict=True), start)
            start += len(batch)

    def extend(self, path: Path, names: Sequence[str], added: Iterator[Row]) -> None:
        schema = self._schema
        for name in names:
            is_number = name.rsplit("_", 1)[0].endswith("confidence")
            schema = schema.append(pa.field(name, pa.float64() if is_number else pa.string()))
        with pq.ParquetWriter(path, schema) as writer:
            for batch in self._batches():
                ours = zip(*(cells for _, cells in islice(added, len(batch))), strict=True)
                writer.write_batch(pa.record_batch([*batch.columns, *ours], schema=schema))

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with self._opened() as file:
            yield from filter(len, file.iter_batches(_BATCH, use_threads=False))

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
                yield file
        except (OSError, pa.ArrowException) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"cannot read {self.path} as Parquet: {cause}") from error


def write_parquet(path: Path, header: Sequence[str], rows: Rows) -> None:
    """A column whose cells are of one simple type gets that type; any other holds text."""
    seen: list[set[type]] = [set() for _ in header]
    for row in rows():
        for types, cell in zip(seen, row, strict=True):
            if cell is not None:
                types.add(str if isinstance(cell, int) and abs(cell) > 2**53 else type(cell))
    kinds = [_TYPES.get(frozenset(types), pa.string()) for types in seen]
    schema = pa.schema(zip(distinct_names(header), kinds, strict=True))
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batched(rows(), _BATCH):
            columns = [
                [c if c is None or kind != pa.string() else as_string(c) for c in cells]
                for kind, cells in zip(kinds, zip(*batch, strict=True), strict=True)
            ]
            writer.write_batch(pa.record_batch(columns, schema=schema))
