builtins! {
    /// Grouping, summing up and tidying tables, which are lists of maps.
    TablesBuiltin {
        /// The items with equal keys as a list of `{key, items}`, in order of first appearance.
        ///
        /// `key` is a function of the item, a column's name, or a list of names. A function may also
        /// come first.
        ///
        /// ```synsema
        /// let groups be group_by([5, 2, 7], (n) => n % 2)
        /// assert_eq(groups, [{"key": 1, "items": [5, 7]}, {"key": 0, "items": [2]}])
        /// ```
        #[attributes(CallsBack)]
        GroupBy = group_by("list, key"),
        /// How often each key occurs, as a list of `{key, count}` with the largest count first.
        ///
        /// `key` is as for `group_by`. Without one, the items themselves are counted.
        ///
        /// ```synsema
        /// assert_eq(count_by(["a", "b", "b"]), [{"key": "b", "count": 2}, {"key": "a", "count": 1}])
        /// ```
        #[attributes(CallsBack)]
        CountBy = count_by("rows, key?"),
        /// One row for each group: its key, then the result of each aggregate under its name.
        ///
        /// `key` is as for `group_by`. An aggregate is any task that takes the group's rows.
        ///
        /// ```synsema
        /// let sales be [{"shop": "east", "n": 4}, {"shop": "east", "n": 3}]
        /// assert_eq(summarize(sales, "shop", {"sold": sum_of("n")}), [{"shop": "east", "sold": 7}])
        /// ```
        #[attributes(CallsBack)]
        Summarize = summarize("rows, key, aggregates"),
        /// A table with a row for each value of the column `index`, and a column for each value of
        /// the column `columns`.
        ///
        /// A cell is the aggregate of its rows or, with none given, its one row's `values`.
        ///
        /// ```synsema
        /// let sales be [{"shop": "east", "year": 2026, "n": 4}, {"shop": "east", "year": 2027, "n": 3}]
        /// assert_eq(pivot(sales, "shop", "year", "n"), [{"shop": "east", "2026": 4, "2027": 3}])
        /// ```
        #[attributes(CallsBack)]
        Pivot = pivot("rows, index, columns, values, aggregate?"),
        /// The aggregate that gives the `sum` of a column, or `0` if it has no values.
        ///
        /// ```synsema
        /// assert_eq(sum_of("n")([{"n": 0.10d}, {"n": nothing}, {"n": 0.20d}]), 0.30d)
        /// ```
        SumOf = sum_of("column"),
        /// The aggregate that gives the `mean` of a column, or `nothing` if it has no values.
        MeanOf = mean_of("column"),
        /// The aggregate that gives the `median` of a column, or `nothing` if it has no values.
        MedianOf = median_of("column"),
        /// The aggregate that gives a `quantile` of a column, or `nothing` if it has no values. `q`
        /// is from 0 to 1.
        ///
        /// ```synsema
        /// assert_eq(quantile_of("n", 0.25)([{"n": 10}, {"n": 20}]), 12.5)
        /// ```
        QuantileOf = quantile_of("column, q"),
        /// The aggregate that gives the `min` of a column, or `nothing` if it has no values.
        MinOf = min_of("column"),
        /// The aggregate that gives the `max` of a column, or `nothing` if it has no values.
        MaxOf = max_of("column"),
        /// The aggregate that gives the first row's cell in a column, even if it is missing.
        FirstOf = first_of("column"),
        /// The aggregate that counts the distinct values in a column, missing ones aside.
        NUniqueOf = n_unique_of("column"),
        /// How many items are not `nothing`. With no list, the aggregate that counts rows.
        ///
        /// ```synsema
        /// assert_eq(count([0, nothing, ""]), 2)
        /// assert_eq(count()([{"n": nothing}]), 1)
        /// ```
        Count = count("list?"),
        /// How many items are `nothing`.
        CountMissing = count_missing("list"),
        /// Whether the value is `nothing`. NaN, `""` and `0` are not missing.
        IsMissing = is_missing("x"),
        /// The list with `value` in place of each item, and each cell of a row, that is `nothing`.
        ///
        /// For rows, a map as `value` gives a filler for each column that it names.
        /// A name that no row has is an error if a column differs from it only in case or spaces.
        ///
        /// ```synsema
        /// assert_eq(fill_missing([{"a": nothing, "b": nothing}], {"a": 0}), [{"a": 0, "b": nothing}])
        /// ```
        FillMissing = fill_missing("list, value"),
        /// The list without the items that are `nothing`, and the rows with such a cell.
        ///
        /// With a column's name or a list of names it looks only there, and an absent key counts as
        /// missing.
        /// A name that no row has is an error if a column differs from it only in case or spaces.
        ///
        /// ```synsema
        /// assert_eq(drop_missing([{"a": 1}, {"b": 2}], "a"), [{"a": 1}])
        /// ```
        DropMissing = drop_missing("list, columns?"),
        /// The list with the number in place of each NaN.
        ///
        /// ```synsema
        /// assert_eq(fill_nan([nan, nothing], 0), [0, nothing])
        /// ```
        FillNan = fill_nan("list, number"),
    }
}
