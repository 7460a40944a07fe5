"""gnucobol.py OUTPUT: prints the COBOL peer of W1, or of W2 if the name ends in .jsonl.

The program is as fast as we could make it: unrolled for the layout, with index arithmetic, and reading and
writing 100 records at a time. It runs as `PROGRAM INPUT OUTPUT`, and needs a multiple of 100 records.
"""

import sys
from collections.abc import Iterator

from accounts import FIELDS, LATIN1, RECORD_SIZE, Field

BLOCK = 100 * RECORD_SIZE
DATA = f"""\
IDENTIFICATION DIVISION. PROGRAM-ID. conv.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT F ASSIGN TO INAME ORGANIZATION SEQUENTIAL.
DATA DIVISION. FILE SECTION. FD F. 01 BLK PIC X({BLOCK}).
WORKING-STORAGE SECTION. 01 INAME PIC X(1000). 01 ONAME PIC X(1000).
>>SOURCE FIXED
       COPY "accounts.cpy".
       >>SOURCE FREE
01 R REDEFINES ACCOUNT-RECORD. 05 RB BINARY-CHAR UNSIGNED OCCURS {RECORD_SIZE}.
01 BUF PIC X(200000). 01 C PIC X. 01 H PIC X(4). 01 OFS PIC X(8) COMP-X VALUE 0. 01 NB PIC X(4) COMP-X.
01 FL PIC X COMP-X VALUE 0. 01 DV PIC X COMP-X VALUE 0. 01 AM PIC X COMP-X VALUE 2."""
OPEN = """\
PROCEDURE DIVISION.
ACCEPT INAME FROM ARGUMENT-VALUE ACCEPT ONAME FROM ARGUMENT-VALUE OPEN INPUT F
CALL 'CBL_CREATE_FILE' USING ONAME AM FL DV H SET O TO 1"""
LOOP = f"""\
PERFORM FOREVER READ F AT END EXIT PERFORM END-READ
PERFORM VARYING B FROM 1 BY {RECORD_SIZE} UNTIL B > {BLOCK}
MOVE BLK(B:{RECORD_SIZE}) TO ACCOUNT-RECORD PERFORM ONE END-PERFORM
SET O DOWN BY 1 SET NB TO O CALL 'CBL_WRITE_FILE' USING H OFS NB FL BUF ADD NB TO OFS SET O TO 1 END-PERFORM
CLOSE F CALL 'CBL_CLOSE_FILE' USING H STOP RUN."""
WIDE = """\
WIDE. IF C < X'C0' MOVE X'C2' TO BUF(O:1)
ELSE MOVE X'C3' TO BUF(O:1) MOVE FUNCTION CHAR(FUNCTION ORD(C) - 64) TO C END-IF SET O UP BY 1."""


def move(source: str, size: int) -> str:
    return f"MOVE {source} TO BUF(O:{size}) SET O UP BY {size}"


def put(text: str) -> str:
    return move(f"X'{text.encode().hex()}'", len(text)) if text else ""


def cobol_name(field: Field) -> str:
    return field.name.upper().replace("_", "-")


def declarations() -> Iterator[str]:
    yield "01 TV."
    yield from (f"05 PIC X(32) VALUE X'{LATIN1[n : n + 32].hex()}'." for n in range(0, 256, 32))
    yield "01 TT REDEFINES TV. 05 T PIC X OCCURS 256."
    yield from (f"01 {index} USAGE INDEX." for index in "OIKSEQB")
    for field in FIELDS:
        if field.kind != "X":
            name, fraction = cobol_name(field), "V" + "9" * field.scale if field.scale else ""
            yield f"01 N-{name} PIC S{'9' * (field.digits - field.scale)}{fraction} SIGN LEADING SEPARATE."
            yield f"01 D-{name} REDEFINES N-{name} PIC X({field.digits + 1})."


def write_number(field: Field, first: int, last: int) -> Iterator[str]:
    name, units = cobol_name(field), field.digits - field.scale + 1
    if field.kind == "Z":
        yield f"PERFORM VARYING I FROM {first} BY 1 UNTIL I > {last}"
        yield "SET K TO RB(I) MOVE T(K + 1) TO R(I:1) END-PERFORM"
    yield f"MOVE {name} TO N-{name} IF D-{name}(1:1) = '-' {put('-')} END-IF"
    yield f"PERFORM VARYING I FROM 2 BY 1 UNTIL I = {units} OR D-{name}(I:1) NOT = '0' CONTINUE END-PERFORM"
    yield f"PERFORM VARYING I FROM I BY 1 UNTIL I > {units} {move(f'D-{name}(I:1)', 1)} END-PERFORM"
    if field.scale:
        yield put(".") + " " + move(f"D-{name}({units + 1}:{field.scale})", field.scale)


def record_paragraph(json: bool) -> Iterator[str]:
    yield "ONE."
    first = 1
    for field in FIELDS:
        last = first + field.size - 1
        yield put(("," if first > 1 else "{" * json) + f'"{field.name}":' * json)
        if field.kind == "X":
            yield f"SET S TO {first} SET E TO {last} PERFORM TXT"
        else:
            yield from write_number(field, first, last)
        first = last + 1
    yield put("}\n" if json else "\n") + "."


def text_paragraph(json: bool) -> Iterator[str]:
    quote, backslash = put('"'), put("\\")
    yield "TXT. PERFORM UNTIL E < S OR R(E:1) NOT = X'40' SET E DOWN BY 1 END-PERFORM"
    if json:
        yield "SET Q TO 1"
    else:
        yield "SET Q TO 0 PERFORM VARYING I FROM S BY 1 UNTIL I > E"
        yield "IF R(I:1) = X'6B' OR X'7F' SET Q TO 1 END-IF END-PERFORM"
    yield f"IF Q = 1 {quote} END-IF"
    yield "PERFORM VARYING I FROM S BY 1 UNTIL I > E SET K TO RB(I) MOVE T(K + 1) TO C"
    yield "IF C > X'7F' PERFORM WIDE ELSE"
    yield f"IF C = X'22' OR X'5C' {backslash}" if json else f"IF C = X'22' {quote}"
    yield f"END-IF END-IF {move('C', 1)} END-PERFORM IF Q = 1 {quote} END-IF."


def main() -> None:
    json = sys.argv[1].endswith(".jsonl")
    header = [] if json else [put(field.name + ("\n" if field is FIELDS[-1] else ",")) for field in FIELDS]
    print(
        DATA,
        *declarations(),
        OPEN,
        *header,
        LOOP,
        *record_paragraph(json),
        *text_paragraph(json),
        WIDE,
        sep="\n",
    )


if __name__ == "__main__":
    main()
