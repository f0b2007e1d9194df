"""The issuer of users' tokens."""

import base64
import json
import time

from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

ISSUER = "https://login.shop.example"
TOKEN_SECONDS = 24 * 3600


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Issuer:
    """Signs with RS256, as most providers do."""

    def __init__(self, audience: str) -> None:
        self.audience = audience
        self.key = rsa.generate_private_key(public_exponent=65537, key_size=2048)

    def key_set(self) -> str:
        numbers = self.key.public_key().public_numbers()
        key = {
            "kty": "RSA",
            "kid": "k1",
            "n": base64url(numbers.n.to_bytes(256)),
            "e": base64url(numbers.e.to_bytes(3)),
        }
        return json.dumps({"keys": [key]})

    def token(self, user: str, **further_claims: str) -> str:
        header = {"alg": "RS256", "kid": "k1"}
        expiry = int(time.time()) + TOKEN_SECONDS
        claims = {"iss": ISSUER, "aud": self.audience, "exp": expiry, "sub": user, "email": email(user)}
        signed = ".".join(base64url(json.dumps(part).encode()) for part in (header, claims | further_claims))
        return f"{signed}.{base64url(self.key.sign(signed.encode(), padding.PKCS1v15(), SHA256()))}"


def email(user: str) -> str:
    return f"{user}@shop.example"
