"""litsea's boundary models: their files, their features, and a compiled scorer and learner."""
