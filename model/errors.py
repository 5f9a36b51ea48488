"""What can be wrong with a model, or with what it is asked to do."""

from pdfio.errors import CodedError


class ModelError(CodedError):
    """A model or a request that cannot be used."""
