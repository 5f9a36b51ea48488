"""The frozen encoders, fetched once and checked against their recorded sizes and digests."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from model.errors import ModelError

EMBEDDING_SIZE = 384


@dataclass(frozen=True)
class EncoderSpec:
    """`revision` is a commit of the repository. `files` maps each name to its size and SHA-256 there."""

    repository: str
    revision: str
    files: dict[str, tuple[int, str]]

    @property
    def identity(self) -> str:
        return f"{self.repository}@{self.files['model.safetensors'][1]}"


ENGLISH = EncoderSpec(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        "config.json": (612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        "tokenizer.json": (466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        "model.safetensors": (90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    },
)
# The encoder that the service runs, and that a checkpoint must have been trained over.
SERVED = ENGLISH
# Pages are read from this layer: the later ones double the cost and find no more boundaries.
PAGE_LAYERS = 3


def fetch_encoder(folder: Path | None = None, spec: EncoderSpec = SERVED) -> Path:
    """The verified folder of the encoder: `folder` if given, or else the Hugging Face cache, filled on first use."""
    folder = folder or _cached(spec)
    for name, (size, digest) in spec.files.items():
        path = folder / name
        if not path.is_file():
            raise ModelError("encoder_unavailable", f"{path} is missing. Copy it from {spec.repository}.")
        with path.open("rb") as file:
            if path.stat().st_size != size or hashlib.file_digest(file, "sha256").hexdigest() != digest:
                raise ModelError(
                    "encoder_unavailable",
                    f"{path} is not the file from {spec.repository}: its size or SHA-256 differs. "
                    "Delete it and fetch it again.",
                )
    return folder


def _cached(spec: EncoderSpec) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. The hub's own look-up takes a tenth of a second to import.
    snapshot = Path(HF_HUB_CACHE, f"models--{spec.repository.replace('/', '--')}", "snapshots", spec.revision)
    if all((snapshot / name).is_file() for name in spec.files):
        return snapshot
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(spec.repository, revision=spec.revision, allow_patterns=list(spec.files)))
    except Exception as error:
        raise ModelError(
            "encoder_unavailable",
            f"{spec.repository} could not be fetched from the Hugging Face hub ({type(error).__name__}). "
            f"Check the network, or name a folder that holds {', '.join(spec.files)} in UNBUNDLE_ENCODER_DIR.",
        ) from error
