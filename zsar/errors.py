"""The error type that commands print as one message, without a traceback."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class ZsarError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


@contextmanager
def plain_messages() -> Iterator[None]:
    """Run a command: print warnings as they are, and end on a fault with its message."""
    logging.basicConfig(format="%(message)s")
    try:
        yield
    except (ZsarError, OSError) as error:
        sys.exit(f"zsar: {error}")
    except MemoryError:
        sys.exit("zsar: Out of memory. Finished work is kept.")
    except KeyboardInterrupt:
        sys.exit(130)
