"""From words to embeddings, from embeddings to templates, and from templates to one likelihood ratio."""
