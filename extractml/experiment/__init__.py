"""The domain: factors, data, the design's structure, model terms and the explored region."""
