"""A connection to a test's own server that can be made to fail."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    """Passes everything on, until `cut(start, how)` says what becomes of the next request that begins with `start`.

    `hang` swallows the request. `lose` lets the server do the work, and breaks the connection inside its answer.
    `delay` lets it do the work, and never passes the answer on.
    """

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._cuts, self._sockets = {}, [self._listener]
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.answered = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, start, how):
        self.answered.clear()
        self._cuts[start.encode()] = how

    @property
    def has_cut(self):
        return not self._cuts

    def close(self):
        _close(*self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server, fate = self._listener.accept()[0], socket.create_connection(self._target), []
                self._sockets += [client, server]
                for direction in (self._requests, self._answers):
                    threading.Thread(target=direction, args=(client, server, fate), daemon=True).start()

    def _requests(self, client, server, fate):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                fate += [self._cuts.pop(start) for start in list(self._cuts) if data.startswith(start)]
                if "hang" not in fate:
                    server.sendall(data)
        _close(client, server)

    def _answers(self, client, server, fate):
        with suppress(OSError):
            while data := server.recv(1 << 16):
                if fate:
                    self.answered.set()
                if "lose" in fate:
                    # With no byte of an answer, the browser would send the request again by itself.
                    client.sendall(data[: data.index(b"\r\n\r\n") + 4])
                    break
                if not fate:
                    client.sendall(data)
        _close(client, server)


def _close(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
