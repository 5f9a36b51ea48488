"""The `unbundle` command at the lowest priority, ending with all its own children when its parent goes away."""

import os
import signal
import threading


def _end_with_parent() -> None:
    # The parent holds the other end of standard input, and never writes to it.
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    # A group and not a session: Linux shares the CPU equally between sessions, whatever their niceness.
    os.setpgid(0, 0)
    os.nice(19)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from app.cli.main import main

    main()
