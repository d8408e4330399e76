#!/usr/bin/env python3
"""Exports well-known architectures with seeded weights, as test cases for compare.py.

Needs torch, torchvision, timm, transformers, onnx and onnxruntime, and downloads nothing. The expected outputs are ONNX
Runtime's. OUT/unseen is for finding slow kernels. OUT/heldout shows whether a gain carries over to other models, which
it can do only as long as nobody profiles it.
"""

import argparse
import json
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import timm
import torch
import transformers
from onnxruntime import quantization
from torch import nn
from torchvision import models

Feeds = dict[str, np.ndarray]


class UNet(nn.Module):
    """Two 3x3 convolutions on each side of each level, with the level below between them."""

    def __init__(self, inputs: int, widths: list[int]) -> None:
        super().__init__()
        width, *deeper = widths
        self.encode = self.pair(inputs, width)
        self.below = None
        if deeper:
            self.below = nn.Sequential(nn.MaxPool2d(2), UNet(width, deeper), nn.ConvTranspose2d(deeper[0], width, 2, 2))
            self.decode = self.pair(2 * width, width)

    @staticmethod
    def pair(inputs: int, width: int) -> nn.Module:
        layers = [[nn.Conv2d(size, width, 3, padding=1), nn.BatchNorm2d(width), nn.ReLU()] for size in (inputs, width)]
        return nn.Sequential(*layers[0], *layers[1])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.encode(x)
        return self.decode(torch.cat([x, self.below(x)], 1)) if self.below else x


class FirstOutput(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return next(iter(self.network(x).values()))


def whisper_encoder() -> nn.Module:
    """Whisper tiny's, on ten seconds of sound."""
    sizes = transformers.WhisperConfig(max_source_positions=500, attn_implementation="eager")
    return FirstOutput(transformers.models.whisper.modeling_whisper.WhisperEncoder(sizes))


def wav2vec2() -> nn.Module:
    sizes: dict[str, Any] = {"hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 1024}
    config = transformers.Wav2Vec2Config(num_hidden_layers=4, conv_dim=[192] * 7, attn_implementation="eager", **sizes)
    return FirstOutput(transformers.Wav2Vec2Model(config))


def deeplab_v3() -> nn.Module:
    return FirstOutput(models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None))


def swin() -> nn.Module:
    return timm.create_model("swin_tiny_patch4_window7_224", embed_dim=64, depths=(2, 2, 2, 2), num_heads=(2, 4, 8, 16))


@dataclass
class Architecture:
    build: Callable[[], nn.Module]
    shape: tuple[int, ...] = (1, 3, 224, 224)
    int8: bool = False


SETS = {
    "unseen": {
        "convnext_atto": Architecture(lambda: timm.create_model("convnext_atto", conv_mlp=False)),
        "densenet121": Architecture(models.densenet121),
        "googlenet": Architecture(lambda: models.googlenet(aux_logits=False, init_weights=False)),
        "mobilenet_v2_int8": Architecture(models.mobilenet_v2, int8=True),
        "mobilenet_v3": Architecture(models.mobilenet_v3_large),
        "mobilenet_v3_int8": Architecture(models.mobilenet_v3_large, int8=True),
        "r2plus1d_18": Architecture(models.video.r2plus1d_18, (1, 3, 8, 56, 56)),
        "regnet_y_400mf": Architecture(models.regnet_y_400mf),
        "resnext26": Architecture(
            lambda: models.ResNet(models.resnet.Bottleneck, [2] * 4, groups=32, width_per_group=4)
        ),
        "shufflenet_v2": Architecture(models.shufflenet_v2_x1_0),
        "swin": Architecture(swin),
        "unet": Architecture(lambda: nn.Sequential(UNet(3, [16, 32, 64, 128]), nn.Conv2d(16, 2, 1)), (1, 3, 384, 512)),
        "whisper_encoder": Architecture(whisper_encoder, (1, 80, 1000)),
    },
    "heldout": {
        "deeplab_v3": Architecture(deeplab_v3, (1, 3, 320, 320)),
        "dla34_int8": Architecture(lambda: timm.create_model("dla34"), int8=True),
        "mnasnet": Architecture(models.mnasnet1_0),
        "mobilevit_xs": Architecture(lambda: timm.create_model("mobilevit_xs"), (1, 3, 256, 256)),
        "wav2vec2": Architecture(wav2vec2, (1, 32000)),
    },
}


def imitate_training(network: nn.Module, x: torch.Tensor) -> None:
    """A new network has biases and scales that an exporter drops or merges, and activations that die out."""
    network.eval()
    for module in network.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.momentum = 1.0
            module.train()
            module.weight.uniform_(0.4, 0.6)
            module.bias.uniform_(
                0.2, 0.6
            )  # With most units active, a rounding error does not grow from layer to layer.
    for parameter in network.parameters():
        if parameter.min() == parameter.max():
            parameter += 0.05 * torch.randn_like(parameter)
    network(torch.cat([x, torch.randn_like(x)]))
    network.eval()


class OneBatch(quantization.CalibrationDataReader):
    def __init__(self, feeds: Feeds) -> None:
        self.batches = iter([feeds])

    def get_next(self) -> Feeds | None:
        return next(self.batches, None)


def quantize(model: Path, feeds: Feeds) -> None:
    """Weights of seven bits keep ONNX Runtime's results the same with and without VNNI."""
    bytes_of = {"activation_type": quantization.QuantType.QUInt8, "weight_type": quantization.QuantType.QInt8}
    quantization.quantize_static(model, model, OneBatch(feeds), per_channel=True, reduce_range=True, **bytes_of)


def write_data(case: Path, feeds: Feeds, tolerance: float) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    (y,) = onnxruntime.InferenceSession(case / "model.onnx", options).run(None, feeds)
    folder = case / "test_data_set_0"
    folder.mkdir(exist_ok=True)
    onnx.save_tensor(onnx.numpy_helper.from_array(feeds["x"], "x"), folder / "input_0.pb")
    onnx.save_tensor(onnx.numpy_helper.from_array(y, "y"), folder / "output_0.pb")
    (case / "data.json").write_text(json.dumps({"rtol": 1e-3, "atol": tolerance * float(y.std())}))


def export(architecture: Architecture, case: Path) -> None:
    torch.manual_seed(0)
    network, x = architecture.build(), torch.randn(architecture.shape)
    imitate_training(network, x)
    case.mkdir(parents=True, exist_ok=True)
    model = case / "model.onnx"
    torch.onnx.export(network, (x,), model, input_names=["x"], output_names=["y"], opset_version=17, dynamo=False)
    feeds = {"x": x.numpy()}
    if architecture.int8:
        quantize(model, feeds)
    # In int8, one rounding that falls the other way spreads through the later layers.
    write_data(case, feeds, 0.15 if architecture.int8 else 1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="the models to write (default: all)")
    args = parser.parse_args()
    unknown = set(args.names).difference(*SETS.values())
    if unknown:
        parser.error(f"there is no model named {min(unknown)}")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_grad_enabled(False)
    for folder, architectures in SETS.items():
        for name, architecture in architectures.items():
            if name in args.names or not args.names:
                export(architecture, args.out / folder / name)
                print(name, flush=True)


if __name__ == "__main__":
    main()
