"""Serving a study: where to listen, which links to give out, and the server's life."""

import errno
import ipaddress
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import uvicorn

from mallows.base.checks import check_count
from mallows.base.errors import InputError
from mallows.base.types import Label
from mallows.elicitation.engine import StudyEngine
from mallows.web.app import StudySite
from mallows.web.guard import RequestGuard
from mallows.web.images import check_images
from mallows.web.links import Links

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
DEFAULT_PORT = 8765


@dataclass(frozen=True)
class Address:
    """Where to listen, and the address under which a proxy or a tunnel shows the page, if one does."""

    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    public_url: str | None = None

    def __post_init__(self) -> None:
        check_count("port", self.port, least=0, most=65535)
        if not self.host:
            raise InputError("The host is empty. Give an address of this computer, or 0.0.0.0 for all of them.")
        if self.public_url is not None and not _is_web_address(self.public_url):
            raise InputError(f"The public URL is {self.public_url!r}. Give one such as https://study.example.org")

    @property
    def is_private(self) -> bool:
        """Whether only this computer can reach the page."""
        address = _as_address(self.host)
        return self.public_url is None and (address.is_loopback if address else self.host.lower() == "localhost")

    @property
    def is_everywhere(self) -> bool:
        address = _as_address(self.host)
        return address is not None and address.is_unspecified

    @property
    def public_origin(self) -> str | None:
        """As a browser spells it: in lower case, and without the scheme's own port."""
        if self.public_url is None:
            return None
        parts = urlsplit(self.public_url.lower())
        return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")

    def names(self) -> set[str]:
        """The host names that the page answers to."""
        names = {*LOOPBACK_NAMES, self.host}
        if self.is_everywhere:
            machine = socket.gethostname()
            names |= {machine, machine.partition(".")[0] + ".local"}
        if self.public_url is not None:
            names.add(urlsplit(self.public_url).hostname or "")
        return names

    def reach(self) -> str:
        """Who can open the links, in words."""
        if self.is_private:
            return "Only this computer can open them. For phones and other computers, add --host with its address."
        advice = "Anyone who has the first link can judge."
        if self.is_everywhere and self.public_url is None:
            advice += " Where the computer's name is not known, put its IP address in its place."
        if not (self.public_origin or "").startswith("https"):
            advice += " The connection is not encrypted: keep to a network that you trust."
        return advice

    def base_url(self, port: int) -> str:
        if self.public_url is not None:
            return self.public_url.rstrip("/")
        host = socket.gethostname() if self.is_everywhere else self.host
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def reserve(journal: str | Path, items: Sequence[Label] | None, address: Address, images: Path | None) -> socket.socket:
    """Check the pictures and take the port, for `Server`. Call it before opening the study: it changes no file.

    `items` are those that the study is about to have, or None for those in `journal`.
    """
    links = Links.found(path := Path(journal).resolve())
    if images is None and links is not None and links.images is not None:
        images = path.parent / links.images
    if images is not None:
        check_images(images, StudyEngine(journal).header.items if items is None else items)
    return _listen(address)


class Server:
    """Serves `study` from a thread, for the length of a ``with`` block. Any `listener` is from `reserve`.

    Attributes
    ----------
    judge_url, results_url : str
        The link for the judges, and the secret one for the organiser.
    """

    def __init__(
        self, study: StudyEngine, address: Address, images: Path | None = None, listener: socket.socket | None = None
    ) -> None:
        journal = study.journal.path
        self._socket = listener or reserve(journal, study.header.items, address, images)
        self.port: int = self._socket.getsockname()[1]
        links = Links.kept(journal, images)
        if images is None and links.images is not None:
            images = journal.parent / links.images
        token = None if address.is_private else links.token
        site = StudySite(study, key=links.key, token=token, images=images)
        config = uvicorn.Config(
            RequestGuard(site.app(), address.names(), address.public_origin),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            # The paths hold the secrets.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        base = address.base_url(self.port)
        self.judge_url = f"{base}/judge/{token}/" if token else f"{base}/"
        self.results_url = f"{base}/results/{links.key}/"

    def __enter__(self) -> Self:
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                raise InputError("The web server did not start. Check that starlette and uvicorn are up to date.")
            time.sleep(0.01)
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (OSError, TypeError, ValueError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        remedy = "Choose another --port or --host."
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            remedy = "If this study's page still runs, stop it with Ctrl-C first. Otherwise choose another --port."
        raise InputError(f"Cannot listen on {address.host}, port {address.port}: {reason}. {remedy}") from None
    # Connections inherit this. Without it, a reply's body waits some 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = not (parts.query or parts.fragment or parts.username) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and is_plain
