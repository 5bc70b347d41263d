"""Time `measure` on synthetic files: many sweeps against a peer, a long curve, and a large scan."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

GUMSTOCK = [sys.executable, "-m", "gumstock", "measure"]
# What a careful user would write: both Kraus fits with their errors, from a guess at the start.
PEER = """
import json, pathlib, sys
import lmfit, pandas as pd

def storage(x, g0, g_inf, gamma_c, m):
    return g_inf + (g0 - g_inf) / (1 + (x / gamma_c) ** (2 * m))

def loss(x, g0, g_inf, gamma_c, m):
    return g_inf + 2 * (g0 - g_inf) * (x / gamma_c) ** m / (1 + (x / gamma_c) ** (2 * m))

models, rows = [lmfit.Model(storage), lmfit.Model(loss)][: int(sys.argv[2])], {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    x, *moduli = pd.read_csv(path).to_numpy().T
    for model, y in zip(models, moduli):
        half = x[abs(moduli[0] - (moduli[0][0] + moduli[0][-1]) / 2).argmin()]
        start = {"g0": y.max(), "g_inf": y.min(), "gamma_c": half, "m": 0.6}
        start = model.make_params(**{k: {"value": v, "min": 0} for k, v in start.items()})
        fit = model.fit(y, start, x=x)
        rows.setdefault(path.stem, fit.params["gamma_c"].value)
print(json.dumps(rows))
"""


def timed(command):
    """The output, the seconds from a cold start, and the peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return json.loads(output), time.perf_counter() - start, usage.ru_maxrss / 1024


def median_of_three(command):
    return sorted((timed(command) for _ in range(3)), key=lambda run: run[1])[1]


def write_sweeps(folder, count):
    rng = np.random.default_rng(0)
    folder.mkdir()
    for n in range(count):
        strain = np.geomspace(0.1, 100, rng.integers(15, 41))
        g0, floor, gamma_c, m = rng.uniform([500, 0.1, 1, 0.45], [5000, 0.5, 15, 0.8])
        broken = (strain / gamma_c) ** m
        storage = g0 * (floor + (1 - floor) / (1 + broken**2))
        loss = g0 * (0.02 + 0.2 * broken / (1 + broken**2))
        table = np.column_stack(
            [strain, *(y * rng.normal(1, 0.005, len(y)) for y in (storage, loss))]
        )
        np.savetxt(
            folder / f"S{n}.csv",
            table,
            "%.6g",
            ",",
            header="Strain (%),G' (kPa),G'' (kPa)",
            comments="",
        )
    return folder


def sweeps(folder, count=1000):
    write_sweeps(folder, count)
    ours, seconds, _ = median_of_three([*GUMSTOCK, "payne", folder, "--json"])
    print(f"| {count:,} strain sweeps | gumstock | {seconds:.2f} s |")
    for fits, name in (("2", "G′ and G″"), ("1", "G′ alone")):
        theirs, peer, _ = median_of_three([sys.executable, "-c", PEER, folder, fits])
        worst = max(
            abs(row["fits"][0]["parameters"]["gamma_c"]["value"] / theirs[row["id"]] - 1)
            for row in ours["rows"]
        )
        print(
            f"| | pandas and lmfit, {name} | {peer:.2f} s ({peer / seconds:.1f}×); "
            f"γc agrees within {worst:.0e} |"
        )


def long_pulls(folder):
    for rows in (10_000, 250_000, 500_000, 1_000_000, 2_000_000):
        strain = np.linspace(0, 500, rows)
        force = 0.2 * strain + 2e-6 * strain**3 + np.random.default_rng(0).normal(0, 0.05, rows)
        header = "Width,6,mm\nThickness,2,mm\nTime (s),Extension (mm),Strain (%),Load (N)"
        np.savetxt(
            folder / "pull.csv",
            np.column_stack([strain / 9, strain / 4, strain, force]),
            "%.7g",
            ",",
            header=header,
            comments="",
        )
        _, seconds, memory = median_of_three([*GUMSTOCK, "tensile", folder / "pull.csv", "--json"])
        print(f"| a tensile file | {rows:,} rows | {seconds:.2f} s, {memory:.0f} MB |")


def large_scan(folder, slices=2200):
    rng = np.random.default_rng(0)
    rows, columns = np.ogrid[-500:500, -500:500]
    within = rows**2 + columns**2 < 450**2
    solids = [
        within & (rng.random((100, 100)) > 0.3).repeat(10, 0).repeat(10, 1) for _ in range(20)
    ]
    images = [rng.normal(60 + 120 * solid, 10).clip(0, 255).astype(np.uint8) for solid in solids]
    tifffile.imwrite(
        folder / "scan.tif",
        (images[n % 20] for n in range(slices)),
        shape=(slices, 1000, 1000),
        dtype=np.uint8,
        bigtiff=True,
    )
    answer, seconds, memory = timed([*GUMSTOCK, "voids", folder / "scan.tif", "--json"])
    found = answer["rows"][0]["properties"]["voids"]
    truth = 100 * (1 - np.mean(solids) / within.mean())
    print(
        f"| a CT scan | {slices / 1000:g} GB | {seconds:.1f} s, {memory:.0f} MB; "
        f"{found:.2f}% voids, truly {truth:.2f}% |"
    )


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        print("| synthetic job | | time |\n|---|---|---|")
        sweeps(Path(scratch) / "sweeps")
        large_scan(Path(scratch))
        long_pulls(Path(scratch))
