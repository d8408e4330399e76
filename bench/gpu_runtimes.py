"""The peers of `compare.py --device`: ncnn on Vulkan, and PyTorch. Both run what pnnx makes of the model."""

import importlib.util
import runpy
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from peer_runtimes import Feeds, Run, Runtime, Settings


class Converted(Runtime):
    def convert(self, model: Path, feeds: Feeds, folder: Path) -> Path:
        """pnnx writes beside its input, and its Python package would import PyTorch, so its program runs on a link."""
        link = folder / model.name
        if not link.exists():
            link.symlink_to(model.resolve())
        if not link.with_suffix(".ncnn.param").exists():
            package = importlib.util.find_spec("pnnx")
            if not package or not package.origin:
                raise ValueError("pnnx is not installed")
            shapes = ",".join(f"{list(x.shape)}{x.dtype.kind}{8 * x.itemsize}".replace(" ", "") for x in feeds.values())
            command = [str(Path(package.origin).with_name("pnnx")), str(link), f"inputshape={shapes}", "fp16=0"]
            if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode != 0:
                raise ValueError("its converter refuses the model")
        return link


class Ncnn(Converted):
    """It runs a layer on the CPU if it has no shader for it."""

    def __init__(self, settings: Settings) -> None:
        import ncnn

        if ncnn.get_gpu_count() == 0:
            raise ValueError("it finds no device")
        self.library = ncnn
        self.settings = settings
        self.index = int(settings.device.partition(":")[2] or ncnn.get_default_gpu_index())
        self.version = f"{ncnn.__version__} on {ncnn.get_gpu_info(self.index).device_name()}"

    def matrix(self, array: np.ndarray) -> Any:
        """Its tensors have no axis for the batch, and 32 bits."""
        array = array[0] if array.ndim > 1 and len(array) == 1 else array
        narrow = np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else np.int32)
        return self.library.Mat(narrow).clone()

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        net = self.library.Net()
        net.opt.use_vulkan_compute = True
        net.opt.num_threads = self.settings.threads
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = self.settings.is_half
        net.set_vulkan_device(self.index)
        if net.load_param(str(model.with_suffix(".ncnn.param"))) or net.load_model(str(model.with_suffix(".ncnn.bin"))):
            raise ValueError("it lacks a layer")
        inputs = [self.matrix(array) for array in feeds.values()]

        def run() -> list[np.ndarray]:
            with net.create_extractor() as extractor:
                for index, matrix in enumerate(inputs):
                    extractor.input(f"in{index}", matrix)
                results = [extractor.extract(f"out{index}") for index in range(len(outputs))]
                if any(status != 0 for status, _ in results):
                    raise ValueError("its run fails")
                return [np.array(matrix) for _, matrix in results]

        return run


class Torch(Converted):
    """Eager PyTorch. As for the others, a run starts and ends in the host's memory."""

    def __init__(self, settings: Settings, device: str) -> None:
        import torch

        if device == "cuda" and not torch.cuda.is_available():
            raise ValueError("it finds no device with CUDA")
        torch.set_num_threads(settings.threads)
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = False  # Convolutions would round floats to 10 bits.
        self.library = torch
        self.device = device
        self.is_half = settings.is_half
        self.version = f"{torch.__version__} on {torch.cuda.get_device_name() if device == 'cuda' else 'the CPU'}"

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        torch = self.library
        module = runpy.run_path(str(model.with_name(f"{model.stem}_pnnx.py")))["Model"]().eval().to(self.device)
        inputs = [torch.tensor(array) for array in feeds.values()]

        def run() -> list[np.ndarray]:
            with torch.inference_mode(), torch.autocast(self.device, torch.float16, enabled=self.is_half):
                results = module(*(tensor.to(self.device) for tensor in inputs))
                return [result.cpu().numpy() for result in (results if len(outputs) > 1 else [results])]

        return run


GPU_RUNTIMES: dict[str, Callable[[Settings], Runtime]] = {
    "ncnn": Ncnn,
    "torch-cuda": lambda settings: Torch(settings, "cuda"),
    "torch-cpu": lambda settings: Torch(settings, "cpu"),
}
