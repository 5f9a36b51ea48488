"""The array type that the model computes with."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
