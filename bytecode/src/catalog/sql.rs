builtins! {
    /// SQLite and PostgreSQL. A statement goes to the earliest connection that is still open, and needs its grant.
    SqlBuiltin {
        /// Opens a database, and gives `true`. Opening one that is open changes nothing.
        ///
        /// `path` is an SQLite file, or a `postgres://` URL, which may be a secret.
        /// `mode` is `"readwrite"`, the default, which creates the file but not its folder;
        /// `"readonly"`; or `"memory"`, which needs `db(":memory:")`, as the path `:memory:` does.
        /// Where only `db.read` is granted, the database is opened read-only.
        #[effect(Db, scope = path)]
        DbOpen = db_open("path, mode?"),
        /// Closes that connection, or else the earliest, and gives `true` even if none is open.
        DbClose = db_close("path?"),
        /// Runs one statement, and gives its rows as maps. `params` is a list for `?` or `?N`.
        ///
        /// ```synsema
        /// require db(":memory:")
        /// db_open(":memory:")
        /// assert_eq(sql("SELECT upper(?) AS item", ["rye"]), [{"item": "RYE"}])
        /// ```
        #[effect(Db)]
        #[sql_text(query)]
        Sql = sql("query, params?"),
        /// Runs one statement that has no rows, and gives `{rows_affected, last_id}`.
        /// With PostgreSQL, `last_id` is 0: use `sql` and `RETURNING`.
        #[effect(Db)]
        #[sql_text(statement)]
        SqlExec = sql_exec("statement, params?"),
        /// Runs a statement once for each list of parameters, and gives `{rows_affected}`.
        ///
        /// It stops at the first failure, and keeps what it did before that.
        ///
        /// ```synsema
        /// require db(":memory:")
        /// db_open(":memory:")
        /// sql_exec("CREATE TABLE stock (item TEXT)")
        /// assert_eq(sql_batch("INSERT INTO stock VALUES (?)", [["rye"], ["tea"]]).rows_affected, 2)
        /// ```
        #[effect(Db)]
        #[sql_text(statement)]
        SqlBatch = sql_batch("statement, rows"),
        /// The names of the tables, sorted.
        #[effect(Db)]
        SqlTables = sql_tables(""),
        /// Calls a task with no arguments, and keeps all of its SQL writes or none.
        ///
        /// It rolls back if the task raises or exits, or if a statement fails, even one whose error
        /// was caught. Inside another transaction it is a savepoint.
        #[effect(Db)]
        SqlTransaction = sql_transaction("task"),
    }
}
