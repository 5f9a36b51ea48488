"""The encoder that suits a device."""

import shutil
from pathlib import Path

from model.encoder.base import Encoder
from model.encoder.files import SERVED, EncoderSpec, fetch_encoder
from model.encoder.onnx import QuantisedEncoder
from model.errors import ModelError


def resolve_device(device: str) -> str:
    """`cpu` or `cuda:N`. Asking for CUDA where there is none is an error; `auto` takes it where there is."""
    # Importing torch costs seconds and memory, which a machine without an NVIDIA driver is spared.
    if device == "cpu" or (device == "auto" and not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists())):
        return "cpu"
    import torch

    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if device == "auto":
        return cards[0] if cards else "cpu"
    if (card := "cuda:0" if device == "cuda" else device) in cards:
        return card
    raise ModelError(
        "device_unavailable",
        f"The device {device!r} was asked for, but torch {torch.__version__} sees {len(cards)} CUDA devices. "
        f"Install the NVIDIA driver and a CUDA build of torch, or choose one of: {', '.join(['cpu', *cards])}.",
    )


def load_encoder(
    device: str = "auto", folder: Path | None = None, spec: EncoderSpec = SERVED, quantised: bool = True
) -> Encoder:
    device, folder = resolve_device(device), fetch_encoder(folder, spec)
    if device == "cpu" and quantised:
        return QuantisedEncoder(folder)
    from model.encoder.torch_backend import TorchEncoder

    return TorchEncoder(folder, device)
