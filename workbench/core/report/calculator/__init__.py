"""A model as one web page. Python compiles the model and its wording to data, which the scripts here read."""
