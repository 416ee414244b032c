"""Certificates and tokens."""

import secrets

from programs import BIN, run


def make_keys(folder):
    """Writes a CA, what it has signed, a CA that has signed nothing, and a token secret."""

    def issue(name, *flags):
        run(
            *["openssl", "req", "-x509", "-days", 1, "-nodes", "-subj", f"/CN={name}"],
            *["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
            *["-keyout", f"{name}.key", "-out", f"{name}.pem", *flags],
            cwd=folder,
        )

    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    issue("ca")
    issue("stranger")
    issue("server", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    issue("client", *signed)
    (folder / "secret").write_text(secrets.token_hex(32))
    return folder


def tls_flags(keys):
    return ["--tls-cert", keys / "server.pem", "--tls-key", keys / "server.key"]


def token(keys, role="admin", *flags):
    return run(
        BIN / "throngctl", "token", "--token-secret-file", keys / "secret", "--role", role, *flags
    )


def player_token(keys, seconds=600):
    limits = ["--agents", 1, "--max-speed", 2, "--radius", 9, "--seconds", seconds]
    return token(keys, "player", "--worlds", "w", "--subject", "ann", *limits)
