builtins! {
    /// Other programs.
    CommandsBuiltin {
        /// Runs one program, with no shell, and gives
        /// `{exit_code, stdout, stderr, stdout_truncated, stderr_truncated}`.
        ///
        /// Each item of `args` is one argument. Any exit code is a result, and death by a signal
        /// gives -1. After `timeout` seconds the program is killed, which is an error. The options
        /// are `cwd`, `stdin`, `env`, `env_clean` and `max_output`.
        ///
        /// ```synsema
        /// require exec("sort")
        /// let sorted be run("sort", ["-r"], 5, {"stdin": "bun\nrye\n"})
        /// assert_eq(sorted["stdout"], "rye\nbun\n")
        /// ```
        #[effect(Exec, scope = command)]
        Run = run("command, args? = nothing, timeout? = 120, options? = nothing"),
    }
}
