"""Pictures of a model at work on labelled windows, and the page that holds them. Needs matplotlib.

`study` runs the model once. `canvas` gives figures their look, `plots` draws them, `page` and `views` choose which to
show and say what they mean, and `layout` makes the HTML.
"""
