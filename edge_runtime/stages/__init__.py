"""One module a stage, imported only when a model uses it. docs/format.md defines each.

A stage's arguments are SPANS pairs (first cell, cell count), the output first, and then its parameters. `run` finds
them from `args[at]` on. `possible(sizes, params, table)` is true only if `run` will stay inside its spans and table,
keep every intermediate under 2**30 and write cells within +-LIMIT, whatever such cells it reads.
"""
