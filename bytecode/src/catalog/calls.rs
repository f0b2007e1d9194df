builtins! {
    /// Assertions, errors and calls.
    CallsBuiltin {
        /// Raises `message`, or `assertion failed`, unless `condition` is true.
        Assert = assert("condition, message?"),
        /// Raises unless `actual == expected`.
        ///
        /// ```synsema
        /// assert_eq([1, 2], [1.0, 2.0])
        /// ```
        AssertEq = assert_eq("actual, expected, message?"),
        /// Raises if `a == b`.
        AssertNe = assert_ne("a, b, message?"),
        /// Calls `f` with no arguments, and raises unless that call raises.
        ///
        /// ```synsema
        /// assert_error(() => 1 / 0)
        /// ```
        AssertError = assert_error("f"),
        /// Raises an error whose message is the display form of `message`.
        #[attributes(NeverReturns)]
        Raise = raise("message"),
        /// Calls a task with a map's entries as named arguments, after checking declared types.
        ///
        /// An omitted parameter takes its default; with no default and no type it is `nothing`.
        ///
        /// ```synsema
        /// task area(width: number, height = 1)
        ///     give width * height
        /// assert_eq(call(area, {"width": 3}), 3)
        /// ```
        #[attributes(CallsBack)]
        Call = call("f, arguments"),
        /// As `call`, but the task keeps only the capabilities that its own `require` lines
        /// declare and the program already holds.
        #[attributes(CallsBack)]
        CallTool = call_tool("f, arguments"),
        /// Describes a task without running it: `{name, describe, params, optional}`.
        ToolSpec = tool_spec("task, description?"),
    }
}
