import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.http_tasks.conftest import reply

CONNECTION = {"login": "me", "password": "hunter2!", "extra": {"X-Tenant": "acme"}}
PRIVATE = {"Authorization", "X-Tenant", "X-Custom", "Cookie"}


@pytest.mark.parametrize("how", ["redirect", "next page"])
def test_only_the_same_origin_gets_credentials_and_headers(call, api, elsewhere, how):
    def on_to(url):
        if how == "redirect":
            return reply(status=302, Location=url, Set_Cookie="id=1")
        return reply([], Link=f"<{url}>; rel=next", Set_Cookie="id=1")

    api.replies(on_to("/b"), on_to(elsewhere.url + "/c"))
    elsewhere.replies(reply([1]))
    run = call(
        """
        headers: {X-Custom: mine, Accept: text/csv}
        paginate: {items: response.json, next_url: response.links.next}
        """,
        connection=CONNECTION,
    )
    assert run.results["t"]["items"] == [1]
    assert set(api.requests[1].headers.keys()) >= PRIVATE
    assert PRIVATE.isdisjoint(elsewhere.requests[0].headers.keys())
    assert elsewhere.requests[0].headers["Accept"] == "text/csv"


@pytest.mark.parametrize("status", [301, 302])
def test_a_post_is_not_turned_into_a_get(call, api, status):
    api.replies(reply(status=status, Location="/new"))
    error = call("json: {a: 1}").errors["t"]
    assert "a redirect to /new, which would turn it into a GET" in error
    assert len(api.requests) == 1


def test_a_303_is_read_with_a_get_and_the_log_says_so(call, api):
    api.replies(reply(status=303, Location="/outcome"), reply("made"))
    run = call("json: {a: 1}")
    assert run.results["t"]["json"] == "made"
    assert [(each.method, each.data) for each in api.requests][1] == ("GET", b"")
    assert "Reading the outcome there with a GET" in run.logs["t"]


def test_a_failure_after_a_303_does_not_repeat_the_post(call, api):
    api.replies(reply(status=303, Location="/outcome"), reply(status=503))
    assert call("json: {a: 1}").state == "failed"
    assert [request.method for request in api.requests] == ["POST", "GET"]


def test_a_307_keeps_the_body_within_the_origin_only(call, api, elsewhere):
    api.replies(reply(status=307, Location="/new"), reply(status=307, Location=elsewhere.url))
    assert "never sent on to another origin" in call("json: {a: 1}").errors["t"]
    assert [request.json for request in api.requests] == [{"a": 1}, {"a": 1}]
    assert elsewhere.requests == []


def test_a_redirect_in_ok_status_is_the_answer(call, api):
    api.replies(reply(status=302, Location="/new"))
    assert call("ok_status: 302\nselect: response.headers.Location").results == {"t": "/new"}


def test_a_loop_of_redirects_ends(call, api):
    api.replies(reply(status=302, Location="/again"))
    assert "redirected more than 10 times" in call().errors["t"]


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for 127.0.0.1, with its key, in one file."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, private = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = tmp_path / "server.pem"
    path.write_bytes(
        builder.add_extension(host, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, private, serialization.NoEncryption())
    )
    return str(path)


def test_https_is_verified_and_never_continued_over_http(call, api, raw_server, certificate):
    def redirect(handler):
        head = f"HTTP/1.1 302 Found\r\nLocation: {api.url}\r\nContent-Length: 0\r\n\r\n"
        handler.wfile.write(head.encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    url = raw_server(redirect, tls)
    assert "certificate verify failed" in call(connection={"host": url}).errors["t"]
    trusted = call(connection={"host": url, "extra": {"verify": certificate}})
    assert "never continued over plain http" in trusted.errors["t"]
    assert api.requests == []
