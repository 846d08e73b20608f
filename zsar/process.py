"""Set-up for a process that is zsar's own: a command or a stage, never a caller's program."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """torch and transformers make a million lasting objects as they load.

    Scanning those again and again, and once more at exit, is a third of a short run's time.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
