builtins! {
    /// What a test puts in place of the outside world. They work only while a `test` block runs,
    /// grant nothing, and are forgotten when it ends.
    TestingBuiltin {
        /// In a test, sets `ctx`: the map that a tool reads as JSON from `env("LAMPSON_CTX")`.
        ///
        /// ```synsema
        /// require env("LAMPSON_CTX")
        /// test "the customer comes from ctx"
        ///     test_ctx({"from": {"id": "c-ana"}})
        ///     assert_eq(json_decode(env("LAMPSON_CTX"))["from"].id, "c-ana")
        /// ```
        TestCtx = test_ctx("map"),
        /// In a test, sets a variable for `env` and `secret`. A value that is not text is written
        /// as `print` would write it.
        ///
        /// ```synsema
        /// require env("SHOP_PORT")
        /// test "the port is read"
        ///     test_env("SHOP_PORT", 8080)
        ///     assert_eq(env("SHOP_PORT"), "8080")
        /// ```
        TestEnv = test_env("name, value"),
        /// In a test, answers each later request for `url`, whatever its method, and sends nothing.
        ///
        /// `response` may hold `status` (200 if left out), `body` and `headers`. A body that is a
        /// map or a list is given as JSON. The whole URL must match, its query included, and the
        /// ceiling must still allow the request. A second answer for one URL replaces the first.
        ///
        /// ```synsema
        /// require net("post.example")
        /// test "a parcel is found"
        ///     test_response("https://post.example/P-1", {"body": {"state": "posted"}})
        ///     assert_eq(http_get("https://post.example/P-1").json.state, "posted")
        /// ```
        TestResponse = test_response("url, response"),
    }
}
