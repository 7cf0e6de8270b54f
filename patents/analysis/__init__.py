"""A corpus's entities, trends and co-occurrence network: counted by a job, read by the pages."""
