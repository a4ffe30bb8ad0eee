# postgres://, mysql://, mariadb:// or sqlite:PATH. Give it a role that may read only what a model should see.
database: ${DATABASE_URL}
toolset: database
