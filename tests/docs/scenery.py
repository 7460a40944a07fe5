"""What the snippets of the manual take for granted: files, context variables, and the steps before them."""

import gzip
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from manual import SOURCE

EXAMPLES = SOURCE / "examples"

# By id, or by PAGE/id where a page needs its own: the columns, and then each row.
SOURCES = {
    "orders": [
        "order_id:long customer_id:int placed:date price:decimal quantity:int product channel country",
        "1, 7, 2024-03-04, 49.90, 3, tea, web, NO",
        "2, 8, 2024-03-05, 2.50, 1, jam, call centre, IT",
    ],
    "expressions/orders": [
        "status name order_date:date price:decimal quantity:int rate:decimal",
        "paid, Ann, 2024-03-05, 49.90, 3, 1.19",
    ],
    "messages/orders": ["order_id:long region total:decimal"],
    "customers": ["id:int customer_id:int name city segment", "7, 7, Ann, Oslo, retail"],
    "people": ["id:int email home mobile", "1, a@example.com, 11, 22", "2, A@example.com, 33, 44"],
    "lines": [
        "order:long customer city sku price:decimal product",
        "1001, Ann, Leeds, A-7, 19.90, tea",
        "1001, Ann, Leeds, K-2, 240.00, jam",
    ],
    "totals": ["customer channel total:decimal amount:decimal", "Ann, web, 1.50, 1200.50"],
    "sums": ["customer total:decimal", "Ann, 1.50"],
    "posts": ["tags", "a; b;;c"],
    "payments": ["day currency", "monday, EUR"],
    "read": ["name amount:decimal codes", "Ann, 120.00, 7"],
    "rows/read": [
        "id amount opened street phone note zip status key size",
        "1, 7, 20240229, Main Str., 0123, N/A, 12345, paid, NORD-0000000042, 3 x 4",
    ],
    "xml/messages": ["body", "&lt;order>&lt;line sku='A'>&lt;quantity>2&lt;/quantity>&lt;/line>&lt;/order>"],
    "json/messages": ["body", "{&quot;items&quot;:[{&quot;sku&quot;:1}]}"],
    "encoding/accounts": ["ACCT-ID:long OPENED:date", "1, 2024-02-29"],
    **{name: ["e_id:int name", "1, Ann"] for name in ("yesterday", "today", "north", "south", "west")},
    **{name: ["amount:decimal", "1.50"] for name in ("sales", "debits", "credits")},
}


def fixed_rows(name, columns, *rows):
    typed = (column.partition(":") for column in columns.split())
    return (
        f'<fixed-rows id="{name}">'
        + "".join(f'<column name="{column}" type="{kind or "string"}"/>' for column, _, kind in typed)
        + "".join(f'<row values="{row}"/>' for row in rows)
        + "</fixed-rows>"
    )


# What a snippet can name, and does not have itself.
ELEMENTS = {
    **{key: fixed_rows(key.rpartition("/")[2], *source) for key, source in SOURCES.items()},
    "changes": '<change-capture id="changes" before="yesterday" after="today" keys="e_id"/>',
    "files": '<file-list id="files" folder="inbox"/>',
    "mail": '<warn id="mail" message="see the rejects"/>',
    "check": '<filter id="check" from="accounts" condition="ACCT_ID > 0"/>',
    "accounts": '<file-input-ebcdic id="accounts" file="accounts.dat" copybook="accounts.cpy"/>',
    "all": '<store-input id="all" store="all" schema-of="read"/><store-output from="read" store="all"/>',
    "route": '<map id="route" from="records"><output name="rec1" filter=\'recid == "1"\'/></map>',
    "records": '<file-input-ebcdic id="records" file="transactions.dat"><column name="recid" picture="X"/>'
    '<column name="filler" picture="X(1099)" type="bytes"/></file-input-ebcdic>',
    **dict.fromkeys(
        ("control-flow/read", "file-operations/read"),
        '<file-input-lines id="read" file="${files.path}"/><trigger from="files" on="each" to="read"/>',
    ),
}

CONTEXTS = {
    "api": 'default="https://api.example.com"',
    "broker": 'default="amqp://localhost"',
    "database": 'default="sqlite:shop.db"',
    "day": 'default="2024-03-05"',
    "least": 'type="int" default="10"',
}

# Where a snippet stands that is only a part of a step, by its first element.
HOSTS = {
    "variable": '<map from="orders">{}<output name="out"><column name="running"/></output></map>',
    "item": '<file-input-ebcdic file="data.dat" copybook="r.cpy">{}</file-input-ebcdic>',
    "column": '<file-input-ebcdic file="empty.dat">{}</file-input-ebcdic>',
    "schema": '<file-input-ebcdic file="empty.dat" schema="snippet.xml"/>',
}

