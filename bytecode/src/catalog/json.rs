builtins! {
    /// Reading and writing JSON.
    JsonBuiltin {
        /// Writes a value as one line of ASCII JSON, as Python's `json.dumps` does.
        ///
        /// A decimal keeps its scale, and bytes become base64. A task anywhere inside is an error.
        ///
        /// ```synsema
        /// assert_eq(json_encode({"price": 19.90d, "tags": []}), '{"price": 19.90, "tags": []}')
        /// ```
        JsonEncode = json_encode("value"),
        /// Reads strict JSON, nested up to 128 levels. If it is invalid, gives `default` or raises.
        ///
        /// Integers are exact, up to 4300 digits. `NaN` and `Infinity` need `allow_nan = true`.
        ///
        /// ```synsema
        /// assert_eq(json_decode('{"qty": 3}')["qty"], 3)
        /// assert_eq(json_decode("<html>", "unreadable"), "unreadable")
        /// ```
        JsonDecode = json_decode("text, default?, allow_nan = false"),
        /// Writes each item of a list as a line of JSON.
        ///
        /// ```synsema
        /// assert_eq(jsonl_encode([1, [2]]), "1\n[2]\n")
        /// ```
        JsonlEncode = jsonl_encode("list"),
        /// Reads one JSON value from each line that is not blank. If a line is invalid, gives
        /// `default` or raises with the line's number.
        ///
        /// ```synsema
        /// assert_eq(jsonl_decode("1\n\n[2]\n"), [1, [2]])
        /// ```
        JsonlDecode = jsonl_decode("text, default?, allow_nan = false"),
        /// As `json_encode`, with `<`, `>` and `&` escaped, for use inside a `<script>` element.
        ///
        /// ```synsema
        /// assert(not contains(json_for_script("</script>"), "<"))
        /// ```
        JsonForScript = json_for_script("value"),
        /// Writes the one form of a value that RFC 8785 allows, for hashing or signing.
        ///
        /// Bytes, numbers that a float cannot hold, and nesting over 64 levels are errors.
        ///
        /// ```synsema
        /// assert_eq(canonical_json({"b": 1.0, "a": 2.50d}), '{"a":2.5,"b":1}')
        /// ```
        CanonicalJson = canonical_json("value"),
    }
}
