"""Generated paper, datasets, the trainer, metrics and reports."""

# Its settings for torch must be made before a module here imports torch.
import model  # noqa: F401
