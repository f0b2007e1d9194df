builtins! {
    /// Variables, the clock, randomness, the console and the process.
    SystemBuiltin {
        /// Gives a variable as text: from the environment, else the env file, else `default`.
        ///
        /// The grant is needed even with a default. A default of `nothing` gives `nothing`; with no
        /// default, a variable that is not set is an error.
        ///
        /// ```synsema
        /// require env("SHOP_*")
        /// assert_eq(env("SHOP_SPARE_PORT", 8080), "8080")
        /// ```
        #[effect(Env, scope = name)]
        Env = env("name, default?"),
        /// Gives the time in Unix seconds, as a float.
        #[effect(Time)]
        Now = now(""),
        /// Waits. Fractions of a second work, and zero or less returns at once.
        #[effect(Time)]
        Sleep = sleep("seconds"),
        /// Gives a float from 0, below 1.
        #[effect(Random)]
        Random = random(""),
        /// Gives an integer from `low` to `high`, both included.
        ///
        /// ```synsema
        /// require random
        /// assert(random_int(1, 6) <= 6)
        /// ```
        #[effect(Random)]
        RandomInt = random_int("low, high"),
        /// Gives `n` bytes, 1 to 65536, from the system's secure source.
        #[effect(Random)]
        RandomBytes = random_bytes("n"),
        /// Gives `n` secure random bytes, 16 to 256 and by default 32, as unpadded base64url text.
        ///
        /// ```synsema
        /// require random
        /// assert_eq(length(token()), 43)
        /// ```
        #[effect(Random)]
        Token = token("n?"),
        /// Writes the values to standard output, joined by a space, then a newline.
        #[effect(Stdout)]
        #[attributes(Protected)]
        Print = print("values..."),
        /// As `print`, to standard error.
        #[effect(Stdout)]
        #[attributes(Protected)]
        Eprint = eprint("values..."),
        /// Does nothing: what is printed is never held back.
        Flush = flush(""),
        /// Gives a line of standard input without its line end, or `nothing` at the end.
        ///
        /// Only a prompt needs `stdout`. It is written with no newline.
        #[effect(Stdout)]
        ReadLine = read_line("prompt?"),
        /// Gives the program's arguments, as a list of text.
        Args = args(""),
        /// Ends the run with a status from 0 to 255, by default 0. `try` does not catch it.
        #[attributes(NeverReturns)]
        Exit = exit("code?"),
        /// Gives `{os, arch}`, such as `linux` and `x86_64`.
        Platform = platform(""),
        /// Gives the path of the running executable.
        SelfPath = self_path(""),
    }
}
