builtins! {
    /// Builtins that take a function, and call it for the items of a list.
    CallbacksBuiltin {
        /// The list of `f(item)`. The list and `f` go in either order.
        ///
        /// ```synsema
        /// assert_eq(apply([1, 2], (n) => n * 10), [10, 20])
        /// ```
        #[attributes(CallsBack)]
        Apply = apply("list, f"),
        /// The items for which `f(item)` is true. The list and `f` go in either order.
        ///
        /// ```synsema
        /// assert_eq(where([1, 2, 3], (n) => n != 2), [1, 3])
        /// ```
        #[attributes(CallsBack)]
        Where = where("list, f"),
        /// As `apply`, but an item for which `only(item)` is false stays as it is.
        ///
        /// ```synsema
        /// assert_eq(transform(["a", 1], upper, is_text), ["A", 1])
        /// ```
        #[attributes(CallsBack)]
        Transform = transform("list, f, only?"),
        /// Folds from the left with `f(accumulator, item)`. The list and `f` go in either order.
        ///
        /// `start` defaults to `0`, not to the first item.
        ///
        /// ```synsema
        /// assert_eq(reduce([2, 3], (total, n) => total * n, 1), 6)
        /// ```
        #[attributes(CallsBack)]
        Reduce = reduce("list, f, start?"),
        /// The first item for which `f(item)` is true, or `nothing`. The list and `f` go in either
        /// order.
        #[attributes(CallsBack)]
        FindFirst = find_first("list, f"),
        /// The first position of an item in a list, or of a piece in a text; else `nothing`.
        ///
        /// In a list, a task as `item` finds the first item for which it is true.
        ///
        /// ```synsema
        /// assert_eq(index_of("año", "o"), 2)
        /// assert_eq(index_of([4, 9], (n) => n > 5), 1)
        /// ```
        #[attributes(CallsBack)]
        IndexOf = index_of("x, item"),
        /// Whether `f(item)` is true for any item. The list and `f` go in either order.
        #[attributes(CallsBack)]
        Some = some("list, f"),
        /// Whether `f(item)` is true for all items. The list and `f` go in either order.
        #[attributes(CallsBack)]
        Every = every("list, f"),
        /// For how many items `f(item)` is true. The list and `f` go in either order.
        #[attributes(CallsBack)]
        CountWhere = count_where("list, f"),
        /// The items in the order that `sort` gives to `f(item)`. The list and `f` go in either order.
        ///
        /// A list as the key sorts by several fields.
        ///
        /// ```synsema
        /// assert_eq(sort_by(["bb", "c", "a"], (s) => [length(s), s]), ["a", "c", "bb"])
        /// ```
        #[attributes(CallsBack)]
        SortBy = sort_by("list, f, desc? = false"),
        /// The list of `f(a[i], b[i])`, as long as the shorter list. `f` may also come first.
        ///
        /// ```synsema
        /// assert_eq(zip_with([1, 2, 3], [10, 20], (a, b) => a + b), [11, 22])
        /// ```
        #[attributes(CallsBack)]
        ZipWith = zip_with("a, b, f"),
        /// As `apply`, but the items wait side by side, so eight requests, sleeps or commands of a
        /// second take one.
        ///
        /// At most `limit` items are under way at once: 64 by default, and never more than 512. Only
        /// one computes at a time. Each has the caller's grants, its own copies of the variables, and
        /// no database connection until it opens one. Results keep their order. The first error in
        /// input order is raised, and stops the items after it. Budgets count all items together.
        ///
        /// In a tool's call, an item waits for all earlier items to end before it changes anything
        /// or uses a database.
        ///
        /// ```synsema
        /// assert_eq(parallel_map((n) => n + 1, [1, 2], 4), [2, 3])
        /// ```
        #[attributes(CallsBack)]
        ParallelMap = parallel_map("f, list, limit?"),
    }
}
