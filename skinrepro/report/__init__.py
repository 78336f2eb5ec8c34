"""Tables, charts, pictures and pages. Tables and charts are computed from result files alone."""
