"""The engine's batches in the schema that Spark wants, which may be a user's own."""

from __future__ import annotations

from typing import Any

import pyarrow
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema


class Conversion:
    """Picks the columns of Spark's schema by name, and casts those that have another type."""

    def __init__(self, given: Any, wanted: Any) -> None:
        """`given` is the engine's Arrow schema, and `wanted` a StructType."""
        self._schema = to_arrow_schema(wanted)
        self._columns = [self._find(given, field.name) for field in wanted]
        for column, field, target in zip(self._columns, wanted, self._schema):
            source = given.field(column).type
            if not self._can_cast(source, target.type):
                raise ValueError(
                    f"the schema has {field.name} as {field.dataType.simpleString()}, but the copybook gives "
                    f"{from_arrow_type(source).simpleString()}. Leave the schema out, and cast the column"
                )

    @staticmethod
    def _find(given: Any, name: str) -> int:
        names: list[str] = given.names
        alike = [number for number, other in enumerate(names) if other.lower() == name.lower()]
        if name not in names and len(alike) != 1:
            raise ValueError(f"the schema has {name}, but the copybook gives: {', '.join(names)}")
        return names.index(name) if name in names else alike[0]

    @staticmethod
    def _can_cast(source: Any, target: Any) -> bool:
        # pyarrow would fill a misspelt member of a group with nulls.
        if pyarrow.types.is_nested(source):
            return bool(from_arrow_type(source).simpleString() == from_arrow_type(target).simpleString())
        try:
            pyarrow.nulls(1, source).cast(target)
        except pyarrow.ArrowException:
            return False
        return True

    def apply(self, batch: Any) -> Any:
        """A value that does not fit is an error."""
        if batch.schema == self._schema:
            return batch
        columns = []
        for column, field in zip(self._columns, self._schema):
            try:
                columns.append(batch.column(column).cast(field.type))
            except pyarrow.ArrowInvalid as error:
                raise ValueError(f"{field.name} does not fit the schema: {error}") from None
            if columns[-1].null_count and not field.nullable:
                raise ValueError(f"{field.name} has a null, which the schema forbids")
        return pyarrow.RecordBatch.from_arrays(columns, schema=self._schema)
