"""The columns of the delimited inputs, by the names of Millrace's types."""

ORDERS = {
    "order_id": "long",
    "customer_id": "int",
    "product_id": "int",
    "order_date": "date",
    "status": "string",
    "channel": "string",
    "product": "string",
    "price": "decimal",
    "quantity": "int",
    "note": "string",
}
CUSTOMERS = {"id": "int", "name": "string", "country": "string", "segment": "string"}


def cycle(count: int, *types: str) -> dict[str, str]:
    return {f"c{n}": types[n % len(types)] for n in range(count)}


# Each is the file NAME.csv, which its workload reads with these types and writes out again.
SHAPES = {
    "columns": cycle(200, "int", "string", "decimal", "date"),
    "quoted": cycle(10, "long", "string", "decimal", "string", "date"),
    "latin": cycle(8, "int", "string", "string", "string"),
    "doubles": cycle(8, "double"),
    "timestamps": cycle(6, "timestamp"),
}

MATCHED = ["order_id", "order_date", "customer_id", "name", "country", "segment", "price", "quantity"]
UNMATCHED = [name for name in MATCHED if name in ORDERS]
