"""Tables, charts, pictures, pages and widgets. Tables and charts are computed from result files alone."""
