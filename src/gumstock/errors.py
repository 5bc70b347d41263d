"""The one error that users should ever see."""


class InputError(ValueError):
    """A file, name or option that cannot be used. The message gives the place and the remedy."""
