"""One drawing of a graph: what it holds, and its shapes, for any painter."""
