"""A lock that no fork leaves held."""

import os
import threading


class Turn:
    """Each process has its own lock, as a child lacks the thread that may have held its parent's."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def take(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())
