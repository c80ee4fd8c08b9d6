"""TLS, client certificates and passwords, from Prometheus's web config file."""

import time

import pytest
import yaml
from harness.backends import Prometheus
from harness.daemon import Daemon
from harness.machine import CLRTAP
from harness.waiting import eventually, listens

URL = "https://127.0.0.1:10464/metrics"
TLS = {"cert_file": "server.crt", "key_file": "server.key"}


def make_certificate(machine, name, issuer=None):
    """Self-signed unless `issuer` has the files of another. Each can be an authority."""
    files = machine.folder / f"{name}.crt", machine.folder / f"{name}.key"
    options = "req -x509 -newkey ed25519 -nodes -addext subjectAltName=IP:127.0.0.1".split()
    options += ["-CA", issuer[0], "-CAkey", issuer[1]] if issuer else []
    machine.run("openssl", *options, "-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1])
    return files


def bcrypt(machine, password):
    return machine.run("htpasswd", "-nbBC", "5", "user", password).stdout.strip().split(":")[1]


def configured(machine, **web_config):
    (machine.folder / "web.yaml").write_text(yaml.safe_dump(web_config))
    return Daemon(machine, web={"config_file": "web.yaml"})


def start(daemon):
    daemon.process = daemon.machine.start(CLRTAP, "run", "--config", daemon.config_file)
    eventually(lambda: listens(10464))


def status(machine, *options, url=URL):
    """0 where there is no answer at all."""
    quiet = ["--silent", "--output", "/dev/null", "--write-out", "%{http_code}"]
    return int(machine.run("curl", *quiet, *options, url, check=False).stdout)


def test_prometheus_scrapes_with_a_certificate_and_a_password_and_others_cannot(machine):
    authority, _ = make_certificate(machine, "server")
    client, stranger = make_certificate(machine, "client"), make_certificate(machine, "stranger")
    clients = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "client.crt"}
    users = {"scraper": bcrypt(machine, "pass:wörd")}
    start(configured(machine, tls_server_config=TLS | clients, basic_auth_users=users))
    tls = {"ca_file": str(authority), "cert_file": str(client[0]), "key_file": str(client[1])}
    login = {"username": "scraper", "password": "pass:wörd"}
    prometheus = Prometheus(
        machine, scraping={"scheme": "https", "tls_config": tls, "basic_auth": login}
    )

    def attempt(certificate=client, user="scraper:pass:wörd", *more):
        shown = ["--cert", certificate[0], "--key", certificate[1]] if certificate else []
        return status(
            machine, "--cacert", authority, *shown, *(["--user", user] if user else []), *more
        )

    assert attempt() == 200
    assert [attempt(user=user) for user in (None, "scraper:pass", "other:pass:wörd")] == [401] * 3
    assert attempt(certificate=None) == attempt(certificate=stranger) == 0
    assert status(machine, url=URL.replace("https", "http")) == 0
    eventually(lambda: prometheus.value("clrtap_ready") == 1, timeout=40)


def test_an_intermediate_authority_admits_its_own_clients_and_no_others(machine):
    authority, _ = make_certificate(machine, "server")
    root = make_certificate(machine, "root")
    ours, sibling = (make_certificate(machine, name, root) for name in ("ours", "sibling"))
    clients = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "ours.crt"}
    start(configured(machine, tls_server_config=TLS | clients))

    def attempt(issuer, chain=()):
        certificate, key = make_certificate(machine, "client", issuer)
        certificate.write_text("".join(file.read_text() for file in (certificate, *chain)))
        return status(machine, "--cacert", authority, "--cert", certificate, "--key", key)

    assert attempt(ours) == attempt(ours, [ours[0], root[0]]) == 200
    assert attempt(sibling, [sibling[0], root[0]]) == attempt(root, [root[0]]) == 0


def test_files_take_effect_when_they_change_but_never_open_the_door(machine):
    authority, _ = make_certificate(machine, "server")
    tls = TLS | {"min_version": "TLS13"}
    start(
        configured(machine, tls_server_config=tls, basic_auth_users={"a": bcrypt(machine, "one")})
    )
    assert status(machine, "--cacert", authority, "--user", "a:one") == 200
    assert status(machine, "--cacert", authority, "--tls-max", "1.2") == 0

    make_certificate(machine, "server")
    configured(machine, tls_server_config=tls, basic_auth_users={"a": bcrypt(machine, "two")})
    eventually(lambda: status(machine, "--cacert", authority, "--user", "a:two") == 200)
    assert status(machine, "--cacert", authority, "--user", "a:one") == 401

    (machine.folder / "web.yaml").write_text("")
    time.sleep(2.5)
    assert status(machine, "--cacert", authority) == 401


@pytest.mark.parametrize(
    "web_config, cause",
    [
        ({"basic_auth_users": {"a": "hunter2"}}, "basic_auth_users.a: expected a bcrypt hash"),
        ({"tls_server_config": TLS | {"key_file": "other.key"}}, "other.key"),
        ({"tls_server_config": TLS | {"cert_file": "none.crt"}}, "none.crt: No such file"),
        ({"tls_server_config": TLS | {"client_ca_file": "other.crt"}}, "each needs the other"),
        ({"tls_server_config": TLS | {"cipher_suites": ["x"]}}, "cipher_suites: unknown key"),
    ],
)
def test_a_web_config_that_cannot_be_honoured_is_refused(machine, web_config, cause):
    make_certificate(machine, "server")
    make_certificate(machine, "other")
    file = configured(machine, **web_config).config_file
    for command in (["check-config", file], ["run", "--config", file]):
        result = machine.run(CLRTAP, *command, check=False)
        assert result.returncode == 78 and cause in result.stderr and "hunter2" not in result.stderr
