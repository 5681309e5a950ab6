"""What stands between a browser and the pages: the gate, visits and open tabs."""
