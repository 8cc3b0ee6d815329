#!/usr/bin/env python3
"""Records PyTorch models alone and in pairs, to check `ctas run` against.

    python3 record_models.py FOLDER [MODEL...]

FOLDER gets each model's profiler trace, and pairs.csv with the times of
every pair. See docs/applications.md. Needs torch, torchvision and a GPU.
"""
import csv
import gzip
import itertools
import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torchvision
from torch import nn

ROUNDS = 21
WARM_UP_ROUNDS = 3
HOLD_CYCLES = 2_000_000  # about 1 ms: time enough to queue two graphs

Build = Callable[[], tuple[nn.Module, torch.Tensor]]


def vision(name: str, batch: int, channels_last: bool = False) -> Build:
    def build() -> tuple[nn.Module, torch.Tensor]:
        model = torchvision.models.get_model(name, weights=None)
        images = torch.randn(batch, 3, 224, 224)
        if channels_last:
            model = model.to(memory_format=torch.channels_last)
            images = images.to(memory_format=torch.channels_last)
        return model, images
    return build


def encoder(layers: int, width: int, batch: int, tokens: int) -> Build:
    return lambda: (
        nn.Sequential(*(
            nn.TransformerEncoderLayer(width, width // 64, 4 * width,
                                       batch_first=True)
            for _ in range(layers))),
        torch.randn(batch, tokens, width))


def mlp(layers: int, width: int, batch: int) -> Build:
    return lambda: (
        nn.Sequential(*(nn.Sequential(nn.Linear(width, width), nn.GELU())
                        for _ in range(layers))),
        torch.randn(batch, width))


def recurrent(kind: type[nn.Module], layers: int, width: int, batch: int,
              steps: int) -> Build:
    return lambda: (kind(width, width, layers),
                    torch.randn(steps, batch, width))


