"""Trains a small WaveNet to imitate an overdrive, and exports it. Needs torch and onnx; takes under a minute.

    train.py OUT.onnx [DRIVE]

The network is written for whole signals, with no thought of streaming. The overdrive is simulated; to capture a real
amplifier, put a recording of its input and its output in place of `playing` and `overdrive`.
"""

import sys

import torch
from torch import Tensor, nn
from torch.nn import functional

RATE = 48000
CHANNELS = 8
DILATIONS = [1, 2, 4, 8, 16, 32]
STEPS = 1200


class Layer(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.history = 2 * dilation
        self.filter = nn.Conv1d(CHANNELS, CHANNELS, 3, dilation=dilation)
        self.mix = nn.Conv1d(CHANNELS, CHANNELS, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(torch.tanh(self.filter(functional.pad(x, (self.history, 0)))))


def playing(clips: int, length: int) -> Tensor:
    """Chords of three strings with eight overtones each, at any loudness."""
    time = torch.arange(length) / RATE
    overtones = torch.arange(1, 9).view(1, 1, 8, 1)
    pitches = 80 * 2 ** (3 * torch.rand(clips, 3, 1, 1))
    phases = torch.rand(clips, 3, 8, 1)
    strings = torch.sin(2 * torch.pi * (pitches * overtones * time + phases)) * torch.rand(clips, 3, 8, 1) / overtones
    return strings.sum((1, 2)).unsqueeze(1) * 0.4 * torch.rand(clips, 1, 1)


def smoothed(x: Tensor, samples: float) -> Tensor:
    taps = torch.exp(-torch.arange(63, -1, -1) / samples)
    return functional.conv1d(functional.pad(x, (63, 0)), (taps / taps.sum()).view(1, 1, -1))


def overdrive(x: Tensor, drive: float) -> Tensor:
    """Thins out the bass, clips one half of the wave before the other, and softens the treble."""
    bias = torch.tensor(0.3)
    return 0.5 * smoothed(torch.tanh(drive * (x - 0.7 * smoothed(x, 16)) + bias) - torch.tanh(bias), 3)


def main(path: str, drive: float) -> None:
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv1d(1, CHANNELS, 1), *map(Layer, DILATIONS), nn.Conv1d(CHANNELS, 1, 1))
    optimizer = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
    for _ in range(STEPS):
        x = playing(8, 512)
        optimizer.zero_grad()
        functional.mse_loss(network(x), overdrive(x, drive)).backward()
        optimizer.step()
        schedule.step()

    x = playing(64, 2048)
    target = overdrive(x, drive)
    print(f"error to signal: {functional.mse_loss(network(x), target) / target.square().mean():.4f}")
    free = {name: {2: "time"} for name in ("dry", "wet")}
    torch.onnx.export(
        network,
        (x[:1],),
        path,
        input_names=["dry"],
        output_names=["wet"],
        dynamic_axes=free,
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 8.0)
