"""What leaves Inktrace for people and for other tools: pictures, and layouts as ALTO or PAGE."""
