"""The two networks of ApiaViz as plain PyTorch functions: the speed peer.

Weights are a dict keyed as in docs/models/networks.md.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

Weights = dict[str, Tensor]

CELLS, WINNERS, FAN_IN, SPARSITY = 1024, 51, 7, 0.05
TRACTS = {"asot": slice(0, 48), "aiot": slice(48, 96), "lot": slice(96, 128)}
DECAY = 0.9
THRESHOLDS = {
    "retina": 0.01,
    "lamina": 0.1,
    "medulla": 0.5,
    "lobula": 0.75,
    "asot": 0.9,
    "aiot": 0.9,
    "lot": 0.9,
    "kc": 1.0,
}


def conv(w: Weights, name: str, x: Tensor) -> Tensor:
    kernel = w[f"{name}.weight"]
    reach = kernel.shape[-1] // 2
    if reach:
        x = F.pad(x, [reach] * 4, mode="reflect")
    return F.conv2d(x, kernel, w.get(f"{name}.bias"), groups=x.shape[1] // kernel.shape[1])


def normalize(w: Weights, name: str, x: Tensor) -> Tensor:
    """Lateral inhibition, then homeostasis."""
    return F.group_norm(F.local_response_norm(x, 5), 1, w[f"{name}.weight"], w[f"{name}.bias"])


def medulla_current(w: Weights, chromatic: str, achromatic: str, x: Tensor) -> Tensor:
    grey = x.mean(1, keepdim=True).expand_as(x)
    return normalize(w, "med_ln", torch.cat([conv(w, chromatic, x), conv(w, achromatic, grey)], 1))


def kenyon_drive(w: Weights, vpn: Tensor) -> Tensor:
    return vpn @ (w["kc_p.weight"] * w["kc_p.mask"]).T


def ann_layers(w: Weights, image: Tensor) -> dict[str, Tensor]:
    """Every stage up to the Kenyon drive, for a batch x 2 x height x width image."""
    retina = conv(w, "retina", image)
    on_off = torch.cat([retina, -retina], 1)
    lamina = F.leaky_relu(normalize(w, "lamina_ln", conv(w, "lamina", on_off)), 0.1)
    medulla = F.leaky_relu(medulla_current(w, "lam_c", "lam_a", lamina), 0.1)
    lobula = normalize(w, "lobula_ln", conv(w, "lobula", medulla)).relu()
    vpn = torch.cat([conv(w, t, lobula[:, c]).mean((2, 3)) for t, c in TRACTS.items()], 1)
    return {
        "retina": retina,
        "lamina": lamina,
        "medulla": medulla,
        "lobula": lobula,
        "vpn": vpn,
        "drive": kenyon_drive(w, vpn),
    }


def adapt(rate: Tensor, drive: Tensor) -> Tensor:
    """The running activity of each cell after one more batch."""
    return 0.9 * rate + 0.1 * (drive > 0).to(drive.dtype).mean(0)


def winners(drive: Tensor, rate: Tensor) -> Tensor:
    """The sparse code: the drive of the cells that win against their adapted thresholds."""
    best = (drive / (1 + 2 * (rate - SPARSITY).relu())).topk(WINNERS, dim=1).indices
    return torch.zeros_like(drive).scatter(1, best, drive.gather(1, best))


def spike(over: Tensor) -> Tensor:
    """A step at zero whose gradient is 1 / (1 + (pi x)^2)."""
    smooth = torch.atan(math.pi * over) / math.pi
    return (over > 0).to(over.dtype) + (smooth - smooth.detach())


def snn_layers(w: Weights, spikes: Tensor) -> dict[str, Tensor]:
    """Every stage's spikes by step, for a steps x batch x 2 x height x width spike train."""
    potential: dict[str, Tensor] = {}
    record: dict[str, list[Tensor]] = {name: [] for name in THRESHOLDS}

    def lif(name: str, current: Tensor) -> Tensor:
        before, threshold = potential.get(name, torch.zeros_like(current)), THRESHOLDS[name]
        potential[name] = DECAY * before + current - (before > threshold) * threshold
        record[name].append(spike(potential[name] - threshold))
        return record[name][-1]

    for frame in spikes:
        x = lif("retina", conv(w, "retina", frame))
        x = lif("lamina", normalize(w, "lamina_ln", conv(w, "lamina", torch.cat([x, -x], 1))))
        x = lif("medulla", medulla_current(w, "med_c", "med_a", x))
        x = lif("lobula", normalize(w, "lobula_ln", conv(w, "lobula_conv", x)))
        vpn = torch.cat([lif(t, conv(w, t, x[:, c])).mean((2, 3)) for t, c in TRACTS.items()], 1)
        lif("kc", kenyon_drive(w, vpn))
    return {name: torch.stack(steps) for name, steps in record.items()}


def nt_xent(first: Tensor, second: Tensor, temperature: float = 0.07) -> Tensor:
    """The contrastive loss of two batches of codes whose rows pair up."""
    codes = F.normalize(torch.cat([first, second]), dim=1)
    count = len(codes)
    similarity = (codes @ codes.T / temperature).masked_fill(torch.eye(count, dtype=torch.bool), -math.inf)
    return F.cross_entropy(similarity, torch.arange(count).roll(count // 2))


def random_weights(spiking: bool, seed: int) -> Weights:
    """Untrained weights, drawn as the paper draws them."""
    rng = torch.Generator().manual_seed(seed)
    chromatic, achromatic, lobula = ("med_c", "med_a", "lobula_conv") if spiking else ("lam_c", "lam_a", "lobula")
    shapes = {
        "retina": (6, 1, 1, 1),
        "lamina": (12, 1, 3, 3),
        chromatic: (24, 6, 3, 3),
        achromatic: (24, 12, 3, 3),
        lobula: (128, 48, 5, 5),
        "asot": (64, 48, 1, 1),
        "aiot": (64, 48, 1, 1),
        "lot": (64, 32, 1, 1),
    }
    w: Weights = {}
    for name, (outputs, inputs, side, _) in shapes.items():
        shape = (outputs, inputs, side, side)
        if spiking:
            w[f"{name}.weight"] = torch.randn(shape, generator=rng) * math.sqrt(2 / 1.01 / (outputs * side * side))
            w[f"{name}.bias"] = torch.full((outputs,), 0.01)
            continue
        bound = 1 / math.sqrt(inputs * side * side)
        w[f"{name}.weight"] = torch.empty(shape).uniform_(-bound, bound, generator=rng)
        if name not in ("retina", "lamina"):
            w[f"{name}.bias"] = torch.empty(outputs).uniform_(-bound, bound, generator=rng)
    for name, channels in {"lamina_ln": 12, "med_ln": 48, "lobula_ln": 128}.items():
        w[f"{name}.weight"], w[f"{name}.bias"] = torch.ones(channels), torch.zeros(channels)
    claws = torch.rand(CELLS, 192, generator=rng).topk(FAN_IN, dim=1).indices
    w["kc_p.mask"] = torch.zeros(CELLS, 192, dtype=torch.bool).scatter(1, claws, True)
    w["kc_p.weight"] = torch.randn(CELLS, 192, generator=rng) * w["kc_p.mask"] / math.sqrt(FAN_IN)
    return w
