"""What the tests of Excel share: small jobs, workbooks made by hand, and the programs that judge ours."""

import subprocess
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import tap

tap.use_debian_python("openpyxl", "xlrd", "xlwt")

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRICT = (
    "http://purl.oclc.org/ooxml/spreadsheetml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)
SETTINGS = (("1", "2048"), ("2", "1"), ("5", "7"))


def attributes(**given):
    return "".join(f" {name.replace('_', '-')}={quoteattr(str(value))}" for name, value in given.items())


def columns(declared):
    """From "id:long price:decimal:scale=2"."""
    elements = ""
    for column in declared.split():
        name, kind, *rest = (*column.split(":"), *(() if ":" in column else ("string",)))
        elements += f"<column{attributes(name=name, type=kind, **dict(pair.split('=') for pair in rest))}/>"
    return elements


def run(steps, *options, status=0, stdin=b"", **job):
    Path("job.xml").write_text(f'<job name="test" format="1"{attributes(**job)}>{steps}</job>')
    return tap.millrace("run", "job.xml", *options, status=status, stdin=stdin)


def reader(file, declared="", inside="", **given):
    return f'<file-input-excel id="in"{attributes(file=file, **given)}>{inside}{columns(declared)}</file-input-excel>'


def read(file, declared="", inside="", options=(), **given):
    """Each row as a list."""
    done = run(reader(file, declared, inside, **given) + '<file-output-json from="in" file="-"/>', *options)
    return [list(row.values()) for row in tap.parse_lines(done.stdout)]


def refusal(file, declared="", inside="", **given):
    return run(reader(file, declared, inside, **given) + '<log-row from="in"/>', status=1).stderr.decode()


def has(text, *parts):
    for part in parts:
        assert part in text, f"{part!r} is not in: {text}"


def same(got, expected):
    if isinstance(got, (list, tuple)) and isinstance(expected, (list, tuple)) and len(got) > 9:
        for one, other in zip(got, expected):
            same(one, other)
    assert got == expected, f"\n     got {got!r}\nexpected {expected!r}"


def rows_xml(rows):
    """Text and numbers, without addresses."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        return "<c/>" if value is None else f"<c><v>{value}</v></c>"

    return "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)


def parts_of(sheets, strings="", formats=(), properties="", spaces=(MAIN, LINKS)):
    """`sheets` maps names to what is inside <sheetData>. A format's style is its place, from 1."""
    main, links = spaces

    def relationships(*targets):
        items = (
            f'<Relationship Id="r{n}" Type="{links}/{t}" Target="{to}"/>' for n, (t, to) in enumerate(targets)
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(items)}</Relationships>'

    numbers = [code if isinstance(code, int) else 200 + n for n, code in enumerate(formats)]
    codes = "".join(
        f'<numFmt numFmtId="{n}" formatCode={quoteattr(c)}/>' for n, c in zip(numbers, formats) if n != c
    )
    styles = "".join(f'<xf numFmtId="{n}"/>' for n in [0, *numbers])
    names = "".join(
        f'<sheet name={quoteattr(s)} sheetId="{n + 1}" r:id="r{n}"/>' for n, s in enumerate(sheets)
    )
    kinds = {"book": "sheet.main", "strings": "sharedStrings", "styles": "styles"}
    kinds |= {f"s{n}": "worksheet" for n in range(len(sheets))}
    content = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    types = "".join(
        f'<Override PartName="/xl/{p}.xml" ContentType="{content}.{k}+xml"/>' for p, k in kinds.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">{types}</Types>',
        "_rels/.rels": relationships(("officeDocument", "xl/book.xml")),
        "xl/book.xml": f'<workbook xmlns="{main}" xmlns:r="{links}">{properties}<sheets>{names}</sheets></workbook>',
        "xl/_rels/book.xml.rels": relationships(
            *(("worksheet", f"/xl/s{n}.xml") for n in range(len(sheets))),
            ("sharedStrings", "strings.xml"),
            ("styles", "../xl/styles.xml"),
        ),
        "xl/strings.xml": f'<sst xmlns="{main}">{strings}</sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{main}"><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>',
        **{
            f"xl/s{n}.xml": f'<worksheet xmlns="{main}"><sheetData>{rows}</sheetData></worksheet>'
            for n, rows in enumerate(sheets.values())
        },
    }


def pack(parts, name="in.xlsx", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", method) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return name


def book(rows, name="in.xlsx", **more):
    """One sheet, Data, of XML or of lists."""
    return pack(parts_of({"Data": rows if isinstance(rows, str) else rows_xml(rows)}, **more), name)


def libreoffice(to, folder, *files):
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True)
