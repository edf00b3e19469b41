"""The embedding model and its process, the vector cache and token counts. The only user of the network."""
