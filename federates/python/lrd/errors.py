"""What LRD's calls raise."""


class Error(Exception):
    """The base of all. Its message says what happened and, where it can, what to do."""

    def __str__(self) -> str:
        # KeyError would put quotes round it.
        return Exception.__str__(self)


class InvalidArgumentError(Error, ValueError):
    """Such as a time in the past. The call changed nothing."""


class NotFoundError(Error, KeyError):
    """No such value, parameter, federation, file or interface."""


class AlreadyExistsError(Error):
    """The name is taken."""


class WrongStateError(Error, RuntimeError):
    """Such as advancing from within a callback. The call changed nothing."""


class TimedOutError(Error, TimeoutError):
    """What the call waited for is still under way: repeat it to go on."""


class CancelledError(Error):
    """Federate.cancel() ended the wait. Repeat the call to go on."""


class RunFailedError(Error):
    """The run was stopped, or a federate was lost, perhaps this one."""


class LimitExceededError(Error):
    """A limit on memory or microsteps."""


class RefusedError(Error):
    """The credential was not accepted."""


class UnavailableError(Error):
    """The services or the other members cannot be reached."""
