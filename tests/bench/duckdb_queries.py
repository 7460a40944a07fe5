"""The workloads on delimited files, in DuckDB's SQL."""

from collections.abc import Mapping
from pathlib import Path

from schemas import CUSTOMERS, MATCHED, ORDERS, SHAPES, UNMATCHED

TYPES = {"long": "BIGINT", "decimal": "DECIMAL(9,2)"}


def scan(path: Path, columns: Mapping[str, str]) -> str:
    typed = ", ".join(f"{name}: '{TYPES.get(kind, kind)}'" for name, kind in columns.items())
    dialect = """auto_detect = false, header = true, delim = ',', quote = '"', escape = '"'"""
    return f"read_csv('{path}', {dialect}, columns = {{{typed}}})"


def changes(before: str, after: str) -> str:
    differs = " OR ".join(f"a.{name} IS DISTINCT FROM b.{name}" for name in ORDERS)
    kept = ", ".join(f"if(a.order_id IS NULL, b.{name}, a.{name}) AS {name}" for name in ORDERS)
    return f"""SELECT CASE WHEN b.order_id IS NULL THEN 'I' WHEN a.order_id IS NULL THEN 'D' ELSE 'U' END AS op,
        {kept} FROM {after} a FULL JOIN {before} b ON a.order_id = b.order_id WHERE {differs} ORDER BY 2"""


def script(name: str, source: Path, out: Path) -> str:
    def save(query: str, suffix: str = "") -> str:
        return f"COPY ({query}) TO '{out / name}{suffix}.csv' (FORMAT csv, HEADER);"

    def totals(keys: str, rows: str) -> str:
        return (
            f"SELECT {keys}, count(*) AS orders, sum(price) AS total FROM {rows} GROUP BY ALL ORDER BY {keys}"
        )

    if name in SHAPES:
        return save(f"FROM {scan(source / f'{name}.csv', SHAPES[name])}")

    orders = scan(source / "orders.csv", ORDERS)
    if name == "w4":
        # A hash join loses the input order, which rowid gives back.
        joined = "JOIN customers ON customer_id = id ORDER BY orders.rowid"
        return (
            "SET disabled_optimizers = 'join_order,build_side_probe_side';"
            f"CREATE TABLE orders AS SELECT {', '.join(UNMATCHED)} FROM {orders};"
            f"CREATE TABLE customers AS FROM {scan(source / 'customers.csv', CUSTOMERS)};"
            + save(f"SELECT {', '.join(MATCHED)} FROM orders {joined}", "_matched")
            + save(f"SELECT {', '.join(UNMATCHED)} FROM orders ANTI {joined}", "_rejected")
        )
    queries = {
        "w3": f"""SELECT order_id, customer_id, strftime(order_date, '%d/%m/%Y') AS order_day,
            upper(status) AS status, concat(channel, ':', product) AS label, price * quantity AS total
            FROM {orders} o WHERE o.status <> 'cancelled' AND quantity >= 3""",
        "w5": totals("customer_id", orders),
        "w6": f"FROM {orders} ORDER BY order_date, order_id",
        "w7": changes(orders, scan(source / "orders_after.csv", ORDERS)),
        "w9": f"FROM {scan(source / 'tiny.csv', ORDERS)}",
        "string-keys": totals(
            "customer_id, status", scan(source / "orders.csv", ORDERS | {"customer_id": "string"})
        ),
        "all-groups": totals("order_id", orders),
        "one-key": f"SELECT count(DISTINCT order_id) AS orders, sum(price) AS total FROM {orders}",
    }
    return save(queries[name])
