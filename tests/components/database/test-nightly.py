"""examples/nightly-accounts, unchanged, through nights that go wrong. Run again, each must come out right."""

import os
import random
import shutil
import signal
import subprocess
from decimal import Decimal
from pathlib import Path

import servers
from tap import in_folders, millrace, parse_lines, run_tests

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[2] / "examples/nightly-accounts"
RECORD = 48
HOLDERS = ["Ada Byrne", "Jörg Müller", "Síle O'Neill", 'The "Bell" Inn', "A\\B; Partners", ""]


def packed(amount, size):
    return bytes.fromhex(f"{abs(int(amount * 100)):0{2 * size - 1}}{'d' if amount < 0 else 'c'}")


def extract(accounts):
    def record(text, numbers=b""):
        return (text.encode("cp037") + numbers).ljust(RECORD, b"\x40")

    lines = [
        record(f"{number:08}{holder:24}{state}{opened.replace('-', '')}", packed(amount, 7))
        for number, (holder, state, opened, amount) in accounts.items()
    ]
    total = packed(sum(account[3] for account in accounts.values()), 8)
    return b"".join([record("ACCOUNTS20240305"), *lines, record(f"{len(lines):09}", total)])


def nights(count=600):
    """The accounts on one day after the other. Each day some are closed, some opened and some used."""
    dice, accounts = random.Random(3), {}

    def account():
        opened = f"{dice.randint(1950, 2024)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
        cents = dice.randint(-(10 ** dice.randint(1, 12)), 10 ** dice.randint(1, 12))
        return dice.choice(HOLDERS), dice.choice("AF"), opened, Decimal(cents) / 100

    while True:
        for number in dice.sample(list(accounts), len(accounts) // 30):
            del accounts[number]
        for number in dice.sample(list(accounts), len(accounts) // 4):
            accounts[number] = (*accounts[number][:3], account()[3])
        while len(accounts) < count:
            accounts.setdefault(dice.randrange(10**8), account())
        yield dict(accounts)


def copy_example():
    for name in "job.xml", "extract.cpy", "today.dat", "tomorrow.dat":
        shutil.copyfile(EXAMPLE / name, name)


class Bank:
    def __init__(self, database):
        copy_example()
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "mishaps.so", HERE / "mishaps.c"], check=True)
        self.database, self.nights = database, nights()
        self.yesterday = self.today = None

    def run(self, url=None, mishap=None, status=0):
        environment = dict(os.environ)
        if mishap:
            sanitizer = environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
            environment.update(
                MISHAP=mishap, LD_PRELOAD=str(Path("mishaps.so").resolve()), ASAN_OPTIONS=sanitizer
            )
        command = [os.environ["MILLRACE"], "run", "job.xml", "-c", f"database={url or self.database.url}"]
        done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
        assert done.returncode == status, (done.returncode, done.stderr)
        return done.stderr

    def holds(self, table, snapshot):
        rows = self.database.sql("select * from accounts")
        assert len(rows) == len(table)
        assert {int(row[0]): (*row[1:4], Decimal(row[4])) for row in rows} == table
        lines = parse_lines(Path("snapshot.jsonl").read_bytes())
        assert [tuple(line.values()) for line in lines] == [(key, *rest) for key, rest in snapshot.items()]

    def deliver(self, spoil=lambda data: data):
        Path("today.dat").write_bytes(spoil(extract(self.today)))

    def next_night(self, spoil=lambda data: data):
        self.yesterday, self.today = self.today, next(self.nights)
        self.deliver(spoil)

    def run_well(self):
        self.deliver()
        self.run()
        self.holds(self.today, self.today)

    def fail(self, *words, commits=False, status=1, **how):
        """Then runs the night again."""
        said = self.run(status=status, **how)
        assert all(word in said for word in words), said
        self.holds(self.today if commits else self.yesterday, self.yesterday)
        self.run_well()


def spoil_amount(data):
    at = 400 * RECORD - 3
    return data[:at] + b"\xab" + data[at + 1 :]


def common_nights(bank):
    for _ in range(2):
        bank.next_night()
        bank.run_well()
    bank.run_well()

    bank.next_night(lambda data: data[: 500 * RECORD])
    bank.fail("today: ", "today.dat")
    bank.next_night(lambda data: data[: 500 * RECORD + 17])
    bank.fail("today: ", "today.dat")
    bank.next_night(lambda data: data[: 300 * RECORD] + data[301 * RECORD :])
    bank.fail("today: ", "LINE-COUNT")
    bank.next_night(spoil_amount)
    bank.fail("today: ", "record 400", "AMOUNT")
    bank.next_night()
    bank.fail(mishap="kill at rename", status=-signal.SIGKILL, commits=True)


def test_sqlite():
    with servers.sqlite() as database:
        bank = Bank(database)
        common_nights(bank)
        bank.next_night()
        bank.fail("the commit failed", mishap="journal cannot be synced")


def test_postgresql():
    with servers.postgresql() as database:
        bank = Bank(database)
        common_nights(bank)

        bank.next_night()
        database.sql("""
            create sequence tries;
            create function audit() returns trigger language plpgsql as
              $$ begin if nextval('tries') = 1 then raise 'the auditor is away'; end if; return null; end $$;
            create constraint trigger audit after update on accounts initially deferred
              for each row execute function audit()""")
        bank.fail("the auditor is away")
        for moment, commits in ("before", False), ("after", True):
            bank.next_night()
            with servers.Relay(database, **{moment: b"COMMIT"}) as relay:
                bank.fail("outcome unknown", url=relay.url, commits=commits)


def test_the_example_as_its_comment_says():
    copy_example()
    database, days = servers.SQLite(Path("accounts.db")), nights(40)
    for _ in range(2):
        millrace("run", "job.xml")
        rows = database.sql("select * from accounts")
        assert {int(row[0]): (*row[1:4], Decimal(row[4])) for row in rows} == next(days)
        shutil.copyfile("tomorrow.dat", "today.dat")


run_tests(in_folders(globals()))
