"""The rows that the kind head was trained on. Teaching goes over them again, so that it forgets no kind."""

import io
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from model.fields.heads import SHIPPED
from pdfio.atomic import write_whole
from training.fields.fitting import KindRows


def save_replay(rows: KindRows, weights: Path) -> None:
    features, content = rows.features.sorted_indices(), io.BytesIO()
    np.savez_compressed(
        content,
        values=features.data.astype(np.float16),
        columns=features.indices.astype(np.int32),
        starts=features.indptr,
        shape=features.shape,
        allowed=rows.allowed,
        weights=rows.weights,
    )
    write_whole(_beside(weights), content.getvalue())


def load_replay(weights: Path = SHIPPED) -> KindRows:
    with np.load(_beside(weights)) as file:
        features = csr_array((file["values"].astype(float), file["columns"], file["starts"]), tuple(file["shape"]))
        return KindRows(features, file["allowed"], file["weights"])


def _beside(weights: Path) -> Path:
    return weights.with_suffix(".replay.npz")
