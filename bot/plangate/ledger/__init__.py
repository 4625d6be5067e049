"""All SQL and migrations, written once for SQLite and PostgreSQL."""
