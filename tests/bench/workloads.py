"""The table of workloads: what is timed, against what, and the bytes that it must give."""

import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import databases
import documents
import excel_files
import flat_files
import layouts
import parquet_files
import partitions
import talend_jobs
import transfers
import xml_files
from inputs import ACCOUNTS
from model import SOURCE, BenchError, Checksum, Command, Input, Places, Program, Workload, checksum_file

JOBS = SOURCE / "examples/bench"
PEERS = SOURCE / "tests/bench/peers"
ACCOUNTS_OPTIONS: Command = ["--copybook", JOBS / "accounts.cpy", "--names", "snake"]

# At least two independent programs gave each of these.
EXPECTED = {
    "accounts.dat": Checksum(1115334691, 500_000_000),
    "w1.csv": Checksum(3071999881, 381_969_906),
    "w2.jsonl": Checksum(3031927066, 1_031_819_936),
}


def on_accounts(name: str, command: Command, output: str) -> Program:
    return Program(name, command, [ACCOUNTS], {output: EXPECTED[output]})


def decode(at: Places, output: str) -> Program:
    command: Command = [at.build / "millrace", "decode", at.cache / ACCOUNTS.name, *ACCOUNTS_OPTIONS]
    return on_accounts("millrace decode", [*command, "-o", at.out / output], output)


def job(at: Places, name: str, output: str) -> Program:
    contexts = ["-c", f"in={at.cache}", "-c", f"out={at.out}"]
    return on_accounts(f"millrace run {name}", [at.build / "millrace", "run", JOBS / name, *contexts], output)


def gnucobol(at: Places, output: str) -> Program:
    program = at.cache / f"gnucobol-{Path(output).stem}"

    def prepare() -> str | None:
        if not shutil.which("cobc"):
            return "install gnucobol"
        source = program.with_suffix(".cob")
        source.write_bytes(subprocess.check_output([sys.executable, "-B", PEERS / "gnucobol.py", output]))
        flags = ["-x", "-free", "-O2", "-fnotrunc", "-fsign=EBCDIC"]
        subprocess.run(["cobc", *flags, "-I", JOBS, "-o", program, source], check=True)
        return None

    command: Command = [program, at.cache / ACCOUNTS.name, at.out / output]
    return replace(on_accounts("GnuCOBOL", command, output), prepare=prepare)


def find_modules(at: Places, *modules: str) -> str | None:
    probe = subprocess.run(
        [at.python, "-c", f"import {', '.join(modules)}"], check=False, capture_output=True
    )
    return f"give --python an interpreter that has {' and '.join(modules)}" if probe.returncode else None


def numpy_polars(at: Places, output: str) -> Program:
    prepare = partial(find_modules, at, "numpy", "polars")
    command: Command = [at.python, "-B", PEERS / "numpy_polars.py", at.cache / ACCOUNTS.name]
    return replace(on_accounts("NumPy and Polars", [*command, at.out / output], output), prepare=prepare)


def accounts_to(at: Places, output: str, title: str, target: float, avx2_target: float | None) -> Workload:
    name = Path(output).stem
    ours = [replace(way, target=target) for way in (decode(at, output), job(at, f"{name}.xml", output))]
    if avx2_target:
        avx2 = {"MILLRACE_SIMD": "avx2"}
        ours.append(replace(ours[0], name="millrace decode, AVX2", environment=avx2, target=avx2_target))
    return Workload(
        name,
        title,
        [replace(way, most_memory=64) for way in ours],
        [gnucobol(at, output), numpy_polars(at, output)],
        [on_accounts("cp", ["cp", at.cache / ACCOUNTS.name, at.out], ACCOUNTS.name)],
    )


def beside_w1(at: Places, name: str, title: str, *ours: Program) -> Workload:
    return Workload(name, title, ours, [replace(decode(at, "w1.csv"), name="W1")])


def other_layout(at: Places, data: Input, title: str, target: float | None, *options: str) -> Workload:
    path = at.cache / data.name
    command: Command = [
        at.build / "millrace",
        "decode",
        path,
        "--copybook",
        path.with_suffix(".cpy"),
        *options,
    ]
    way = Program("millrace decode", [*command, "-o", at.out / "{record}.csv"], [data], target=target)
    return beside_w1(at, path.stem, title, way)


