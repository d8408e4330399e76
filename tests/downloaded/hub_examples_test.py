"""The example `classify`, against PyTorch."""

import re
import subprocess
import sys
from pathlib import Path

import timm
import torch
from exports import WORK
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "examples"))
from checks import photograph, run  # noqa: E402


def test_classify(cli):
    folder = WORK / "exports" / "resnet18"
    if not (folder / "labels.txt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, ROOT / "examples" / "classify" / "export.py"], cwd=folder, check=True)
    model, labels = folder / "resnet18.onnx", folder / "labels.txt"
    network = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    for name, word in [("chelsea.png", "cat"), ("coffee.png", "espresso"), ("motorcycle_left.png", "moped")]:
        lines = run(cli.parent / "examples" / "classify" / "classify", model, labels, photograph(name))
        with torch.no_grad():
            expected = network(transform(Image.open(photograph(name)).convert("RGB"))[None]).argmax()
        best = re.match(r" *[\d.]+%  (.*)", lines)[1]
        assert best == labels.read_text().splitlines()[expected] and word in best, lines

        options = ["--resize", "crop", "--normalize", "imagenet", "--top", "3", "--labels", labels]
        assert best in run(cli, "run", model, "--input", photograph(name), *options)
