"""Forager in PyTorch, in float64, written from its definition and not from the Go.

    python reference.py reference.safetensors

records a forward pass and one training step for reference_test.go. Weights and
images come from `pattern`, which the test repeats, so the file holds results only.
"""

import math
import sys

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

# name, in, out, side, stride
STAGES = [
    ("lamina", 3, 32, 5, 2),
    ("medulla", 32, 64, 3, 2),
    ("inner_medulla", 64, 80, 3, 1),
    ("lobula", 80, 160, 3, 2),
    ("deep_lobula", 160, 400, 1, 1),
]
HEADS = [("object_hidden", 400, 400, 1, 1), ("object", 400, 128, 1, 1), ("place", 400, 128, 1, 1)]
# name, rows, columns, spread down, spread across, width, surround, share of cells, gain
TRACTS = [
    ("asot", 1, 1, 0.25, 0.25, 512, 0.0, 0.3125, 0.9),
    ("aiot", 8, 1, 0.0625, 0.3, 192, 0.9, 0.4375, 1.0),
    ("lot", 8, 6, 0.0625, 0.1, 32, 0.9, 0.25, 0.65),
]
CELLS, FAN_IN, SPARSITY = 640, 7, 0.05
WIDTH, HEIGHT, PAIRS, TEMPERATURE = 37, 29, 5, 0.2
EVERY = 101  # of a filter's gradient, one value in so many is recorded


def pattern(name: str, *shape: int) -> Tensor:
    """Returns irregular values in (0, 1) that depend on the name alone."""
    i = torch.arange(math.prod(shape)) + sum(name.encode())
    return (((i * i % 65521 * 40503 + i * 12289) % 65536).double().view(shape) + 0.5) / 65536


def stage_weights(name: str, inputs: int, out: int, side: int) -> list[Tensor]:
    """Returns the filter (side, side, in, out), gain and offset."""
    weight = (pattern(name + ".weight", side, side, inputs, out) - 0.5) / 4
    return [weight, pattern(name + ".gain", out) + 0.5, (pattern(name + ".offset", out) - 0.5) / 4]


def retina(images: Tensor) -> Tensor:
    green, blue = images[:, :1], images[:, 1:]
    light = (green + blue) / 2
    surround = F.avg_pool2d(light, 9, 1, 4, count_include_pad=False)
    mean = light.mean((2, 3), keepdim=True)
    contrast = 3 * (light - surround) / (2 * (light - surround).abs() + surround + 0.1 * mean + 0.005)
    opponency = (green - blue) / (light + 0.2 * mean + 0.005)
    return torch.cat([contrast, opponency, 2 * (light - mean) / (light + mean + 0.005)], 1)


def normalised(x: Tensor, weights: list[Tensor], stride: int, statistics: list[Tensor] | None = None) -> Tensor:
    """Convolves and normalises, with the batch's own statistics if none are given."""
    weight, gain, offset = weights
    drive = F.conv2d(x, weight.permute(3, 2, 0, 1), stride=stride, padding=len(weight) // 2)
    mean, variance = statistics or (None, None)
    return F.batch_norm(drive, mean, variance, gain, offset, training=statistics is None)


def windows(count: int, size: int, spread: float) -> Tensor:
    centres, places = ((torch.arange(n).double() + 0.5) / n for n in (count, size))
    return torch.softmax(-(((places - centres[:, None]) / spread) ** 2) / 2, 1)


def forward() -> dict[str, Tensor]:
    right, below = (next(n for n in range(8) if 1 <= (side + n) % 8 <= 4) for side in (WIDTH, HEIGHT))
    x = F.pad(retina(pattern("image", 1, 2, HEIGHT, WIDTH)), (0, right, 0, below), mode="replicate")
    out = {"retina": x[0]}
    for name, inputs, width, side, stride in STAGES:
        statistics = [(pattern(name + ".mean", width) - 0.5) / 4, pattern(name + ".variance", width) + 0.5]
        x = normalised(x, stage_weights(name, inputs, width, side), stride, statistics).relu()
        out[name] = x[0]
    maps = [out[stage[0]] for stage in STAGES]
    neurons, codes, first = [], [], 0
    inputs_at = pattern("kenyon.inputs", CELLS, FAN_IN)
    signs = (pattern("kenyon.weight", CELLS, FAN_IN) - 0.5) / 4
    for name, rows, columns, down, across, width, surround, share, gain in TRACTS:
        squares = [windows(rows, m.shape[1], down) @ m**2 @ windows(columns, m.shape[2], across).T for m in maps]
        features = torch.cat(squares).flatten(1).T.sqrt()
        features = features - surround * features.mean(0)
        weight = (pattern(name + ".weight", features.shape[1], width) - 0.5) / 4
        centre = (pattern(name + ".centre", rows * columns, width) - 0.5) / 4
        neurons.append(F.normalize(features @ weight - centre).flatten())
        cells = slice(first, first := first + round(share * CELLS))
        drive = (neurons[-1][(inputs_at[cells] * len(neurons[-1])).long()] * signs[cells]).sum(1)
        top = drive.topk(round(SPARSITY * len(drive)))
        codes.append(torch.zeros_like(drive).scatter(0, top.indices, gain * F.normalize(top.values, dim=0)))
    return out | {"vpn": torch.cat(neurons), "code": F.normalize(torch.cat(codes), dim=0)}


def nt_xent(rows: Tensor) -> Tensor:
    unit, n = F.normalize(rows.flatten(1)), len(rows)
    logits = (unit @ unit.T / TEMPERATURE).masked_fill(torch.eye(n, dtype=torch.bool), -math.inf)
    return F.cross_entropy(logits, (torch.arange(n) + n // 2) % n)


def step() -> dict[str, Tensor]:
    weights = {s[0]: [w.requires_grad_() for w in stage_weights(*s[:4])] for s in STAGES + HEADS}
    x = retina(pattern("views", 2 * PAIRS, 2, HEIGHT, WIDTH))
    for name, *_, stride in STAGES:
        x = normalised(x, weights[name], stride).relu()
    places = torch.tensor([i % 5 in (1, 3) for i in range(PAIRS)] * 2)
    hidden = normalised(x[~places].mean((2, 3), keepdim=True), weights["object_hidden"], 1).relu()
    regions = F.adaptive_avg_pool2d(x[places], 3).permute(0, 2, 3, 1).flatten(0, 2)[:, :, None, None]
    loss = nt_xent(normalised(hidden, weights["object"], 1)) + nt_xent(normalised(regions, weights["place"], 1))
    out = {"loss": loss.detach().view(1)}
    for name, tensors in weights.items():
        weight, gain, offset = torch.autograd.grad(loss, tensors, retain_graph=True)
        out |= {
            f"grad.{name}.weight": weight.flatten()[::EVERY],
            f"grad.{name}.gain": gain,
            f"grad.{name}.offset": offset,
        }
    return out


if __name__ == "__main__":
    save_file({name: t.float().contiguous() for name, t in (forward() | step()).items()}, sys.argv[1])
