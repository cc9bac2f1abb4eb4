"""Poses from an overhead camera and printed markers."""
