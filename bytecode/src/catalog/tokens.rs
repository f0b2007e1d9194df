builtins! {
    /// Signed tokens and one-time codes. A key is text, bytes or a secret.
    TokensBuiltin {
        /// Signs a map of claims as a JSON Web Token.
        ///
        /// It adds `iat` unless the claims have it, and `exp` if the option `expires_in` gives a
        /// number of seconds. Only those two read the clock. The option `kid` names the key in the
        /// header.
        ///
        /// The option `alg` is `HS256` unless it says `RS256`, `ES256` or `EdDSA`. For those three,
        /// `key` is a private key in PEM: RSA of 2048 to 8192 bits, P-256 or Ed25519.
        ///
        /// ```synsema
        /// let signed be jwt_sign({"sub": "ana"}, "key", {"expires_in": 300})
        /// assert_eq(jwt_verify(signed, "key")["sub"], "ana")
        /// ```
        #[effect(Time)]
        JwtSign = jwt_sign("claims, key, options?"),
        /// Gives the claims of a token, or `nothing` if it is malformed, wrongly signed, expired or
        /// not yet valid, or if its header has `crit`.
        ///
        /// `key` is the shared key of HS256, or `{"pem": …}` with a public key, or `{"jwks": …}` with
        /// a JSON Web Key Set as a map or as text. The key decides the algorithm. An empty or
        /// unusable key is an error.
        ///
        /// With the option `aud` or `iss`, a text or a list of texts, the claim of that name must be
        /// there and match one of them. Without the option, the claim is not looked at.
        ///
        /// The option `leeway` is the slack on `exp` and `nbf`, by default 60 seconds. With the
        /// option `now`, in Unix seconds, it does not read the clock.
        ///
        /// ```synsema
        /// let signed be jwt_sign({"iat": 0, "exp": 100}, "key")
        /// assert_eq(jwt_verify(signed, "key", {"now": 161}), nothing)
        /// ```
        #[effect(Time)]
        JwtVerify = jwt_verify("token, key, options?"),
        /// Gives the one-time code of RFC 6238, as text. The key is raw, not base32.
        ///
        /// The options are `digits` (6 to 8, by default 6), `period` (30 seconds), `algo` (`sha1`
        /// or `sha256`) and `at`, in Unix seconds, with which it does not read the clock.
        ///
        /// ```synsema
        /// assert_eq(totp("12345678901234567890", {"at": 59}), "287082")
        /// ```
        #[effect(Time)]
        Totp = totp("key, options?"),
        /// Tells whether `code`, which is text, is a current one-time code. An empty key is an
        /// error.
        ///
        /// It takes the options of `totp`, and `window`: how many periods on each side also count,
        /// by default 1 and at most 10,000.
        ///
        /// ```synsema
        /// assert(totp_verify("12345678901234567890", "287082", {"at": 89}))
        /// ```
        #[effect(Time)]
        TotpVerify = totp_verify("key, code, options?"),
    }
}
