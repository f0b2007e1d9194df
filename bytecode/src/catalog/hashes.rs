builtins! {
    /// Hashes and message authentication codes. Text counts as its UTF-8 bytes.
    HashesBuiltin {
        /// The SHA-256 digest of text or bytes, as 32 bytes.
        ///
        /// ```synsema
        /// assert(starts_with(decode(sha256("abc"), "hex"), "ba7816bf"))
        /// ```
        Sha256 = sha256("x"),
        /// The SHA-512 digest of text or bytes, as 64 bytes.
        Sha512 = sha512("x"),
        /// The SHA-512/256 digest of text or bytes, as 32 bytes.
        Sha512_256 = sha512_256("x"),
        /// The HMAC of `data` under `key`, as bytes. `algo` is `sha256` (the default) or `sha512`.
        ///
        /// The data and the key may be secrets; the result is not one.
        ///
        /// ```synsema
        /// assert_eq(length(hmac("order 7", "key", "sha512")), 64)
        /// ```
        Hmac = hmac("data, key, algo?"),
        /// The HMAC-SHA-256 of `data` under `key`, as hex text.
        #[replaced_by(hmac)]
        HmacSha256 = hmac_sha256("data, key"),
        /// Tells, in constant time, whether `signature` is the HMAC of `data` under `key`.
        ///
        /// The signature is bytes, or hex or base64 text that may start with `sha256=` or
        /// `sha512=`. One that is missing or cannot be read gives `false`.
        ///
        /// ```synsema
        /// let signature be "sha256=" + decode(hmac("order 7", "key"), "hex")
        /// assert(verify_hmac("order 7", signature, "key"))
        /// assert(not verify_hmac("order 8", signature, "key"))
        /// ```
        VerifyHmac = verify_hmac("data, signature, key, algo?"),
        /// Compares two texts or two bytes values in a time that depends on their lengths only.
        /// Either may be a secret.
        ConstantTimeEq = constant_time_eq("a, b"),
        /// Derives `length` bytes, 1 to 8160, from a key by HKDF (RFC 5869).
        ///
        /// If the key is a secret, so is the result, with the same name and binding.
        ///
        /// ```synsema
        /// assert_eq(length(hkdf_sha256("key", "salt", "receipts", 16)), 16)
        /// ```
        HkdfSha256 = hkdf_sha256("key, salt, info, length"),
        /// An integer below 2 ** 64 that is the same for equal values, on every run and machine.
        ///
        /// It is not cryptographic. A secret or a task is an error.
        ///
        /// ```synsema
        /// assert_eq(hash({"a": 1, "b": 2}), hash({"b": 2, "a": 1.0}))
        /// ```
        Hash = hash("value"),
    }
}
