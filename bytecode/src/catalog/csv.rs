builtins! {
    /// Reading and writing CSV.
    CsvBuiltin {
        /// Reads CSV into a list of maps, keyed by the first record.
        ///
        /// A cell is text as written, and an empty one is `nothing`. A malformed file is an error
        /// that names the line. The options are `delimiter`, `headers`, `types`, `missing`,
        /// `numbers`, `skip` and `decimal`.
        ///
        /// With no `delimiter`, a `sep=` line names it, or a header with semicolons or tabs and no
        /// comma is read by those. A column whose header and cells are all empty is dropped.
        ///
        /// ```synsema
        /// let rows be csv_parse("sku;qty\n007;2\n", {"delimiter": ";", "types": {"qty": "int"}})
        /// assert_eq(rows, [{"sku": "007", "qty": 2}])
        /// ```
        CsvParse = csv_parse("text, options?"),
        /// Writes a list of maps, or a list of lists, as CSV.
        ///
        /// The options are `delimiter`, `headers`, `eol`, `missing` and `escape_formulas`.
        ///
        /// ```synsema
        /// assert_eq(csv_encode([{"item": "bun, plain", "qty": 2}]), 'item,qty\r\n"bun, plain",2\r\n')
        /// ```
        CsvEncode = csv_encode("rows, options?"),
    }
}
