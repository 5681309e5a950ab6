"""The Streamlit dashboard. It has no logic of its own: pages get inputs, call the engine, and draw."""
