"""The one path for delimited text: `layout` sees how it is written, `columns` what it holds, and `table` reads it."""
