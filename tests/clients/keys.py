"""Has PyJWT and OpenSSL verify what `synsema` signs, and the reverse, with new keys in each form of PEM."""

import json
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature

KEY_OPTIONS = {
    "RS256": "-algorithm RSA -pkeyopt rsa_keygen_bits:3072",
    "ES256": "-algorithm EC -pkeyopt ec_paramgen_curve:P-256",
    "EdDSA": "-algorithm Ed25519",
}
BUILTINS = {"RS256": ("rsa_sign_sha256", "rsa_verify_sha256"), "ES256": ("ecdsa_p256_sign", "ecdsa_p256_verify")}
CLAIMS = {"sub": "año", "aud": "shop", "iss": "bank"}
MESSAGES = [b"", "año".encode(), bytes(range(256)) * 40]


def openssl(command: str) -> bytes:
    return subprocess.run(["openssl", *command.split()], capture_output=True, check=True).stdout


def synsema(expression: str, **given: Any) -> Any:
    """The value of an expression, in which `given` holds the other arguments."""
    Path("given.json").write_text(json.dumps(given))
    header = 'require file.read("*")\nrequire time\nlet given be json_decode(read_file("given.json"))\n'
    Path("main.syn").write_text(f"{header}print(json_encode({expression}))\n")
    return json.loads(subprocess.run(["synsema", "run", "main.syn"], stdout=subprocess.PIPE, check=True).stdout)


def make_keys(algorithm: str) -> tuple[list[str], list[str]]:
    """Writes `key.pem` and `public.pem`, and gives each form of the private key and of the public one."""
    openssl(f"genpkey {KEY_OPTIONS[algorithm]} -out key.pem")
    openssl("pkey -in key.pem -pubout -out public.pem")
    private = ["pkey -in key.pem"]
    public = ["pkey -in key.pem -pubout", "req -x509 -new -key key.pem -subj /CN=shop", "pkey -in key.pem"]
    if algorithm != "EdDSA":
        private.append("pkey -in key.pem -traditional")
    if algorithm == "RS256":
        public.append("rsa -in key.pem -RSAPublicKey_out")
    return [openssl(command).decode() for command in private], [openssl(command).decode() for command in public]


def check_our_token(algorithm: str, private: str, public: str) -> None:
    options = {"alg": algorithm, "kid": "k1", "expires_in": 300}
    signing = "jwt_sign(given.claims, as_secret(given.key), given.options)"
    token = synsema(signing, claims=CLAIMS, key=private, options=options)
    claims = jwt.decode(token, public, algorithms=[algorithm], audience="shop", issuer="bank")
    assert claims == CLAIMS | {"iat": claims["iat"], "exp": claims["iat"] + 300}, claims
    assert jwt.get_unverified_header(token) == {"alg": algorithm, "kid": "k1", "typ": "JWT"}


def check_their_token(algorithm: str, private: str, key: dict[str, Any]) -> None:
    def verified(claims: dict[str, Any], signer: str = private) -> Any:
        token = jwt.encode(claims, signer, algorithm, headers={"kid": "k1"})
        return synsema('jwt_verify(given.jwt, given.key, {"aud": "shop", "iss": "bank"})', jwt=token, key=key)

    assert verified(CLAIMS) == CLAIMS
    assert verified(CLAIMS | {"aud": "post"}) is None
    assert verified(CLAIMS | {"exp": int(time.time()) - 120}) is None
    assert verified(CLAIMS, Path("stranger.pem").read_text()) is None


def key_set(algorithm: str, public: str) -> dict[str, Any]:
    scheme = jwt.get_algorithm_by_name(algorithm)
    return {"keys": [scheme.to_jwk(scheme.prepare_key(public), as_dict=True) | {"kid": "k1"}]}


def check_our_signature(algorithm: str, message: bytes) -> None:
    sign, _ = BUILTINS[algorithm]
    signing = f'decode({sign}(bytes(given.message, "hex"), read_file("key.pem")), "hex")'
    signature = bytes.fromhex(synsema(signing, message=message.hex()))
    if algorithm == "ES256":
        # OpenSSL takes the two numbers in DER.
        signature = encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
    Path("message").write_bytes(message)
    Path("signature").write_bytes(signature)
    assert openssl("dgst -sha256 -verify public.pem -signature signature message") == b"Verified OK\n"


def check_their_signature(algorithm: str, message: bytes) -> None:
    _, verify = BUILTINS[algorithm]
    Path("message").write_bytes(message)
    signature = openssl("dgst -sha256 -sign key.pem message")
    if algorithm == "ES256":
        signature = b"".join(number.to_bytes(32) for number in decode_dss_signature(signature))
    verifying = f'{verify}(bytes(given.message, "hex"), bytes(given.signature, "hex"), read_file("public.pem"))'
    assert synsema(verifying, message=message.hex(), signature=signature.hex()) is True
    assert synsema(verifying, message=message.hex() + "00", signature=signature.hex()) is False


def check(algorithm: str) -> None:
    private, public = make_keys(algorithm)
    openssl(f"genpkey {KEY_OPTIONS[algorithm]} -out stranger.pem")
    for form in private:
        check_our_token(algorithm, form, public[0])
    for form in public:
        check_their_token(algorithm, private[0], {"pem": form})
    check_their_token(algorithm, private[0], {"jwks": key_set(algorithm, public[0])})
    print(f"{algorithm}: tokens agree with PyJWT")

    if algorithm in BUILTINS:
        for message in MESSAGES:
            check_our_signature(algorithm, message)
            check_their_signature(algorithm, message)
        print(f"{algorithm}: signatures agree with OpenSSL")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in KEY_OPTIONS:
            check(name)
