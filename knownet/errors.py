"""The exceptions that knownet raises. Each message is one line that says what to change."""


class KnownetError(Exception):
    """The base class of knownet's exceptions."""


class InputError(KnownetError, ValueError):
    """A file, text or graph is invalid."""


class ParameterError(InputError):
    """A parameter is unknown or outside its range."""


class LimitError(InputError):
    """The input is larger than a documented limit."""


class EditError(KnownetError):
    """A change to a network would be lost, or the model does not support it."""


class OutputError(KnownetError):
    """Results cannot be written to the requested path."""


class KnownetWarning(UserWarning):
    """An assumption about the input changes the results."""
