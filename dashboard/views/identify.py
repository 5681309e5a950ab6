"""Identify: who wrote this?"""

from dashboard.parts.page import heading

heading("Who wrote this?", "One word is enough. A line or a page is better.")
