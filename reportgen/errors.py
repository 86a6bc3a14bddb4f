"""The one exception that users meet."""


class InputError(ValueError):
    """Bad usage or input. The message names the place, what was found and how to mend it."""
