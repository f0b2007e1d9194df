builtins! {
    /// Math. Outside its domain a function that gives a float gives `nan` or an infinity.
    MathBuiltin {
        /// The greatest integer that is not above `x`.
        Floor = floor("x"),
        /// The least integer that is not below `x`.
        Ceil = ceil("x"),
        /// The integer part of `x`.
        Trunc = trunc("x"),
        /// The nearest integer. A tie goes to the even one.
        ///
        /// ```synsema
        /// assert_eq([round(0.5), round(1.5), round(2.5)], [0, 2, 2])
        /// ```
        Round = round("x"),
        /// Rounds to `places` digits after the point, ties to even, and keeps the type.
        ///
        /// A float is rounded by its exact binary value. A decimal is never padded.
        ///
        /// ```synsema
        /// assert_eq(round_to(2.675, 2), 2.67)
        /// assert_eq(round_to(2.675d, 2), 2.68d)
        /// ```
        RoundTo = round_to("x, places"),
        /// The magnitude of `x`, with its type and scale.
        Abs = abs("x"),
        /// The integer -1, 0 or 1. It is 0 for `nan`.
        Sign = sign("x"),
        /// `low` if `x` is below it, `high` if `x` is above it, and otherwise `x`.
        ///
        /// ```synsema
        /// assert_eq(clamp(120, 0, 100), 100)
        /// ```
        Clamp = clamp("x, low, high"),
        /// `x ** y`.
        Pow = pow("x, y"),
        /// The greatest common divisor of two integers. It is never negative.
        Gcd = gcd("a, b"),
        /// The least common multiple of two integers. It is never negative.
        Lcm = lcm("a, b"),
        /// The exact product of the integers from 1 to `n`.
        ///
        /// ```synsema
        /// assert_eq(factorial(21), 51090942171709440000)
        /// ```
        Factorial = factorial("n"),
        /// Whether `x` is `nan`.
        IsNan = is_nan("x"),
        /// Whether `x` is `inf` or `-inf`.
        IsInfinite = is_infinite("x"),
        /// Whether `x` is neither `nan` nor infinite. Integers and decimals always are.
        IsFinite = is_finite("x"),
        /// The bits set in both of two signed 64-bit integers.
        BitAnd = bit_and("a, b"),
        /// The bits set in either of two signed 64-bit integers.
        BitOr = bit_or("a, b"),
        /// The bits set in just one of two signed 64-bit integers.
        BitXor = bit_xor("a, b"),
        /// A signed 64-bit integer with every bit flipped.
        BitNot = bit_not("a"),
        /// `x * 2 ** n`, for `n` from 0 to 63. A result beyond 64 bits is an error.
        ///
        /// ```synsema
        /// assert_eq(shl(3, 4), 48)
        /// assert_error(() => shl(1, 63))
        /// ```
        Shl = shl("x, n"),
        /// `x // 2 ** n`, for a signed 64-bit `x` and `n` from 0 to 63.
        Shr = shr("x, n"),
        /// The square root.
        Sqrt = sqrt("x"),
        /// The cube root.
        Cbrt = cbrt("x"),
        /// The distance from the origin to the point (`x`, `y`).
        Hypot = hypot("x, y"),
        /// `e` to the power `x`.
        Exp = exp("x"),
        /// The natural logarithm.
        Ln = ln("x"),
        /// The logarithm to base 10.
        Log10 = log10("x"),
        /// The logarithm to base 2.
        Log2 = log2("x"),
        /// The logarithm to any base.
        LogBase = log_base("x, base"),
        /// The sine of an angle in radians.
        Sin = sin("x"),
        /// The cosine of an angle in radians.
        Cos = cos("x"),
        /// The tangent of an angle in radians.
        Tan = tan("x"),
        /// The angle, in radians, whose sine is `x`.
        Asin = asin("x"),
        /// The angle, in radians, whose cosine is `x`.
        Acos = acos("x"),
        /// The angle, in radians, whose tangent is `x`.
        Atan = atan("x"),
        /// The angle, in radians, of the point (`x`, `y`). `y` comes first.
        Atan2 = atan2("y, x"),
        /// An angle in degrees, as radians.
        Radians = radians("degrees"),
        /// An angle in radians, as degrees.
        Degrees = degrees("radians"),
        /// The hyperbolic sine.
        Sinh = sinh("x"),
        /// The hyperbolic cosine.
        Cosh = cosh("x"),
        /// The hyperbolic tangent.
        Tanh = tanh("x"),
        /// The inverse hyperbolic sine.
        Asinh = asinh("x"),
        /// The inverse hyperbolic cosine.
        Acosh = acosh("x"),
        /// The inverse hyperbolic tangent.
        Atanh = atanh("x"),
        /// The gamma function.
        Gamma = gamma("x"),
        /// The natural logarithm of the gamma function's magnitude.
        Lgamma = lgamma("x"),
        /// The beta function.
        Beta = beta("a, b"),
        /// The error function.
        Erf = erf("x"),
        /// `1 - erf(x)`, which stays accurate for a large `x`.
        Erfc = erfc("x"),
    }
}
