builtins! {
    /// Conversion and type tests.
    ConvertBuiltin {
        /// The display form of any value: what `print` would show.
        ///
        /// ```synsema
        /// assert_eq(text([1.5, "a"]), '[1.5, "a"]')
        /// ```
        Text = text("x"),
        /// A float from a number, a decimal, a bool or text, or else `fallback`.
        ///
        /// Text is trimmed, and may have one `_` between two digits. Integer text beyond ±2^53 is
        /// refused, because a float would round it; `int` reads it exactly.
        ///
        /// ```synsema
        /// assert_eq(number(" 1_250.5 "), 1250.5)
        /// assert_eq(number("n/a", 0), 0)
        /// ```
        Number = number("x, fallback?"),
        /// As `number`, but long integer text is rounded and `_` is refused.
        Float = float("x, fallback?"),
        /// An exact integer from text or from a number with a whole value. It never rounds.
        ///
        /// Text is trimmed, and may have a `0x`, `0o` or `0b` prefix, or be in any `base` from 2 to
        /// 36. Unless the base is a power of two, it may have at most 4300 digits.
        ///
        /// What cannot be converted gives `fallback`. It may go by position as `f`, unless it
        /// could be mistaken for a base.
        ///
        /// ```synsema
        /// assert_eq(int("0xff"), int("ff", base = 16))
        /// assert_eq(int("2.5", fallback = 10), 10)
        /// ```
        Int = int("x, f?, base = 10, fallback = f"),
        /// An exact decimal from an integer or from text of up to 4300 digits, or else `fallback`.
        ///
        /// Text keeps its trailing zeros. A float is refused, because it is not exact.
        ///
        /// ```synsema
        /// assert_eq(text(decimal("4.50") * 2), "9.00")
        /// ```
        Decimal = decimal("x, fallback?"),
        /// `0x` and the hexadecimal digits of bytes, or of an integer that is not negative.
        ///
        /// ```synsema
        /// assert_eq(hex(255), "0xff")
        /// ```
        Hex = hex("x"),
        /// The name of a value's type. Integers and floats are both `"number"`.
        ///
        /// ```synsema
        /// assert_eq(apply([1, 1d, "a", [], {}], type_of), ["number", "decimal", "text", "list", "map"])
        /// ```
        TypeOf = type_of("x"),
        /// Whether `x` is an integer of any size. `4.0` and `4d` are not.
        IsInteger = is_integer("x"),
        /// Whether `x` is a decimal.
        IsDecimal = is_decimal("x"),
        /// Whether `x` is text.
        IsText = is_text("x"),
        /// Whether `x` is a list.
        IsList = is_list("x"),
        /// Whether `x` is a map. Records, enum values and modules are maps.
        IsMap = is_map("x"),
        /// Whether `x` is bytes.
        IsBytes = is_bytes("x"),
        /// Always false: this runtime has no arrays.
        IsArray = is_array("x"),
        /// Always false: this runtime has no complex numbers.
        IsComplex = is_complex("x"),
    }
}
