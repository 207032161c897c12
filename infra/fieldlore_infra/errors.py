"""Why the system did not start. Each message names the cause and the remedy."""


class StackError(Exception):
    pass


class AlreadyRunning(StackError):
    pass