def generator(width: int, batch: int) -> Build:
    """DCGAN's, from 4 x 4 features to 64 x 64."""
    return lambda: (
        nn.Sequential(*(
            nn.Sequential(nn.ConvTranspose2d(inputs, inputs // 2, 4, 2, 1),
                          nn.BatchNorm2d(inputs // 2), nn.ReLU())
            for inputs in (width, width // 2, width // 4, width // 8))),
        torch.randn(batch, width, 4, 4))


class DecoderLayer(nn.Module):  # type: ignore[misc]
    """One token's step through a language model's layer, with a full cache."""

    def __init__(self, width: int, batch: int, context: int) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(width)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.up = nn.Linear(width, 6 * width, bias=False)
        self.down = nn.Linear(3 * width, width, bias=False)
        self.cache = nn.Parameter(
            torch.randn(2, batch, width // 128, context, 128))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        qkv = self.qkv(self.norm(x)).view(len(x), 3, -1, 1, 128)
        self.cache[:, :, :, -1:] = qkv[:, 1:].transpose(0, 1)
        seen = nn.functional.scaled_dot_product_attention(
            qkv[:, 0], self.cache[0], self.cache[1])
        x = x + self.out(seen.flatten(1))
        gate, value = self.up(self.norm(x)).chunk(2, dim=1)
        return x + self.down(nn.functional.silu(gate) * value)


def decoder(layers: int, width: int, batch: int, context: int) -> Build:
    return lambda: (
        nn.Sequential(*(DecoderLayer(width, batch, context)
                        for _ in range(layers))),
        torch.randn(batch, width))


# PyTorch's defaults apply: float32 convolutions use TF32, and float32 matrix
# products do not.
MODELS: dict[str, tuple[Build, torch.dtype]] = {
    "resnet50": (vision("resnet50", 8, channels_last=True), torch.float16),
    "mobilenet_v3": (vision("mobilenet_v3_large", 16), torch.float32),
    "vit": (vision("vit_b_16", 4), torch.float16),
    "vgg11": (vision("vgg11", 8), torch.float32),
    "shufflenet": (vision("shufflenet_v2_x1_0", 1), torch.float32),
    "encoder_short": (encoder(12, 512, 2, 64), torch.bfloat16),
    "encoder_fp32": (encoder(3, 512, 4, 384), torch.float32),
    "mlp_small_batch": (mlp(16, 6144, 16), torch.float16),
    "resnet34": (vision("resnet34", 1), torch.float32),
    "convnext": (vision("convnext_tiny", 8), torch.float16),
    "efficientnet": (vision("efficientnet_b0", 16, channels_last=True),
                     torch.bfloat16),
    "swin": (vision("swin_t", 1), torch.float32),
    "squeezenet": (vision("squeezenet1_1", 32), torch.float32),
    "encoder_long": (encoder(4, 1024, 4, 1024), torch.bfloat16),
    "lstm": (recurrent(nn.LSTM, 2, 1024, 32, 40), torch.float16),
    "mlp_large_batch": (mlp(8, 2048, 4096), torch.bfloat16),
    # No constant or rule of ctas was fitted to these.
    "densenet": (vision("densenet121", 2), torch.float16),
    "regnet": (vision("regnet_y_800mf", 8), torch.float32),
    "alexnet": (vision("alexnet", 64), torch.float16),
    "resnext": (vision("resnext50_32x4d", 4, channels_last=True),
                torch.bfloat16),
    "vit_large": (vision("vit_l_32", 2), torch.bfloat16),
    "decoder": (decoder(8, 2048, 8, 512), torch.bfloat16),
    "gru": (recurrent(nn.GRU, 1, 768, 64, 64), torch.float32),
    "generator": (generator(1024, 64), torch.float32),
}


@dataclass
class Captured:
    """A graph, with the weights and input whose memory it reads."""
    graph: torch.cuda.CUDAGraph
    model: nn.Module
    batch: torch.Tensor


def capture(build: Build, dtype: torch.dtype) -> Captured:
    with torch.device("cuda"):
        model, batch = build()
    model, batch = model.to("cuda", dtype).eval(), batch.to(dtype)
    torch.cuda.synchronize()
    # cuBLAS has one workspace per stream, which two graphs must not share.
    stream = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        with torch.cuda.stream(stream):
            for _ in range(WARM_UP_ROUNDS):
                model(batch)
        torch.cuda.synchronize()
        with torch.cuda.graph(graph, stream=stream):
            model(batch)
    return Captured(graph, model, batch)


def run_once(models: Sequence[Captured],
             streams: Sequence[torch.cuda.Stream]) -> list[float]:
    """Each model's microseconds from a common start to its own end.

    The streams wait for a spinning kernel while the host queues the graphs,
    so neither the cost of a launch nor the skew between two is counted.
    """
    start, *ends = (torch.cuda.Event(enable_timing=True)
                    for _ in range(len(models) + 1))
    torch.cuda._sleep(HOLD_CYCLES)
    start.record()
    for model, stream, end in zip(models, streams, ends):
        with torch.cuda.stream(stream):
            stream.wait_event(start)
            model.graph.replay()
            end.record()
    torch.cuda.synchronize()
    return [1000 * start.elapsed_time(end) for end in ends]


def median_times(models: Sequence[Captured],
                 streams: Sequence[torch.cuda.Stream]) -> list[float]:
    """The median time until all have ended, and then each model's own."""
    rounds = []
    for turn in range(WARM_UP_ROUNDS + ROUNDS):
        order = -1 if turn % 2 else 1
        times = run_once(models[::order], streams)[::order]
        rounds.append([max(times), *times])
    return [round(statistics.median(column), 1)
            for column in zip(*rounds[WARM_UP_ROUNDS:])]


def save_pairs(models: dict[str, Captured],
               streams: Sequence[torch.cuda.Stream], path: Path) -> None:
    alone = {name: median_times([model], streams)[0]
             for name, model in models.items()}
    with path.open("w", buffering=1) as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["a", "b", "a_alone_us", "b_alone_us", "together_us",
                        "a_together_us", "b_together_us"])
        for a, b in itertools.combinations(models, 2):
            table.writerow([a, b, alone[a], alone[b],
                            *median_times([models[a], models[b]], streams)])


def save_trace(run: Callable[[], object], path: Path) -> None:
    """Keeps the GPU's events only: the rest is large and names the host."""
    activities = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities) as profiler:
        run()
        torch.cuda.synchronize()
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(whole))
        trace = json.loads(whole.read_text())
    kept = {"deviceProperties": trace["deviceProperties"],
            "traceEvents": [event for event in trace["traceEvents"]
                            if event.get("cat")
                            in ("kernel", "gpu_memset", "gpu_memcpy")]}
    path.write_bytes(gzip.compress(json.dumps(kept).encode(), mtime=0))


def capture_all(names: Sequence[str]) -> dict[str, Captured]:
    models = {}
    for name in names:
        try:
            models[name] = capture(*MODELS[name])
        except Exception as error:  # one model must not cost the others
            print(f"{name} is left out: {error}", file=sys.stderr)
    return models


def record(models: dict[str, Captured],
           streams: Sequence[torch.cuda.Stream], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Times first, while the profiler has never been attached.
    save_pairs(models, streams, folder / "pairs.csv")
    for name, model in models.items():
        model.graph.replay()
        torch.cuda.synchronize()
        save_trace(model.graph.replay, folder / f"{name}.json.gz")


def main() -> None:
    names = sys.argv[2:] or list(MODELS)
    if len(sys.argv) < 2 or not set(names) <= set(MODELS):
        sys.exit(f"{__doc__}\nmodels: {' '.join(MODELS)}")
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]
    models = capture_all(names)
    record(models, streams, Path(sys.argv[1]))
    sys.exit(len(models) < len(names))


if __name__ == "__main__":
    main()
