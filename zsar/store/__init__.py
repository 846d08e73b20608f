"""HDF5 feature files and the per-video cache."""
