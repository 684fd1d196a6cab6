"""Compiles workloads.txt and runs it on a card: `python3 measure.py FOLDER`. Needs nvcc, ncu, CuPy and Triton.

Writes FOLDER/measured.json.gz, which holds each workload's PTX, launch file, sums of buffers and counters.
"""
import csv
import gzip
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cupy
import numpy

HERE = Path(__file__).resolve().parent
TYPES = {"u8": "uint8", "i32": "int32", "u32": "uint32", "u64": "uint64", "f16": "float16", "f32": "float32", "f64": "float64"}
COUNTERS = {"sm__cycles_active.max": "activeCycles", "smsp__inst_executed.sum": "warpInstructions"}
REPEATS = 3


def launch_file(kernel: str, grid: str, block: str, words: list[str]) -> dict:
    buffers, args = [], []
    for word in words:
        kind, sign, rest = re.split(r"([*=])", word)
        if sign == "=":
            args.append({"type": kind, "value": json.loads(rest)})
            continue
        count, *init = rest.split(":")
        buffers.append({"name": f"buffer{len(buffers)}", "type": kind, "count": int(count)})
        if init == ["iota"]:
            buffers[-1]["init"] = {"kind": "iota"}
        elif init:
            buffers[-1]["init"] = {"kind": "random", "seed": 2463534242 + 7919 * len(buffers), "min": float(init[0]), "max": float(init[1])}
        args.append({"buffer": buffers[-1]["name"]})
    grid, block = (json.loads(f"[{sizes}]") for sizes in (grid, block))
    return {"ptx": "kernel.ptx", "buffers": buffers, "launches": [{"kernel": kernel, "grid": grid, "block": block, "args": args}]}


def contents(buffer: dict) -> numpy.ndarray:
    init, count = buffer.get("init"), buffer["count"]
    values = numpy.arange(count) if init else numpy.zeros(count)
    if init and init["kind"] == "random":
        x = init["seed"]
        for at in range(count):
            x ^= x << 13 & 0xFFFFFFFF
            x ^= x >> 17
            x ^= x << 5 & 0xFFFFFFFF
            values[at] = x
        values = init["min"] + values / 2**32 * (init["max"] - init["min"])
    return (values if buffer["type"][0] == "f" else numpy.floor(values)).astype(TYPES[buffer["type"]])


def arguments(file: dict, arrays: dict) -> list:
    return [arrays[arg["buffer"]] if "buffer" in arg else numpy.dtype(TYPES[arg["type"]]).type(arg["value"]) for arg in file["launches"][0]["args"]]


def compile_triton(file: dict) -> str:
    import tiles
    import torch

    [launch] = file["launches"]
    tensors = {buffer["name"]: torch.from_numpy(numpy.zeros(1, TYPES[buffer["type"]])).cuda() for buffer in file["buffers"]}
    args = [tensors[arg["buffer"]] if "buffer" in arg else arg["value"] for arg in launch["args"]]
    compiled = getattr(tiles, launch["kernel"]).warmup(*args, grid=(1,), num_warps=launch["block"][0] // 32)
    launch["sharedBytes"] = compiled.metadata.shared
    # Triton adds pointers to scratch memory, which these kernels do not use.
    added = len(re.findall(r"^\s*\.param ", compiled.asm["ptx"], re.M)) - len(args)
    launch["args"] += [{"type": "u64", "value": 0}] * added
    return re.sub(r"\s*\.(loc|file)\s.*", "", compiled.asm["ptx"].split("\t.section")[0])


def prepare(folder: Path) -> dict:
    measured = {"sources": {}, "workloads": {}}
    for line in (HERE / "workloads.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        source, kernel, grid, block, *words = line.split()
        file = launch_file(kernel, grid, block, words)
        is_triton = source.endswith(".py")
        name = kernel if is_triton else source
        if name not in measured["sources"]:
            ptx = folder / f"{name}.ptx"
            if is_triton:
                ptx.write_text(compile_triton(file))
            else:
                subprocess.run(["nvcc", "-ptx", "-arch=sm_90", "-o", ptx, source], cwd=HERE, check=True)
            subprocess.run(["ptxas", f"-arch=sm_90{'a' * is_triton}", "-o", folder / f"{name}.cubin", ptx], check=True)
            measured["sources"][name] = ptx.read_text()
        numpy.savez(folder / kernel, **{buffer["name"]: contents(buffer) for buffer in file["buffers"]})
        measured["workloads"][kernel] = {"source": name, "file": file}
    return measured


def run(folder: Path, workload: dict) -> None:
    [launch] = workload["file"]["launches"]
    arrays = {name: cupy.asarray(array) for name, array in numpy.load(folder / f"{launch['kernel']}.npz").items()}
    function = cupy.RawModule(path=str(folder / f"{workload['source']}.cubin")).get_function(launch["kernel"])
    function.max_dynamic_shared_size_bytes = shared = launch.get("sharedBytes", 0)
    function(tuple(launch["grid"]), tuple(launch["block"]), tuple(arguments(workload["file"], arrays)), shared_mem=shared)
    launch["registers"] = function.num_regs
    workload["absoluteSums"] = {name: float(abs(array.get().astype("float64")).sum()) for name, array in arrays.items()}


def measure(folder: Path) -> dict:
    measured = prepare(folder)
    workloads = measured["workloads"]
    for workload in workloads.values():
        run(folder, workload)
    (folder / "workloads.json").write_text(json.dumps(workloads))
    ncu = ["ncu", "--csv", "--clock-control", "none", "--cache-control", "all", "--metrics", ",".join(COUNTERS)]
    subprocess.run([*ncu, "--log-file", folder / "ncu.csv", sys.executable, __file__, "--repeat", folder], check=True)
    rows = list(csv.DictReader(line for line in (folder / "ncu.csv").open() if line.startswith('"')))
    for kernel, workload in workloads.items():
        for counter, key in COUNTERS.items():
            values = [row["Metric Value"] for row in rows if (row["Kernel Name"], row["Metric Name"]) == (kernel, counter)]
            workload[key] = statistics.median(float(value.replace(",", "")) for value in values)
    return {"card": cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), **measured}


if sys.argv[1] == "--repeat":
    for workload in list(json.loads(Path(sys.argv[2], "workloads.json").read_text()).values()) * REPEATS:
        run(Path(sys.argv[2]), workload)
else:
    with tempfile.TemporaryDirectory() as scratch:
        Path(sys.argv[1], "measured.json.gz").write_bytes(gzip.compress(json.dumps(measure(Path(scratch))).encode(), mtime=0))
