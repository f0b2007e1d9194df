builtins! {
    /// Public-key signatures. A message is text or bytes. A key is in PEM, as text, bytes or a
    /// secret. They need no grant, and one key and message always give the same signature.
    SignaturesBuiltin {
        /// Signs a message with an RSA private key of 2048 to 8192 bits, by PKCS #1 v1.5 with
        /// SHA-256. It gives bytes.
        RsaSignSha256 = rsa_sign_sha256("msg, pem"),
        /// Tells whether `sig` is the signature that `rsa_sign_sha256` gives for `msg`.
        ///
        /// The signature is bytes, or hex, base64 or base64url text. One that is missing or cannot
        /// be read gives `false`. `pem` is a public key, a certificate or a private key, and a bad
        /// one is an error:
        ///
        /// ```synsema
        /// assert_error(() => rsa_verify_sha256("order 7", "c2lnbmVk", "not a key"))
        /// ```
        RsaVerifySha256 = rsa_verify_sha256("msg, sig, pem"),
        /// Signs a message with a P-256 private key, by ECDSA with SHA-256 and the nonce of
        /// RFC 6979. It gives 64 bytes, `r` and then `s`, and not DER.
        EcdsaP256Sign = ecdsa_p256_sign("msg, pem"),
        /// As `rsa_verify_sha256`, for a P-256 key and a signature of 64 bytes.
        EcdsaP256Verify = ecdsa_p256_verify("msg, sig, pem"),
    }
}
