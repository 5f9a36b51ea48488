"""Pages to ranges: the frozen encoder, the cues, the head and the shipped weights."""

import os

# The libraries read these as they are imported, so they are set before any module of this package is loaded.
LIBRARY_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # On CUDA, torch hands some matrix products to Triton, which needs a C compiler.
    "TORCH_DISABLE_NATIVE_JIT": "1",
    # transformers would fetch kernels from the hub, which fails offline.
    "USE_HUB_KERNELS": "NO",
}
for _name, _value in LIBRARY_SETTINGS.items():
    os.environ.setdefault(_name, _value)
