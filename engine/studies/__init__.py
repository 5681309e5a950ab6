"""The papers' experiments, the baselines and the product's own evaluation."""
