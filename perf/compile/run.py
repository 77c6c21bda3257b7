#!/usr/bin/env python3
"""Prints how long the files in this folder take to compile, with the drop-in and without."""

import resource
import shutil
import subprocess
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DROP_IN = [f"-I{ROOT}/thrust_ext/drop_in/include", f"-I{ROOT}", "-include", "thrust_ext/drop_in/activate.h"]
ROUNDS = 3


def cpu_seconds(command: list[str]) -> float:
    def total() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = total()
    subprocess.run(command, check=True)
    return total() - before


def main() -> None:
    nvcc = shutil.which("nvcc")
    if nvcc is None:
        raise SystemExit("This needs nvcc, and uses the CCCL of its toolkit.")
    host = ["g++", "-idirafter", str(Path(nvcc).resolve().parent.parent / "include/cccl")]
    compilers = {"CUDA": [nvcc, "-x", "cu", "-arch=sm_90"],
                 "TBB": [*host, "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB"],
                 "OMP": [*host, "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP", "-fopenmp"],
                 "CPP": [*host, "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"]}
    for source in sorted(HERE.glob("*.cpp")):
        for system, compiler in compilers.items():
            command = [*compiler, "-std=c++17", "-O2", "-c", str(source), "-o", "/dev/null"]
            times = [(cpu_seconds(command), cpu_seconds(command + DROP_IN)) for _ in range(ROUNDS)]
            ratios = sorted(ours / stock for stock, ours in times)
            print(f"{source.name:12} {system:4}  stock {median(stock for stock, _ in times):5.1f} s  "
                  f"with the drop-in {median(ratios):.2f}× ({ratios[0]:.2f} to {ratios[-1]:.2f})", flush=True)


if __name__ == "__main__":
    main()
