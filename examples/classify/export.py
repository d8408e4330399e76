#!/usr/bin/env python3
"""Writes resnet18.onnx and labels.txt into the current folder. Needs `pip install timm onnx`."""

from pathlib import Path

import timm
import torch
from timm.data import ImageNetInfo


def main() -> None:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    image = torch.zeros(1, 3, 224, 224)
    torch.onnx.export(model, (image,), "resnet18.onnx", input_names=["image"], output_names=["logits"], dynamo=False)
    Path("labels.txt").write_text("\n".join(ImageNetInfo().label_descriptions()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
