builtins! {
    /// Bytes and their encodings as text.
    BytesBuiltin {
        /// Makes bytes from a list of integers from 0 to 255, or from text in an encoding: `utf8`
        /// (the default), `hex`, `base64`, `base64url`, `base32` or `base58`.
        ///
        /// ```synsema
        /// assert_eq(bytes("hi"), bytes([104, 105]))
        /// assert_eq(bytes("aGk=", "base64"), bytes("6869", "hex"))
        /// ```
        Bytes = bytes("x, encoding?"),
        /// Writes bytes as text in an encoding: `utf8` (the default), `utf8_lossy`, `hex`, `base64`,
        /// `base64url`, `base32` or `base58`. The last is for keys, and takes at most 4096 bytes.
        ///
        /// Invalid UTF-8 is an error under `utf8`, and becomes U+FFFD under `utf8_lossy`.
        ///
        /// Any other label of the WHATWG Encoding Standard works too, such as `windows-1252`,
        /// `utf-16` or `shift_jis`. Under those a byte order mark overrides the label and is
        /// dropped, and invalid bytes are an error.
        ///
        /// ```synsema
        /// assert_eq(decode(bytes([104, 105])), "hi")
        /// assert_eq(decode(bytes("hi"), "base64url"), "aGk")
        /// assert_eq(decode(bytes([80, 227, 111]), "windows-1252"), "Pão")
        /// ```
        Decode = decode("bytes, encoding?"),
        /// Gives each byte as an integer.
        ///
        /// ```synsema
        /// assert_eq(to_list(bytes("hi")), [104, 105])
        /// ```
        ToList = to_list("bytes"),
        /// Reads bytes as an integer with no sign, the highest byte first.
        ///
        /// ```synsema
        /// assert_eq(bytes_to_int(bytes([1, 0])), 256)
        /// ```
        BytesToInt = bytes_to_int("bytes"),
        /// Writes an integer that is not negative, the highest byte first: in the fewest bytes, or
        /// padded with zeros to `size`.
        ///
        /// ```synsema
        /// assert_eq(int_to_bytes(256, 3), bytes([0, 1, 0]))
        /// ```
        IntToBytes = int_to_bytes("n, size?"),
        /// As `int_to_bytes`, the lowest byte first.
        IntToBytesLe = int_to_bytes_le("n, size"),
        /// The exclusive or of two bytes values of one length.
        XorBytes = xor_bytes("a, b"),
        /// Compresses text or bytes. The same input always gives the same bytes.
        Gzip = gzip("x"),
        /// Undoes `gzip`, and gives bytes.
        ///
        /// A result over the option `max_bytes` is an error. That is by default 256 MiB, or 64
        /// times the input if that is more.
        ///
        /// ```synsema
        /// assert_eq(decode(gunzip(gzip("rye"), {"max_bytes": 100})), "rye")
        /// ```
        Gunzip = gunzip("bytes, options?"),
    }
}
