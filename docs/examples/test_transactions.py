"""SQLite's transactions, tested from pytest. It must refuse just what the model forbids."""
import sqlite3
import tempfile

import vervet


@vervet.model("transactions.vet", cases={"cover": [], "monkey": ["--monkey", "vaguely-smart", "--steps", "2000"]})
class Transactions:
    refusals = (sqlite3.OperationalError, sqlite3.IntegrityError)

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.db, self.other = (sqlite3.connect(f"{self.folder.name}/db", isolation_level=None) for _ in range(2))
        self.db.executescript("PRAGMA synchronous = OFF; CREATE TABLE t (k PRIMARY KEY)")

    def insert(self, k: int) -> None:
        self.db.execute("INSERT INTO t VALUES (?)", (k,))

    def delete(self, k: int) -> None:
        self.db.execute("DELETE FROM t WHERE k = ?", (k,))

    def begin(self) -> None:
        self.db.execute("BEGIN")

    def commit(self) -> None:
        self.db.execute("COMMIT")

    def rollback(self) -> None:
        self.db.execute("ROLLBACK")

    def savepoint(self) -> None:
        self.db.execute("SAVEPOINT s")

    def release(self) -> None:
        self.db.execute("RELEASE s")

    def rollback_to(self) -> None:
        self.db.execute("ROLLBACK TO s")

    def state(self) -> dict[str, object]:
        rows, committed = ({k for (k,) in db.execute("SELECT k FROM t")} for db in (self.db, self.other))
        return {"rows": rows, "committed": committed, "open": self.db.in_transaction}

    def teardown(self) -> None:
        self.db.close()
        self.other.close()
        self.folder.cleanup()
