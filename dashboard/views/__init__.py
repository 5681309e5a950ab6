"""One file for each page. `app.py` lists them."""
