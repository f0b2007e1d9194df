"""Three replicas on one PostgreSQL, through kills and restarts. `.ci/replicas` runs it."""
