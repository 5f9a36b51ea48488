"""The encoder that suits a device."""

import shutil
import sys
from pathlib import Path

from model.encoder.base import Encoder
from model.encoder.files import SERVED, EncoderSpec, fetch_encoder
from model.encoder.onnx import QuantisedEncoder
from model.errors import ModelError


def resolve_device(device: str) -> str:
    """`cpu` or `cuda:N`. Asking for a card that cannot compute is an error; `auto` takes the first that can."""
    # Importing torch costs seconds and memory, which a machine without an NVIDIA driver is spared.
    if device == "cpu" or (device == "auto" and not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists())):
        return "cpu"
    import torch

    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    wanted = [card for card in cards if device in ("auto", card) or (device, card) == ("cuda", "cuda:0")]
    faults = []
    for card in wanted:
        if (fault := _fault_of(card)) is None:
            return card
        faults.append(f"cannot compute on {card} ({fault})")
    cause = f"torch {torch.__version__} " + (" and ".join(faults) or f"sees {len(cards)} CUDA devices")
    remedy = "Install an NVIDIA driver and a CUDA build of torch that suit the card"
    if device == "auto":
        # Not logged: worker processes have logging switched off.
        print(f"Using the CPU: {cause}. {remedy}, or set UNBUNDLE_DEVICE=cpu.", file=sys.stderr)
        return "cpu"
    others = ", ".join(["cpu", *(card for card in cards if card not in wanted)])
    raise ModelError(
        "device_unavailable", f"The device {device!r} was asked for, but {cause}. {remedy}, or choose one of: {others}."
    )


def _fault_of(card: str) -> str | None:
    """torch counts a card that is too old for it, or whose driver is. Only computing on it shows that."""
    import torch

    try:
        ones = torch.ones((8, 8), dtype=torch.float16, device=card)
        (ones @ ones).sum().item()
    # torch has several unrelated errors for a card that it cannot start.
    except Exception as error:
        return str(error).strip().partition("\n")[0]
    return None


def load_encoder(
    device: str = "auto", folder: Path | None = None, spec: EncoderSpec = SERVED, quantised: bool = True
) -> Encoder:
    device, folder = resolve_device(device), fetch_encoder(folder, spec)
    if device == "cpu" and quantised:
        return QuantisedEncoder(folder)
    from model.encoder.torch_backend import TorchEncoder

    return TorchEncoder(folder, device)
