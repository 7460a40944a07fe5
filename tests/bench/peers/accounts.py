"""The layout of accounts.cpy, which both peers of W1 and W2 are specialised for."""

from typing import NamedTuple


class Field(NamedTuple):
    name: str
    kind: str  # X text, Z zoned, P packed, B binary
    size: int
    digits: int = 0
    scale: int = 0


FIELDS = [
    Field("acct_id", "Z", 10, 10),
    Field("branch", "B", 2, 4),
    Field("customer_id", "B", 4, 9),
    Field("last_name", "X", 24),
    Field("first_name", "X", 16),
    Field("street", "X", 36),
    Field("city", "X", 20),
    Field("country", "X", 2),
    Field("acct_type", "X", 3),
    Field("acct_status", "X", 1),
    Field("open_date", "Z", 8, 8),
    Field("balance", "P", 7, 13, 2),
    Field("credit_limit", "P", 5, 9, 2),
    Field("interest_rate", "P", 3, 5, 4),
    Field("txn_count", "P", 4, 7),
    Field("last_txn_amt", "Z", 9, 9, 2),
    Field("days_overdue", "Z", 3, 3),
    Field("risk_score", "B", 2, 4),
    Field("last_txn_id", "B", 8, 18),
    Field("remarks", "X", 33),
]
RECORD_SIZE = sum(field.size for field in FIELDS)
LATIN1 = bytes(range(256)).decode("cp037").encode("latin-1")
