"""polars_queries.py WORKLOAD IN OUT: a workload on delimited files, in Polars."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl
from schemas import CUSTOMERS, MATCHED, ORDERS, SHAPES, UNMATCHED

TYPES: Mapping[str, pl.DataType | type[pl.DataType]] = {
    "int": pl.Int32,
    "long": pl.Int64,
    "double": pl.Float64,
    "decimal": pl.Decimal(9, 2),
    "string": pl.String,
    "category": pl.Categorical,
    "date": pl.Date,
    "timestamp": pl.Datetime,
}
NAME, SOURCE, OUT = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])


def scan(stem: str = "orders", columns: Mapping[str, str] = ORDERS) -> pl.LazyFrame:
    schema = {name: TYPES[kind] for name, kind in columns.items()}
    if stem == "latin":  # only the eager reader takes other encodings
        return pl.read_csv(SOURCE / "latin.csv", schema=schema, encoding="iso-8859-15").lazy()
    return pl.scan_csv(SOURCE / f"{stem}.csv", schema=schema)


def save(rows: pl.LazyFrame, suffix: str = "") -> None:
    rows.sink_csv(OUT / f"{NAME}{suffix}.csv", engine="streaming", datetime_format="%Y-%m-%d %H:%M:%S")


def derive() -> pl.LazyFrame:
    kept = scan().filter(pl.col("status") != "cancelled", pl.col("quantity") >= 3)
    return kept.select(
        "order_id",
        "customer_id",
        order_day=pl.col("order_date").dt.strftime("%d/%m/%Y"),
        status=pl.col("status").str.to_uppercase(),
        label=pl.concat_str(pl.col("channel").fill_null(""), "product", separator=":"),
        total=pl.col("price") * pl.col("quantity"),
    )


def look_up() -> None:
    columns = CUSTOMERS | {"country": "category", "segment": "category"}
    customers = scan("customers", columns).collect().rechunk().lazy()
    orders = scan().select(UNMATCHED).collect(engine="streaming").lazy()
    matched = orders.join(customers, left_on="customer_id", right_on="id", maintain_order="left")
    save(matched.select(MATCHED), "_matched")
    unmatched = orders.join(
        customers, how="anti", left_on="customer_id", right_on="id", maintain_order="left"
    )
    save(unmatched, "_rejected")


def totals(rows: pl.LazyFrame, *keys: str) -> pl.LazyFrame:
    return rows.group_by(keys).agg(orders=pl.len(), total=pl.col("price").sum()).sort(keys)


def changes() -> pl.LazyFrame:
    pairs = scan("orders_after").join(scan(), on="order_id", how="full", suffix="_before")
    new, gone = pl.col("order_id_before").is_null(), pl.col("order_id").is_null()
    changed = pairs.filter(
        pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_before")) for name in ORDERS)
    )
    return changed.select(
        op=pl.when(new).then(pl.lit("I")).when(gone).then(pl.lit("D")).otherwise(pl.lit("U")),
        **{name: pl.when(gone).then(f"{name}_before").otherwise(name) for name in ORDERS},
    ).sort("order_id")


QUERIES: Mapping[str, Callable[[], pl.LazyFrame]] = {
    "w3": derive,
    "w5": lambda: totals(scan(), "customer_id"),
    "w6": lambda: scan().sort("order_date", "order_id"),
    "w7": changes,
    "w9": lambda: scan("tiny"),
    "string-keys": lambda: totals(scan(columns=ORDERS | {"customer_id": "string"}), "customer_id", "status"),
    "all-groups": lambda: totals(scan(), "order_id"),
    "one-key": lambda: scan().select(orders=pl.col("order_id").n_unique(), total=pl.col("price").sum()),
}

if NAME == "w4":
    look_up()
else:
    save(scan(NAME, SHAPES[NAME]) if NAME in SHAPES else QUERIES[NAME]())
