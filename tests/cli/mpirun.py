"""The command that starts ranks on this machine only, over shared memory, where they may have to share cores."""
import os

MPIRUN = ["mpirun", "--quiet", "--oversubscribe", "--bind-to", "none", *(["--allow-run-as-root"] * (os.geteuid() == 0))]
for name, value in {"plm": "isolated", "oob_tcp_if_include": "lo", "pml": "ob1", "btl": "self,vader",
                    "mpi_yield_when_idle": "1", "odls_base_sigkill_timeout": "0"}.items():
    MPIRUN += ["--mca", name, value]
