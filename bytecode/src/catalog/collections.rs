builtins! {
    /// Lists and maps.
    CollectionsBuiltin {
        /// The number of characters in a text, items in a list, keys in a map or octets in bytes.
        ///
        /// ```synsema
        /// assert_eq(length("añ"), 2)
        /// ```
        Length = length("x"),
        /// The list with one more item at the end. A list as `item` is nested.
        ///
        /// ```synsema
        /// assert_eq(append([1], [2]), [1, [2]])
        /// ```
        Append = append("list, item"),
        /// The list with `item` before position `index`. A negative position counts from the end.
        ///
        /// ```synsema
        /// assert_eq(insert(["a", "c"], -1, "b"), ["a", "b", "c"])
        /// ```
        Insert = insert("list, index, item"),
        /// The part of a list, text or bytes from `start` up to, and not including, `end`.
        ///
        /// A negative bound counts from the end, and a bound past either end stops there.
        ///
        /// ```synsema
        /// assert_eq(slice("parcel", 1, -2), "arc")
        /// assert_eq(slice([1, 2, 3], 2, 99), [3])
        /// ```
        Slice = slice("x, start?, end?"),
        /// The integers from `start` up to, and not including, `end`, `step` apart.
        ///
        /// With one argument it counts from 0 to that one. `each` over a `range` call builds no list.
        ///
        /// ```synsema
        /// assert_eq(range(3), [0, 1, 2])
        /// assert_eq(range(9, 0, -4), [9, 5, 1])
        /// ```
        Range = range("start, end?, step?"),
        /// A list, or the characters of a text, backwards.
        Reverse = reverse("x"),
        /// Whether a list has an equal item, a map has the key, a text has the piece, or bytes have
        /// the run of bytes or the one integer.
        ///
        /// ```synsema
        /// assert(contains([1, 2], 2.0))
        /// assert(contains({"note": nothing}, "note"))
        /// ```
        Contains = contains("x, item"),
        /// Each item with its position, as `{index, item}`.
        ///
        /// ```synsema
        /// assert_eq(enumerate(["a"]), [{"index": 0, "item": "a"}])
        /// ```
        Enumerate = enumerate("list"),
        /// Each item's field `name`; `nothing` where it is absent or the item is no map.
        ///
        /// A name that no item has is an error if a field differs from it only in case or spaces.
        ///
        /// ```synsema
        /// assert_eq(collect([{"id": 7}, {}], "id"), [7, nothing])
        /// ```
        Collect = collect("list, name"),
        /// Splices in the items that are lists, one level deep.
        ///
        /// ```synsema
        /// assert_eq(flatten([1, [2, [3]]]), [1, 2, [3]])
        /// ```
        Flatten = flatten("list"),
        /// The first of each set of equal items, in order. All NaNs count as one.
        ///
        /// ```synsema
        /// assert_eq(unique([2, "2", 2.0]), [2, "2"])
        /// ```
        Unique = unique("list"),
        /// Cuts a list into lists of `size` items. The last may be shorter.
        ///
        /// ```synsema
        /// assert_eq(chunk([1, 2, 3], 2), [[1, 2], [3]])
        /// ```
        Chunk = chunk("list, size"),
        /// The items in order. Ties keep their input order, also with `desc`.
        ///
        /// Numbers go by value, text by code point, `false` before `true`, and bytes and lists item
        /// by item. One list cannot mix those kinds. NaN and then `nothing` always come last.
        ///
        /// ```synsema
        /// assert_eq(sort([2, nothing, 10], desc = true), [10, 2, nothing])
        /// ```
        Sort = sort("list, desc? = false"),
        /// A map's keys, in insertion order.
        Keys = keys("map"),
        /// A map's values, in insertion order.
        Values = values("map"),
        /// A map's entries as `{key, value}`, in insertion order.
        ///
        /// ```synsema
        /// assert_eq(items({"a": 1}), [{"key": "a", "value": 1}])
        /// ```
        Items = items("map"),
        /// The value at a map's key or a list's position; if there is none, `default` or `nothing`.
        ///
        /// ```synsema
        /// assert_eq(get({"a": 1}, "b", 0), 0)
        /// assert_eq(get([1, 2], -1), 2)
        /// ```
        Get = get("container, key, default?"),
        /// The map without the key, whether or not it was there.
        Remove = remove("map, key"),
        /// The maps as one. A shared key keeps its first position and takes its last value.
        ///
        /// ```synsema
        /// assert_eq(merge({"a": 1, "b": 2}, {"a": 3}), {"a": 3, "b": 2})
        /// ```
        Merge = merge("map, more..."),
    }
}
