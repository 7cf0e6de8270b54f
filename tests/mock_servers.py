"""Stand-ins on loopback for NCBI's E-utilities and for an OpenID Connect provider."""

import base64
import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from tests.samples import pubmed_xml


@contextmanager
def serving(mock):
    """`mock.answer` takes the path and the parameters, and returns a status, a body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            status, body, headers = mock.answer(address.path, dict(parse_qsl(address.query + sent)))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *given):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield mock
        finally:
            server.shutdown()


class EUtilities:
    """Keeps NCBI's limits: 3 requests a second or 10 with a key, and `most` ids of one search."""

    def __init__(self, entered, most=9_999):
        self.entered, self.most = entered, most  # Each PMID's day, as YYYY/MM/DD.
        self.requests, self.too_fast, self.mishaps = [], 0, []

    def answer(self, path, asked):
        self.requests.append(asked | {"at": (now := time.monotonic())})
        if sum(now - each["at"] < 1 for each in self.requests) > (10 if "api_key" in asked else 3):
            self.too_fast += 1
            return 429, '{"error":"API rate limit exceeded"}', {}
        if self.mishaps:
            return *self.mishaps.pop(0), {}
        assert (asked["db"], asked["tool"]) == ("pubmed", "termloom")
        if path == "/efetch.fcgi":
            wanted = [pmid for pmid in asked["id"].split(",") if pmid in self.entered]
            return 200, pubmed_xml({pmid: f"Article {pmid}." for pmid in wanted}), {}
        first, last = asked.get("mindate", "0"), asked.get("maxdate", "9")
        found = [p for p, day in self.entered.items() if first <= day <= last]
        found = found if asked["term"] == "gout[mh] & 痛风" else []
        listed = found[: self.most][: int(asked.get("retmax", 20))]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in listed)
        body = f"<eSearchResult><Count>{len(found)}</Count><IdList>{ids}</IdList></eSearchResult>"
        return 200, body, {}


class Provider:
    """The authorization code flow with PKCE. It vouches for `person`, if there is one."""

    CLIENT, SECRET = "termloom", "the-secret-of-a-mock-provider-only"
    person = None

    def answer(self, path, asked):
        if path == "/authorize":
            self.challenge = asked["code_challenge"]
            result = {"code": "code"} if self.person else {"error": "access_denied"}
            back = f"{asked['redirect_uri']}?{urlencode(result | {'state': asked['state']})}"
            return 302, "", {"Location": back}
        return 200, json.dumps(self.document(path, asked)), {"Content-Type": "application/json"}

    def document(self, path, asked):
        claims = {"sub": f"id-{self.person}", "preferred_username": self.person}
        if path == "/userinfo":
            return claims
        if path == "/token":
            digest = hashlib.sha256(asked["code_verifier"].encode()).digest()
            assert base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == self.challenge
            assert asked["client_secret"] == self.SECRET
            claims |= {"iss": self.url, "aud": self.CLIENT, "exp": int(time.time()) + 60}
            return {"access_token": "access", "id_token": jwt.encode(claims, self.SECRET)}
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
        }
