"""The Photos page: where its pictures come from, and what it shows of one and of two."""
