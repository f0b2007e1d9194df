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
        /// In a test, answers each later request for `url`, and sends nothing.
        ///
        /// An answer may hold `status` (200 if left out), `body` and `headers`. A body that is a
        /// map or a list is given as JSON. `{"timeout": true}` stands for a request that times out.
        /// `answers` is one answer, or a list of them to be given in turn, with the last repeated.
        ///
        /// The whole URL must match, its query included, and the request must still be allowed.
        /// With `method`, only requests of that method are answered, and these answers come before
        /// those for any method. A second call for one URL and method replaces the first.
        ///
        /// ```synsema
        /// require net("post.example")
        /// test "a parcel is found at the second try"
        ///     let answers be [{"timeout": true}, {"body": {"state": "posted"}}]
        ///     test_response("https://post.example/P-1", answers, method = "GET")
        ///     assert_eq(http_get("https://post.example/P-1").status, 0)
        ///     assert_eq(http_get("https://post.example/P-1").json.state, "posted")
        /// ```
        TestResponse = test_response("url, answers, method? = nothing"),
        /// In a test, gives the requests that it has made so far, in order, without the denied ones.
        ///
        /// Each has `method`, `url`, `headers` with their names in lower case, and `body`, which is
        /// bytes if it is not UTF-8. It also has `form` if it was sent as one, or else `json` if the
        /// body parses as that. A secret appears as `secret(NAME)`.
        ///
        /// ```synsema
        /// require net("pay.example")
        /// test "the amount is sent in cents"
        ///     test_response("https://pay.example/refunds", {"status": 201})
        ///     http_post("https://pay.example/refunds", {"cents": 450})
        ///     assert_eq(test_requests()[0].json, {"cents": 450})
        /// ```
        TestRequests = test_requests(""),
        /// In a test, sets the clock to a datetime, a date, ISO 8601 text or Unix seconds. With no
        /// zone, the time is in UTC. The clock then stands still, except that `sleep` moves it on
        /// and returns at once.
        ///
        /// ```synsema
        /// test "an hour passes"
        ///     test_time("2026-01-02T09:00:00Z")
        ///     sleep(3600)
        ///     assert_eq(format_time(now()), "2026-01-02T10:00:00Z")
        /// ```
        TestTime = test_time("when"),
        /// In a test, answers each later PostgreSQL statement whose text holds `fragment`.
        ///
        /// `rows` is a list of maps, whose length is also the `rows_affected`, or just that number.
        /// If several fragments match, the longest counts. A statement with no answer fails the
        /// test. Under `tools test --db`, the database answers instead.
        ///
        /// ```synsema
        /// require db("postgres://db.example/shop")
        /// test "an order is found"
        ///     test_sql("FROM orders", [{"state": "paid"}])
        ///     db_open("postgres://db.example/shop")
        ///     assert_eq(sql("SELECT state FROM orders WHERE id = ?", [7])[0].state, "paid")
        /// ```
        TestSql = test_sql("fragment, rows"),
        /// In a test, gives its PostgreSQL statements so far, in order.
        ///
        /// Each has `sql`, as the program wrote it, and `values`. A batch has one for each row.
        ///
        /// ```synsema
        /// require db("postgres://db.example/shop")
        /// test "one order is closed"
        ///     test_sql("UPDATE orders", 1)
        ///     db_open("postgres://db.example/shop")
        ///     sql_exec("UPDATE orders SET state = 'closed' WHERE id = ?", [7])
        ///     assert_eq(test_statements()[0]["values"], [7])
        /// ```
        TestStatements = test_statements(""),
    }
}
