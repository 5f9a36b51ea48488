"""The variables that a child process gets. They are listed, because any other may hold a secret."""

import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

_ROOT = str(Path(__file__).parents[3])

# All that a process which parses untrusted files needs.
FOR_FILES = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME"),
    *("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8", "PYTHONHASHSEED"),
    *("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONUNBUFFERED"),
    *("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_*_PATH", "MALLOC_*", "FONTCONFIG_*", "*_NUM_THREADS"),
)
# To load the encoder from the cache, and compute on a card.
FOR_COMPUTING = (
    *FOR_FILES,
    *("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "USE_HUB_KERNELS"),
    *("CUDA_*", "CUBLAS_*", "NVIDIA_VISIBLE_DEVICES", "NVIDIA_TF32_OVERRIDE", "PYTORCH_*", "TORCH_*"),
)
# A model worker opens no PDF, and may have to download a model.
FOR_MODELS = (
    *FOR_COMPUTING,
    *("HF_*", "*_PROXY", "*_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
)


def child_environment(allowed: Sequence[str], additions: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if any(fnmatchcase(name, one) for one in allowed)}
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _ROOT]))
    return {**inherited, **additions, "PYTHONPATH": path}