def accounts_to_parquet(at: Places) -> Workload:
    to_csv = decode(at, "w1.csv")
    way = replace(to_csv, command=[*to_csv.command[:-1], at.out / "accounts.parquet"])
    checked = parquet_files.checked(at, way, "accounts.parquet", EXPECTED["w1.csv"])
    return beside_w1(at, "accounts-parquet", "EBCDIC to Parquet", checked)


def accounts_to_pyarrow(at: Places) -> Workload:
    script = SOURCE / "tests/bench/to_pyarrow.py"
    command: Command = [at.python, "-B", script, at.cache / ACCOUNTS.name, JOBS / "accounts.cpy", at.out]
    way = replace(
        on_accounts("millrace.decode", command, "w1.csv"),
        environment={"MILLRACE_BUILD": str(at.build), "PYTHONPATH": str(SOURCE / "python")},
        prepare=partial(find_modules, at, "pyarrow"),
        is_self_timed=True,
        target=1,
    )
    return beside_w1(at, "accounts-pyarrow", "EBCDIC to a pyarrow table, imports aside", way)


def routing(at: Places) -> Workload:
    data = layouts.TRANSACTIONS
    command: Command = [at.build / "millrace", "run", layouts.ROUTING_EXAMPLE / "job.xml"]
    way = Program("millrace run job.xml", [*command, "-c", f"data={at.cache / data.name}"], [data])
    return beside_w1(at, "routing", "three record types routed by a map", way)


def make_accounts_json(path: Path, at: Places) -> Mapping[str, Checksum]:
    command: Command = [
        at.build / "millrace",
        "decode",
        at.cache / ACCOUNTS.name,
        *ACCOUNTS_OPTIONS,
        "--quiet",
        "-o",
        path,
    ]
    subprocess.run(command, check=True)
    if checksum_file(path) != EXPECTED["w2.jsonl"]:
        raise BenchError(f"{path} is not the output of W2")
    return {}


def encoding(at: Places) -> Workload:
    lines = Input("accounts.jsonl", make_accounts_json, ACCOUNTS.made_by)
    command: Command = [at.build / "millrace", "encode", at.cache / lines.name, *ACCOUNTS_OPTIONS]
    encode = on_accounts("millrace encode", [*command, "-o", at.out / ACCOUNTS.name], ACCOUNTS.name)
    return beside_w1(
        at,
        "encode",
        "to EBCDIC, in output bytes",
        replace(encode, inputs=[ACCOUNTS, lines], size=EXPECTED[ACCOUNTS.name].size, target=0.4),
        replace(job(at, "reencode.xml", ACCOUNTS.name), target=0.4),
    )


def workloads(at: Places) -> list[Workload]:
    rules = [f'--when={name}: {name}-1 == "{name[0]}"' for name in ("PARTY", "LOAN", "FEE")]
    return [
        accounts_to(at, "w1.csv", "EBCDIC to CSV", target=6, avx2_target=5),
        accounts_to(at, "w2.jsonl", "EBCDIC to JSON Lines", target=4, avx2_target=None),
        other_layout(at, layouts.WIDE, "2,000 columns", None),
        other_layout(at, layouts.PACKED, "packed numbers only", None),
        other_layout(at, layouts.VARIABLE, "variable-length records", 0.6),
        other_layout(at, layouts.TYPED, "three record types", 0.6, *rules),
        other_layout(at, layouts.COUNTED, "OCCURS DEPENDING ON", 0.6),
        routing(at),
        encoding(at),
        *flat_files.workloads(at),
        *partitions.workloads(at),
        *talend_jobs.workloads(at, flat_files.workloads(at)[0].ours[0]),
        *xml_files.workloads(at),
        *documents.workloads(at),
        *excel_files.workloads(at),
        *parquet_files.workloads(at),
        accounts_to_parquet(at),
        accounts_to_pyarrow(at),
        *databases.workloads(at),
        *transfers.workloads(at, EXPECTED[ACCOUNTS.name]),
    ]
