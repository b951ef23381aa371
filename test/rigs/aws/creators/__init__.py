"""One module for each program that creates a part of a cluster. The names and tags are those in its source."""
