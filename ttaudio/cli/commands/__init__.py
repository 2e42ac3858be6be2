"""One command a file, each a function named after its file. They import heavy modules only when run."""
