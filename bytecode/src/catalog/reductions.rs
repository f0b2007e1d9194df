builtins! {
    /// Reductions of a list of numbers. They skip `nothing`, and one `nan` makes the result `nan`.
    /// A statistic is a float, or a decimal if any item is one. `axis` is for arrays, which this
    /// runtime does not have, so giving it is an error.
    ReductionsBuiltin {
        /// Adds the items from left to right, starting from 0.
        ///
        /// ```synsema
        /// assert_eq(sum([1.10d, nothing, 2]), 3.10d)
        /// ```
        Sum = sum("list, axis = nothing"),
        /// Multiplies the items from left to right, starting from 1.
        Product = product("list, axis = nothing"),
        /// The least of a list, or of several arguments: all numbers, or all text.
        ///
        /// ```synsema
        /// assert_eq(min([4, 2, 9]), min(4, 2, 9))
        /// ```
        Min = min("items, more..., axis = nothing"),
        /// The greatest of a list, or of several arguments: all numbers, or all text.
        Max = max("items, more..., axis = nothing"),
        /// The sum over the count.
        Mean = mean("list, axis = nothing"),
        /// The middle value, or the mean of the two in the middle.
        Median = median("list, axis = nothing"),
        /// The value a fraction `q` of the way through the sorted items, interpolated linearly.
        ///
        /// ```synsema
        /// assert_eq(quantile([10, 20, 30], 0.25), 15)
        /// ```
        Quantile = quantile("list, q, axis = nothing"),
        /// `quantile` at `p / 100`.
        Percentile = percentile("list, p, axis = nothing"),
        /// The variance of a sample; with `ddof = 0`, of a whole population.
        ///
        /// It is `nan` unless there are more than `ddof` items.
        ///
        /// ```synsema
        /// assert_eq([var([1, 3]), var([1, 3], ddof = 0)], [2, 1])
        /// ```
        Var = var("list, ddof = 1, axis = nothing"),
        /// The standard deviation: the square root of `var`.
        Std = std("list, ddof = 1, axis = nothing"),
        /// The most frequent item, of any type. The first seen wins a tie.
        Mode = mode("list"),
        /// The position of the first least number, or of the first `nan`.
        Argmin = argmin("list"),
        /// The position of the first greatest number, or of the first `nan`.
        Argmax = argmax("list"),
        /// The running totals. A `nothing` stays in its place.
        ///
        /// ```synsema
        /// assert_eq(cumsum([1, nothing, 2]), [1, nothing, 3])
        /// ```
        Cumsum = cumsum("list"),
        /// Each item after the first, minus the one before it.
        Diff = diff("list"),
        /// Counts finite numbers in bins, and gives `{counts, edges}`.
        ///
        /// `bins` is a list of rising edges, or a count of equal bins: 10 by default, and at most
        /// ten million. A bin holds its left edge, and the last holds its right edge too.
        ///
        /// ```synsema
        /// assert_eq(histogram([1, 2, 9], [0, 5, 10]).counts, [2, 1])
        /// ```
        Histogram = histogram("list, bins?"),
    }
}
