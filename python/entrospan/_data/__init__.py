"""The one place where users' data and options become what the rest of the package expects."""
