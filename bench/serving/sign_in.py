"""A browser for the console, and an OpenID provider that signs in whomever the code names."""

import http.client
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from .issuer import Issuer

CLIENT = "console"


class Provider(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.issuer = Issuer(CLIENT)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def console_flags(self, port: int) -> list[str]:
        address = f"127.0.0.1:{port}"
        return ["--listen", address, "--url", f"http://{address}", "--issuer", self.url, "--client-id", CLIENT]


class Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        url = self.server.url
        endpoints = {"jwks_uri": f"{url}/keys", "authorization_endpoint": url, "token_endpoint": url}
        self.answer(self.server.issuer.key_set() if self.path == "/keys" else json.dumps({"issuer": url, **endpoints}))

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        user, nonce = form["code"][0].split(".")
        self.answer(json.dumps({"id_token": self.server.issuer.token(user, iss=self.server.url, nonce=nonce)}))

    def answer(self, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_arguments: object) -> None:
        pass


class Browser:
    """It keeps the first cookie that it was last given, and connects anew for each request."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.cookie = ""
        self.location = ""

    def get(self, path: str, status: int = 200) -> str:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path, headers={"Cookie": self.cookie})
        response = connection.getresponse()
        body = response.read().decode()
        connection.close()
        if response.status != status:
            raise SystemExit(f"{path} gave status {response.status}: {body}")
        self.cookie = response.headers.get("Set-Cookie", self.cookie).split(";")[0]
        self.location = response.headers.get("Location", "")
        return body

    def sign_in(self, user: str) -> None:
        self.get("/", 303)
        asked = parse_qs(urlsplit(self.location).query)
        self.get(f"/callback?state={asked['state'][0]}&code={user}.{asked['nonce'][0]}", 303)
