"""Reads and judges what a scanner reports."""
