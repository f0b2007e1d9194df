builtins! {
    /// Bytes and their encodings as text.
    BytesBuiltin {
        /// Makes bytes from a list of integers from 0 to 255, or from text in an encoding: `utf8`
        /// (the default), `hex`, `base64` or `base64url`.
        ///
        /// ```synsema
        /// assert_eq(bytes("hi"), bytes([104, 105]))
        /// assert_eq(bytes("aGk=", "base64"), bytes("6869", "hex"))
        /// ```
        Bytes = bytes("x, encoding?"),
        /// Writes bytes as text in an encoding: `utf8` (the default), `utf8_lossy`, `hex`, `base64`
        /// or `base64url`.
        ///
        /// Invalid UTF-8 is an error under `utf8`, and becomes U+FFFD under `utf8_lossy`.
        ///
        /// ```synsema
        /// assert_eq(decode(bytes([104, 105])), "hi")
        /// assert_eq(decode(bytes("hi"), "base64url"), "aGk")
        /// ```
        Decode = decode("bytes, encoding?"),
    }
}