ORDERS = "order_id,customer_id,price,quantity\n1,7,49.90,3\n2,8,2.50,1\n"
PLAIN_JOB = """<job><context name="day" type="date"/><context name="in" type="path" default="."/>
  <file-input-delimited id="read" file="${in}/orders.csv"/>
  <file-output-delimited id="write" from="read" file="copy.csv"/></job>"""

XC2J = """<FileFormat ConversionTable="Cp037" distinguishFieldSize="2" newLineSize="0">
  <RecordFormat cobolRecordName="DETAIL" distinguishFieldValue="02">
    <FieldFormat Name="KIND" Type="X" Size="2"/><FieldFormat Name="AMOUNT" Type="9" Size="3" Decimal="2"/>
  </RecordFormat></FileFormat>"""

PYTHON = """import datetime, duckdb, millrace, pyarrow
frame = pyarrow.table({"id": [1, None]})
"""

FILES = {
    "job.xml": PLAIN_JOB,
    "nightly.xml": PLAIN_JOB,
    "empty.dat": "",
    "orders.csv": ORDERS,
    "inbox/a.csv": "day,amount\n2024-03-05,1.50\n",
    "out/a.csv": "amount\n1.50\n",
    "out/rejects.csv": "",
    "rates/monday.csv": "currency,rate\nEUR,1.08\n",
    "prod.properties": "",
    "pw": "secret\n",
    "items.txt": "sku\nA-7     00012      20240305fragile\n",
    "orders.json": '{"exported":"2024-03-05","orders":[{"id":1,"customer":{"city":"Leeds"},'
    '"lines":[{"sku":"A-7","price":19.90}]}]}',
    "Names.java": "class Names { static String initials(String name) { return name.substring(0, 1); } }",
    "r.cpy": "01 R. 05 CITY PIC X(4). 05 PHOTO PIC X(2).",
    "data.dat": "Köln".encode("cp273") + b"\x01\x02",
    "orders-1.csv.gz": gzip.compress(b"order_id;placed;price;channel\n1;05.03.2024;1,50;\n"),
    "orders/1.xml.gz": gzip.compress(
        b'<orders><header><batch>7</batch></header><order id="1"><line><price>1.50</price></line></order></orders>'
    ),
    "in.dat": "02125".encode("cp037"),
    "in.xc2j": XC2J,
    "out.xc2j": XC2J,
    "clean.xml": '<job><fixed-rows id="orders"/><check-schema id="check" from="orders">'
    '<column name="id" type="long" required="true"/></check-schema></job>',
    "data/orders.csv": ORDERS,
    "workspace/SALES/process/Invoices_0.1.item": (EXAMPLES / "talend-job/Invoices_0.1.item")
    .read_text("utf-8")
    .replace('"Default"', '"Prod"'),
    "workspace/SALES/process/sales.csv": (EXAMPLES / "talend-job/sales.csv").read_bytes(),
    "python/job.xml": PLAIN_JOB.replace(
        "</job>",
        '<aggregate id="sums" from="read"><column name="n" function="count"/></aggregate>'
        '<java from="sums">globalMap.put("total", n);</java></job>',
    ),
    "sales-1.xlsx": (EXAMPLES / "branch-workbook/sales.xlsx").read_bytes(),
    "encoding/accounts.cpy": "01 R. 05 ACCT-ID PIC 9(6). 05 OPENED PIC 9(8).",
    "encoding/accounts.dat": "00000120240229".encode("cp037"),
    "record-formats/layout.cpy": "01 R. 05 CODE PIC X(2).",
    "record-formats/data.bin": b"\x01\x00\x00\x02\x00\xc1\xc2",
}

COPIES = {
    "accounts.cpy": "overdrawn-accounts",
    "accounts.dat": "overdrawn-accounts",
    "add-up.xml": "load-each-file",
    "extract.cpy": "nightly-accounts",
    "today.dat": "nightly-accounts",
    "layout.cpy": "split-by-record-type",
    "transactions.dat": "split-by-record-type",
    "library.xml": "library-xml",
    "policies.cpy": "type-field-offsets",
    "policies.dat": "type-field-offsets",
}


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)


def copy_example(path):
    for file in (SOURCE / path).rglob("*"):
        if file.is_file():
            assert file.suffix != ".xml" or b"://" not in file.read_bytes(), f"{file} names a server"
            write(file.relative_to(SOURCE), file.read_bytes())


def set_up(page):
    """Fills the working folder. A file under the name of the page takes the place of the common one."""
    for name, example in COPIES.items():
        shutil.copyfile(EXAMPLES / example / name, name)
    for name, content in FILES.items():
        write(name.removeprefix(f"{page}/"), content)
    with zipfile.ZipFile("delivery.zip", "w") as archive:
        archive.writestr("b.csv", ORDERS)
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("create table debits (amount text); create table credits (amount text)")
