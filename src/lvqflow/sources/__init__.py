"""Manifests, known layouts and rendered demo data, which all become one sample table."""
