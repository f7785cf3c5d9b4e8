#!/usr/bin/env python3
"""Runs a command while real database servers listen on loopback, and stops them afterwards.

    with_servers.py postgres trino -- COMMAND...

A server that is not on this machine is installed first. The command finds each through VOUCH_TEST_* variables.
"""

import base64
import hashlib
import hmac
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("VOUCH_CACHE") or Path.home() / ".cache" / "vouch")
TRINO_START_SECONDS = 300
Variables = dict[str, str]


def run(*command: object, user: str | None = None) -> None:
    done = subprocess.run([str(part) for part in command], user=user, cwd="/", capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def from_conda(package: str, folder: Path) -> None:
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not installer:
        sys.exit(f"The tests need {package}. Install micromamba, with which they fetch it from conda-forge.")
    print(f"Installing {package} in {folder}", file=sys.stderr)
    run(installer, "create", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge", package)


def certify(folder: Path) -> tuple[Path, Path]:
    """A self-signed certificate for 127.0.0.1 alone, and its key."""
    certificate, key = folder / "server.crt", folder / "server.key"
    subject = ["-subj", "/CN=vouch-test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject)
    key.chmod(0o600)
    return certificate, key


def postgres_programs() -> Path:
    def installed() -> Path | None:
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        found = [*debian, Path(shutil.which("initdb") or CACHE / "postgres/bin/initdb")]
        return next((path.resolve().parent for path in found if path.is_file()), None)

    if not installed():
        if os.geteuid() == 0 and shutil.which("apt-get"):
            run("apt-get", "update")
            run("apt-get", "install", "--yes", "postgresql")
        else:
            from_conda("postgresql", CACHE / "postgres")
    return installed() or sys.exit("PostgreSQL was installed, but its initdb cannot be found.")


@contextmanager
def postgres(folder: Path) -> Iterator[Variables]:
    programs, port, password, data = postgres_programs(), free_port(), secrets.token_hex(12), folder / "data"
    certificate, key = certify(folder)
    (folder / "password").write_text(password)
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        for path in (folder, *folder.iterdir()):
            shutil.chown(path, user)
    accounts = ["--username=vouch", "--auth=scram-sha-256", f"--pwfile={folder}/password"]
    run(programs / "initdb", data, *accounts, "--encoding=UTF8", "--locale=C", "--no-sync", user=user)
    with (data / "postgresql.conf").open("a") as settings:
        settings.write(f"listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\nfsync = off\n")
        settings.write(f"ssl = on\nssl_cert_file = '{certificate}'\nssl_key_file = '{key}'\n")
    run(programs / "pg_ctl", "start", "--wait", "-D", data, "--log", folder / "log", user=user)
    try:
        yield {
            "VOUCH_TEST_POSTGRES": f"postgres://vouch:{password}@127.0.0.1:{port}",
            "VOUCH_TEST_POSTGRES_ROOT": str(certificate),
        }
    finally:
        run(programs / "pg_ctl", "stop", "--mode=immediate", "-D", data, user=user)


def signed_token(secret: bytes) -> str:
    def encoded(raw: bytes) -> str:
        return base64.urlsafe_b64encode(raw).decode().rstrip("=")

    body = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, {"sub": "vouch"}))
    return f"{body}.{encoded(hmac.digest(secret, body.encode(), 'sha256'))}"


def trino_is_ready(port: int) -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/v1/info", timeout=5) as reply:
            return not json.load(reply)["starting"]
    except (OSError, ValueError):
        return False


@contextmanager
def trino(folder: Path) -> Iterator[Variables]:
    prefix = CACHE / "trino"
    server = prefix / "opt" / "trino-server"
    if not server.is_dir():
        from_conda("trino-server=434", prefix)
    port, tls_port = free_port(), free_port()
    password, salt, secret = secrets.token_hex(12), secrets.token_bytes(16), secrets.token_bytes(32)
    certificate, key = certify(folder)
    hashed = hashlib.pbkdf2_hmac("sha1", password.encode(), salt, 1000, 64)
    settings = {
        "coordinator": "true",
        "node.environment": "test",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "plugin.dir": folder / "plugin",
        "discovery.uri": f"http://127.0.0.1:{port}",
        "internal-communication.shared-secret": secrets.token_hex(32),
        "http-server.log.enabled": "false",
        "http-server.http.port": port,
        "http-server.https.enabled": "true",
        "http-server.https.port": tls_port,
        "http-server.https.keystore.path": folder / "server.pem",
        "http-server.authentication.type": "PASSWORD,JWT",
        "http-server.authentication.allow-insecure-over-http": "true",
        "http-server.authentication.jwt.key-file": folder / "token.key",
    }
    files = {
        "server.pem": key.read_text() + certificate.read_text(),
        "token.key": base64.b64encode(secret).decode(),
        "passwords": f"vouch:1000:{salt.hex()}:{hashed.hex()}\n",
        "etc/config.properties": "".join(f"{name}={value}\n" for name, value in settings.items()),
        "etc/password-authenticator.properties": "password-authenticator.name=file\nfile.password-file=passwords",
        "etc/catalog/tpch.properties": "connector.name=tpch\ntpch.splits-per-node=2",
        "etc/catalog/memory.properties": "connector.name=memory",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    # Loading every plugin would take minutes.
    (folder / "plugin").mkdir()
    for plugin in ("tpch", "memory", "password-authenticators"):
        (folder / "plugin" / plugin).symlink_to(server / "plugin" / plugin)
    java = [
        prefix / "bin" / "java",
        "-Xmx1G",
        "-XX:+UseG1GC",
        "-XX:TieredStopAtLevel=1",
        # With that, the default is 48 MB, which Trino fills now and then.
        "-XX:ReservedCodeCacheSize=256M",
        "-Djdk.attach.allowAttachSelf=true",
    ]
    start = [*java, "-Dconfig=etc/config.properties", "-cp", f"{server}/lib/*", "io.trino.server.TrinoServer"]
    log = folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(list(map(str, start)), cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + TRINO_START_SECONDS
            while not trino_is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Trino did not start:\n{log.read_text()[-4000:]}")
                time.sleep(0.5)
            yield {
                "VOUCH_TEST_TRINO": f"trino://vouch@127.0.0.1:{port}",
                "VOUCH_TEST_TRINO_TLS": f"127.0.0.1:{tls_port}",
                "VOUCH_TEST_TRINO_ROOT": str(certificate),
                "VOUCH_TEST_TRINO_PASSWORD": password,
                "VOUCH_TEST_TRINO_TOKEN": signed_token(secret),
            }
        finally:
            process.kill()


def main(arguments: list[str]) -> int:
    if "--" not in arguments:
        sys.exit(__doc__)
    split = arguments.index("--")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    environment = dict(os.environ)
    with ExitStack() as running:
        for name in arguments[:split]:
            folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix=f"vouch-{name}-")))
            environment |= running.enter_context({"postgres": postgres, "trino": trino}[name](folder))
        return subprocess.run(arguments[split + 1 :], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
