builtins! {
    /// Keeping account of what a program pays out.
    SpendingBuiltin {
        /// Records in the ledger that the program is about to spend a positive `amount`, and gives
        /// the run's new total for `unit`, as a decimal. It pays nothing itself.
        ///
        /// Passing the cap that `SYNSEMA_SPEND_CEILING` sets for the unit is an error.
        ///
        /// ```synsema
        /// require spend("EUR")
        /// assert_eq(spend(4.50d, "EUR", "postage"), 4.50d)
        /// ```
        #[effect(Spend, scope = unit)]
        Spend = spend("amount, unit, reason"),
        /// Gives what this run has spent in `unit`, as a decimal.
        ///
        /// ```synsema
        /// assert_eq(spend_total("EUR"), 0)
        /// ```
        SpendTotal = spend_total("unit"),
    }
}
