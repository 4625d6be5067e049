"""Saying in plain words why no reply came, the same for both HTTP libraries."""

import os
import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """No reply came. `sent` is false only if the request surely never left."""

    cause: str
    sent: bool
    lasting: bool = False  # A few more tries won't help.


def describe(error: BaseException, *, connected: bool) -> Fault:
    """Name the deepest cause of `error`, which is the system's own and not a library's."""
    match list(_chain(error))[-1]:
        case ssl.SSLCertVerificationError() as root:
            cause = (
                f"its certificate was refused ({root.verify_message}; "
                "to trust a private authority, set SSL_CERT_FILE)"
            )
            return Fault(cause, sent=False, lasting=True)
        case ssl.SSLError() as root:
            return Fault(f"TLS failed ({root.reason}), so it may not speak https", connected)
        case socket.gaierror():
            return Fault("its host name is not known", sent=False)
        case TimeoutError():
            return Fault("it did not answer in time", connected)
        case OSError(errno=int(number)):
            return Fault(os.strerror(number).lower(), connected)
    return Fault("the connection broke", connected)


def _chain(error: BaseException) -> Iterator[BaseException]:
    """From `error` down to its cause, but not on to what was being handled at the time."""
    yield error
    inner = error.__cause__ or next((a for a in error.args if isinstance(a, Exception)), None)
    if isinstance(inner, Exception):
        yield from _chain(inner)
