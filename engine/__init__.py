"""Inktrace's engine: who wrote this word, and which scripts' numerals are kin."""
